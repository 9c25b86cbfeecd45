"""The files of a dataset directory: its index and its recordings."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.track import TRACK_SUFFIX
from sign_perception.sources.photo import PHOTO_SUFFIXES
from sign_perception.sources.selection import BAG_SUFFIXES, is_bag

INDEX_FILE_NAME = "index.csv"
INDEX_LIKE_PATTERN = re.compile(r"(?i)index(\W.*)?\.(csv|tsv|txt|xlsx?|ods|numbers)")
VIDEO_SUFFIXES = {
    *(".mp4", ".mkv", ".avi", ".mov", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv", ".ogv"),
    *(".mts", ".m2ts", ".3gp", ".flv", ".gif", ".h264", ".mjpeg", ".mjpg"),
}
RECORDING_SUFFIXES = {*VIDEO_SUFFIXES, *PHOTO_SUFFIXES, *BAG_SUFFIXES, TRACK_SUFFIX}
PRIVATE_DIRECTORY_MODE = 0o700


def find_index(directory: Path) -> Path | None:
    """Return the index of a dataset, whatever the case of its name, or None if it has none.

    A misnamed index, such as `index.csv.txt`, raises an error, since ignoring it would discard
    its labels and splits.
    """
    if (directory / INDEX_FILE_NAME).exists():
        return directory / INDEX_FILE_NAME
    names = sorted(os.listdir(directory)) if directory.is_dir() else []  # noqa: PTH208 (Faster.)
    candidates = [name for name in names if name.lower() == INDEX_FILE_NAME]
    if len(candidates) == 1:
        return directory / candidates[0]
    if misnamed := list(filter(INDEX_LIKE_PATTERN.fullmatch, names)):
        raise SignPerceptionError(
            f'{directory}: found {", ".join(misnamed)}, but the index must be one "CSV UTF-8" '
            f"file named {INDEX_FILE_NAME}"
        )
    return None


def resolve_take_path(directory: Path, cell: str) -> Path:
    """Return the path that a `path` cell names, with Windows separators and macOS accents."""
    name = cell.replace("\\", "/")
    if name.isascii():
        return directory / name
    forms = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return directory / next((form for form in forms if os.path.lexists(directory / form)), name)


def iterate_recordings(directory: Path) -> Iterator[Path]:
    """Yield every recording below `directory`, in sorted order. Hidden files are skipped."""
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__MACOSX", "lost+found")):
            continue
        path = directory / entry.name
        if not entry.is_dir():
            if path.suffix.lower() in RECORDING_SUFFIXES:
                yield path
        elif is_bag(path):
            yield path
        elif not (entry.is_symlink() and is_inside(directory, path)):  # A link cycle.
            yield from iterate_recordings(path)


def is_inside(path: Path, directory: Path) -> bool:
    """Return whether `path` is `directory` or lies below it, after following symbolic links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(directory))


def create_private_directories(directory: Path, *names: str) -> Path:
    """Create `directory` and the nested subdirectories `names`. New ones exclude other users."""
    directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
    return create_private_directories(directory / names[0], *names[1:]) if names else directory


def delete_recording(path: Path) -> None:
    """Delete a file or a bag directory, and then its parent directory if that is empty."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    if path.parent.is_dir() and not path.parent.is_symlink() and not any(path.parent.iterdir()):
        path.parent.rmdir()
