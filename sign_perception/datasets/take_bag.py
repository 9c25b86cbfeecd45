"""The writer of one take as a rosbag2 directory with MCAP storage."""

import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from sign_perception.core.files import name_path_in_errors
from sign_perception.datasets.layout import PRIVATE_DIRECTORY_MODE
from sign_perception.datasets.messages import (
    CAMERA_INFO_TYPE,
    SerializedMessage,
    get_frame_size_px,
    make_uncalibrated_camera_info,
)
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE, TAKE_FORMAT
from sign_perception.sources.bag_storage import get_standard_typestore

FLUSH_PERIOD_NS = 200_000_000
"""The longest interval of messages that a killed process loses."""
PRIVATE_FILE_MODE = 0o600


class TakeBagWriter:
    """Writes a bag that only the user can read. `metadata` becomes its `custom_data`."""

    def __init__(self, path: Path, metadata: dict[str, str]) -> None:
        # Humble's player cannot parse the QoS profiles of version 9.
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        for name, value in (metadata | {"take_format": str(TAKE_FORMAT)}).items():
            self._writer.set_custom_data(name, value)
        self._writer.open()
        self._storage: Any = self._writer.storage
        self._restrict_permissions()
        self._connections: dict[tuple[str, str], Any] = {}
        self._flush_time_ns = 0
        self._sync_executor = ThreadPoolExecutor(1)
        self._sync_future: Future[None] | None = None
        self._has_camera_info = self._has_images = False
        self._last_frame: SerializedMessage | None = None

    def write_message(self, message: SerializedMessage) -> None:
        if message.type == CAMERA_INFO_TYPE:
            self._has_camera_info = True
        elif message.type != POINT_CLOUD_TYPE:
            self._has_images, self._last_frame = True, message
        elif not self._has_images and get_frame_size_px(message):
            self._last_frame = message
        if (key := (message.topic, message.type)) not in self._connections:
            self._connections[key] = self._writer.add_connection(
                *key, typestore=get_standard_typestore()
            )
        with name_path_in_errors(self._storage.path):
            self._writer.write(self._connections[key], message.receive_time_ns, message.payload)
            if abs(message.receive_time_ns - self._flush_time_ns) >= FLUSH_PERIOD_NS:
                self._flush_time_ns = message.receive_time_ns
                self._flush_storage()

    def close(self) -> None:
        """Finish the bag, and wait until it is on the disk."""
        needs_camera_info = self._last_frame and not self._has_camera_info
        if needs_camera_info and (info := make_uncalibrated_camera_info(self._last_frame)):  # type: ignore[arg-type]
            self.write_message(info)
        self._sync_executor.shutdown()
        with name_path_in_errors(self._storage.path):
            self._writer.close()
            self._restrict_permissions()
            for path in self._writer.path.iterdir():
                _sync_file(path)

    def abort_writing(self) -> None:
        """Close the storage file without its footer. This has no effect after `close`."""
        self._sync_executor.shutdown()
        with suppress(OSError):
            self._writer.abort()

    def _flush_storage(self) -> None:
        """Write the pending chunk, which can hold a whole take of keypoints, to the file."""
        if self._storage.chunk.msgs:
            self._storage.close_chunk()
        self._storage.bio.flush()
        # A background sync limits the loss on power failure, and leaves little for `close`.
        if self._sync_future is None or self._sync_future.done():
            if self._sync_future:
                self._sync_future.result()
            self._sync_future = self._sync_executor.submit(_sync_file, self._storage.path)

    def _restrict_permissions(self) -> None:
        with suppress(PermissionError):  # FAT file systems have no modes.
            self._writer.path.chmod(PRIVATE_DIRECTORY_MODE)
            for path in self._writer.path.iterdir():
                path.chmod(PRIVATE_FILE_MODE)


def write_take_bag(
    path: Path, metadata: dict[str, str], messages: Iterable[SerializedMessage]
) -> None:
    writer = TakeBagWriter(path, metadata)
    try:
        for message in messages:
            writer.write_message(message)
        writer.close()
    finally:
        writer.abort_writing()


def _sync_file(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
