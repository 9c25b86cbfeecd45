"""Importer for public sets of keypoint arrays. `array_layouts` converts each layout."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import parse_label
from sign_perception.core.track import TRACK_SUFFIX, Track
from sign_perception.datasets.importers.array_layouts import (
    ArrayTake,
    convert_stills,
    select_converter,
)
from sign_perception.datasets.importers.staging import ImportedTake
from sign_perception.datasets.layout import INDEX_FILE_NAME
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import read_array_index


def has_arrays(directory: Path) -> bool:
    """Return whether `directory` has `.npz` files other than this package's keypoint files."""
    if (first_path := next(directory.glob(f"*{TRACK_SUFFIX}"), None)) is None:
        return False
    try:
        return not Track.read_file(first_path)
    except SignPerceptionError:
        return True


def read_array_takes(directory: Path) -> Iterator[ImportedTake]:
    """Yield each clip of the array files in `directory` as a take to import."""
    for row, track in read_array_tracks(directory):
        columns = {name: cell for name, cell in row.items() if name not in ("start", "frames")}
        identity = hashlib.sha256(track.tables.tobytes()).hexdigest()
        write_file = partial(track.write_file, durable=False)
        yield ImportedTake(
            columns | {"label": parse_label(row["label"])}, identity, TRACK_SUFFIX, write_file
        )


def read_array_tracks(
    directory: Path, is_selected: Callable[[Row], bool] = bool
) -> Iterator[ArrayTake]:
    """Yield the index row and the track of each clip whose row `is_selected`."""
    for path in sorted(directory.glob(f"*{TRACK_SUFFIX}")):
        try:
            yield from _read_array_file(path, is_selected)
        except (ValueError, KeyError, IndexError, TypeError, EOFError, BadZipFile) as error:
            raise SignPerceptionError(
                f"{path}: not one of the known layouts of keypoint arrays ({error!r})"
            ) from error


def _read_array_file(path: Path, is_selected: Callable[[Row], bool]) -> Iterator[ArrayTake]:
    with np.load(path) as stored:
        arrays = {name: np.ascontiguousarray(stored[name]) for name in stored.files}
    if "label" in arrays:
        yield from convert_stills(path.stem, arrays["hands"], arrays["label"].tolist())
        return
    for row in filter(is_selected, read_array_index(path.parent)):
        start, frame_count = int(row["start"]), int(row["frames"])
        clip = {name: array[start : start + frame_count] for name, array in arrays.items()}
        if not all(0 < len(array) == frame_count for array in clip.values()):
            raise SignPerceptionError(
                f"{path.with_name(INDEX_FILE_NAME)}: {path.name} has no {frame_count} frames "
                f"from {start} on"
            )
        yield select_converter(row, clip)(row, **clip)
