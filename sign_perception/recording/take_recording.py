"""A take that is being recorded. It enters its dataset complete, or remains recoverable."""

import fcntl
import json
import os
import shutil
import time
import unicodedata
import uuid
from collections import Counter
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import name_path_in_errors, sanitize_file_name
from sign_perception.core.labels import parse_label
from sign_perception.datasets.layout import create_private_directories
from sign_perception.datasets.messages import CAMERA_INFO_TYPE, SerializedMessage
from sign_perception.datasets.take_bag import TakeBagWriter
from sign_perception.recording.unfinished import (
    JOURNAL_SUFFIX,
    UNFINISHED_DIRECTORY_NAME,
    commit_take,
)
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE
from sign_perception.tracking.tracker import TRACKER_VERSION

MIN_FREE_BYTES = 50 << 20
"""No take starts with less free space, so that the index can still be written."""


def count_frames(message_counts: Counter[str]) -> int:
    """Return the number of images, or of keypoint messages if there are no images."""
    keypoint_count = message_counts[POINT_CLOUD_TYPE]
    image_count = message_counts.total() - keypoint_count - message_counts[CAMERA_INFO_TYPE]
    return image_count or keypoint_count


class TakeRecording:
    """`columns` are further columns of the take's index row."""

    def __init__(
        self, dataset: Path, *, label: str, signer: str, hand: str, **columns: str
    ) -> None:
        label, signer = parse_label(label), signer.strip()
        if not signer or any(
            unicodedata.category(character) in ("Cc", "Cs") for character in signer
        ):
            raise SignPerceptionError(
                f"signer must be a name or a code, not {signer!a}: evaluation and training need it "
                "to keep signers apart"
            )
        timestamp = time.strftime("%Y%m%d-%H%M%S")
        name = f"{sanitize_file_name(signer)}-{timestamp}-{uuid.uuid4().hex[:6]}"
        metadata = {"label": label, "signer": signer, "hand": hand, **columns}
        self.row = {"path": f"{sanitize_file_name(label)}/{name}", **metadata}
        self.path = create_private_directories(dataset, UNFINISHED_DIRECTORY_NAME) / name
        self.message_counts: Counter[str] = Counter()
        """The number of written messages of each type."""
        self._dataset = dataset
        if shutil.disk_usage(dataset).free < MIN_FREE_BYTES:
            raise SignPerceptionError(
                f"{dataset}: the disk is full (a take needs {MIN_FREE_BYTES >> 20} MiB free)"
            )
        self._journal = self.path.with_suffix(JOURNAL_SUFFIX).open("x")
        try:
            fcntl.flock(self._journal, fcntl.LOCK_EX)
            self._write_journal()
            self._writer = TakeBagWriter(self.path, metadata | {"tracker": str(TRACKER_VERSION)})
        except OSError:
            self._delete_unfinished_files()
            raise

    @property
    def frame_count(self) -> int:
        return count_frames(self.message_counts)

    def write_message(self, message: SerializedMessage) -> None:
        self._writer.write_message(message)
        self.message_counts[message.type] += 1

    def save_take(self, status: str = "") -> Path:
        """Finish the bag, list it in the index with `status`, and return its path."""
        if status:
            self.row["status"] = status
            self._write_journal()
        self._writer.close()
        path = commit_take(self._dataset, self.path, self.row)
        self._delete_unfinished_files()
        return path

    def discard_take(self) -> None:
        self._writer.abort_writing()
        self._delete_unfinished_files()

    def abandon_take(self) -> None:
        """Leave the written messages to be recovered, as a crash would."""
        self._writer.abort_writing()
        self._journal.close()

    def _write_journal(self) -> None:
        with name_path_in_errors(self.path):
            os.pwrite(self._journal.fileno(), json.dumps(self.row).encode(), 0)
            os.fsync(self._journal.fileno())

    def _delete_unfinished_files(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.with_suffix(JOURNAL_SUFFIX).unlink()
        self._journal.close()
