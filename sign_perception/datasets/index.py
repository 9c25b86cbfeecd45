"""Reading and editing the `index.csv` of a dataset."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.formats import check_format_version
from sign_perception.core.track import TRACK_SUFFIX
from sign_perception.datasets.csv_records import find_header, read_csv_text
from sign_perception.datasets.layout import (
    INDEX_FILE_NAME,
    create_private_directories,
    find_index,
    iterate_recordings,
)
from sign_perception.datasets.tables import Row, Table

INDEX_FORMAT = 1
FORMAT_COLUMN = "index_format"
REQUIRED_COLUMNS = ("path", "label")
FIRST_COLUMNS = (*REQUIRED_COLUMNS, "signer")


def read_index(directory: Path) -> Table:
    """Return the index of a dataset. Without an index file, list its label subdirectories."""
    if (path := find_index(directory)) is None:
        return _list_label_directories(directory)
    try:
        index = Table.read_file(path, REQUIRED_COLUMNS)
    except SignPerceptionError as error:
        if any(directory.glob(f"*{TRACK_SUFFIX}")) and not lists_paths(directory):
            raise SignPerceptionError(
                f"{error}. For keypoint arrays, run `sign-perception dataset import` first"
            ) from error
        raise
    for version in set(index.get_column(FORMAT_COLUMN)) - {""}:
        check_format_version(path, version, INDEX_FORMAT, key=FORMAT_COLUMN)
    return index


def lists_paths(directory: Path) -> bool:
    """Return whether the index has the header of a dataset, unlike that of keypoint arrays."""
    if (path := find_index(directory)) is None:
        return False
    text = read_csv_text(path)
    try:
        find_header(path, text, REQUIRED_COLUMNS)
    except SignPerceptionError:
        return False
    return True


@contextmanager
def edit_index(directory: Path) -> Iterator[Table]:
    """Yield the index under an exclusive lock, and write it when the block ends normally."""
    descriptor = os.open(create_private_directories(directory), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield (index := read_index(directory))
        index.write_file()
    finally:
        os.close(descriptor)


def create_index(directory: Path) -> None:
    """Write an index if there is none, so that a new file is not listed by its directory name."""
    if find_index(directory) is None:
        with edit_index(directory):
            pass


def append_take_row(index: Table, row: Row) -> None:
    index.append_row(row | {FORMAT_COLUMN: str(INDEX_FORMAT)})


def _list_label_directories(directory: Path) -> Table:
    index = Table.create_empty(directory / INDEX_FILE_NAME, FIRST_COLUMNS)
    for path in iterate_recordings(directory) if directory.is_dir() else ():
        if len(parts := path.relative_to(directory).parts) > 1:
            append_take_row(index, {"path": "/".join(parts), "label": parts[0]})
    return index
