"""Import by copying: another dataset, or a directory with a subdirectory for each label."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.track import TRACK_SUFFIX, Track
from sign_perception.datasets.content_hash import compute_content_hash, list_bag_parts
from sign_perception.datasets.importers.staging import ImportedTake, ImportResult
from sign_perception.datasets.layout import RECORDING_SUFFIXES, is_inside
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import ErrorHandler, read_takes
from sign_perception.sources.selection import is_bag, open_source


def read_directory_takes(
    directory: Path, source_root: Path, on_error: ErrorHandler
) -> Iterator[ImportResult]:
    for take in read_takes(directory, on_error):
        yield make_copied_take(take.path, take.columns | {"label": take.label}, source_root)


def make_copied_take(path: Path, row: Row, source_root: Path) -> ImportResult:
    """Return a take that copies `path`, or an error unless it is a recording in `source_root`.

    An index from someone else must not pull unrelated files into a dataset that is then shared.
    """
    try:
        _check_location(path, source_root)
        identity = compute_content_hash(path)
        files = [*path.glob("metadata.yaml"), *list_bag_parts(path)] if path.is_dir() else []
        for file in files:
            _check_location(file, source_root)
        _check_recording(path)
    except SignPerceptionError as error:
        return error
    if path.is_dir():
        return ImportedTake(row, identity, "", partial(_copy_files, files))
    return ImportedTake(row, identity, path.suffix.lower(), partial(_copy_file, path))


def _check_location(path: Path, source_root: Path) -> None:
    if not is_inside(path, source_root):
        raise SignPerceptionError(
            f"{path}: not imported, because it lies outside {source_root}. To allow it, set "
            "--source-root to a directory that contains it"
        )


def _check_recording(path: Path) -> None:
    if path.suffix.lower() == TRACK_SUFFIX:
        Track.read_file(path)
    elif path.is_dir() or is_bag(path):
        _check_bag(path)
    elif path.suffix.lower() in RECORDING_SUFFIXES:
        with closing(open_source(str(path.absolute())).frames) as frames:
            next(frames, None)
    else:
        raise SignPerceptionError(f"{path}: not a video, a photo, a bag or a keypoint file")


def _check_bag(path: Path) -> None:
    from sign_perception.sources.bag import count_images  # The bag readers are slow to import.
    from sign_perception.sources.bag_keypoints import find_keypoints_topic
    from sign_perception.sources.bag_reader import open_bag_reader

    with open_bag_reader(path) as bag:
        if not (count_images(bag) or find_keypoints_topic(bag)):
            raise SignPerceptionError(f"{path}: the bag has no images and no keypoints")


def _copy_files(files: list[Path], directory: Path) -> None:
    directory.mkdir()
    for file in files:
        _copy_file(file, directory / file.name)


def _copy_file(source: Path, destination: Path) -> None:
    """Copy without `shutil.copyfile`, whose error for a full disk names `source`."""
    with source.open("rb") as source_file, destination.open("xb") as destination_file:
        shutil.copyfileobj(source_file, destination_file)
