"""A reader for the storage files of a ROS 2 bag directory, or for one bag file."""

import logging
import re
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import zstandard
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from sign_perception.core.errors import SignPerceptionError
from sign_perception.sources.bag_storage import (
    MAX_TIME_NS,
    BagMessage,
    BagStorage,
    McapStorage,
    Ros1Storage,
    SqliteStorage,
)

STORAGE_TYPES: dict[str, Callable[[Path], BagStorage]] = {
    ".mcap": McapStorage,
    ".db3": SqliteStorage,
    ".bag": Ros1Storage,
}
STORAGE_FILE_NAME = re.compile(r"(?P<stem>.+?)(_(?P<index>[0-9]+))?\.(mcap|db3)(\.zstd)?")

log = logging.getLogger(__name__)


class BagReader:
    """The messages of the bag at `path`. Every failure is raised as `SignPerceptionError`.

    metadata.yaml supplies only the order of the files and `custom_data`. Topics, counts and
    compression come from the storage files, so missing or edited metadata loses no message.
    Receive times lie in `start_ns` <= time < `end_ns`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._storages: list[BagStorage] = []
        self._problems: list[str] = []
        resources = ExitStack()
        # A source that is dropped before its first frame never calls `close`.
        self._finalizer = weakref.finalize(self, resources.close)
        with self._translate_errors():
            metadata = _read_metadata(path)
            self.custom_data: dict[str, str] = dict(metadata.get("custom_data") or {})
            for storage_path in _list_storage_files(path, metadata):
                if storage := self._open_storage(storage_path):
                    resources.callback(storage.close)
                    self._storages.append(storage)
        if not self._storages:
            raise SignPerceptionError(f"{path}: cannot read the bag: {self._problems[0]}")
        self.start_ns = min(storage.start_ns for storage in self._storages)
        self.end_ns = max(storage.end_ns for storage in self._storages)

    def count_messages(self, *message_types: str) -> dict[str, int]:
        """Return the message count of each topic that has messages of `message_types`."""
        counts: Counter[str] = Counter()
        for storage in self._storages:
            for (topic, message_type), count in storage.message_counts.items():
                counts[topic] += count if message_type in message_types else 0
        return dict(sorted((+counts).items()))

    def read_messages(
        self, topics: Collection[str], start_ns: int = 0, stop_ns: int = MAX_TIME_NS
    ) -> Iterator[BagMessage]:
        """Yield the messages of `topics` with `start_ns` <= receive time < `stop_ns`."""
        while self._problems:
            log.warning("%s: %s; the other messages are read", self.path, self._problems.pop(0))
        with self._translate_errors():
            for storage in self._storages:
                yield from storage.read_messages(topics, start_ns, min(stop_ns, MAX_TIME_NS))

    def close(self) -> None:
        self._finalizer()

    def _open_storage(self, path: Path) -> BagStorage | None:
        """Return None for an unreadable file, so that the rest of a split bag can be read."""
        try:
            storage = _open_storage_file(path)
        except Exception as error:  # A damaged file fails in any of the storage libraries.
            self._problems.append(f"{path.name} is unreadable ({_describe_error(error)})")
            return None
        if storage.is_truncated:
            self._problems.append(f"{path.name} is truncated")
        return storage

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except SignPerceptionError:
            raise
        except Exception as error:
            raise SignPerceptionError(
                f"{self.path}: cannot read the bag: {_describe_error(error)}"
            ) from error


def open_bag_reader(path: Path) -> AbstractContextManager[BagReader]:
    return closing(BagReader(path))


def _describe_error(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _read_metadata(path: Path) -> dict[str, Any]:
    """Return the content of the directory's metadata.yaml, or nothing if it is unusable."""
    with suppress(OSError, YAMLError, TypeError, KeyError, ValueError):
        document = YAML(typ="safe").load((path / "metadata.yaml").read_bytes())
        return dict(document["rosbag2_bagfile_information"])
    return {}


def _list_storage_files(path: Path, metadata: dict[str, Any]) -> list[Path]:
    """Return the files that `metadata` lists, or else those that rosbag2's naming identifies."""
    if not path.is_dir():
        return [path]
    listed_paths = [path / Path(name).name for name in metadata.get("relative_file_paths") or ()]
    if any(map(Path.exists, listed_paths)):
        return listed_paths
    matches = [
        match
        for child in sorted(path.iterdir())
        if (match := STORAGE_FILE_NAME.fullmatch(child.name))
    ]
    if len({match["stem"] for match in matches}) != 1:
        raise SignPerceptionError(f"{path}: a directory that is not a bag: name the files in it")
    # A file and its compressed copy have the same index.
    paths = {int(match["index"] or -1): path / match[0] for match in reversed(matches)}
    return [paths[index] for index in sorted(paths)]


def _open_storage_file(path: Path) -> BagStorage:
    if path.suffix.lower() == ".zstd":
        # The open storage keeps the deleted copy readable, so a crash leaves no images behind.
        with tempfile.TemporaryDirectory() as directory:
            copy_path = Path(directory, path.stem)
            with path.open("rb") as compressed_file, copy_path.open("wb") as copy_file:
                zstandard.ZstdDecompressor().copy_stream(compressed_file, copy_file)
            return _open_storage_file(copy_path)
    if path.suffix.lower() not in STORAGE_TYPES:
        raise ValueError(f"the supported storage formats are {', '.join(STORAGE_TYPES)}")
    return STORAGE_TYPES[path.suffix.lower()](path)
