"""Clips that are stored as hand keypoints alone, in the layout of `asl_words_hands`."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import read_array_index

MISSING = -32768
COORDINATE_STEPS = 1000


def read_hands(directory: Path, splits: Collection[str]) -> Iterator[tuple[FloatArray, list[Row]]]:
    """Yield each distinct clip's hands, as from `decode_hands`, with its index rows.

    A clip has one row for each synonym under which it is listed.
    """
    with np.load(directory / "hands.npz") as stored:
        all_frames = np.ascontiguousarray(stored["hands"])
    rows_by_content = defaultdict(list)
    for row in read_array_index(directory):
        if row["split"] in splits:
            start = int(row["start"])
            rows_by_content[all_frames[start : start + int(row["frames"])].tobytes()].append(row)
    for content, rows in rows_by_content.items():
        frames = np.frombuffer(content, all_frames.dtype).reshape(-1, *all_frames.shape[1:])
        yield decode_hands(frames, float(rows[0]["aspect"])), rows


def decode_hands(stored: IntArray, aspect: float) -> FloatArray:
    """Return `stored` (T, 2, 21, 2) in image heights from the centre of the top edge."""
    return np.asarray(
        (replace_missing_with_nan(stored) / COORDINATE_STEPS - (0.5, 0)) * (aspect, 1)
    )


def replace_missing_with_nan(stored: IntArray) -> FloatArray:
    """Return `stored` as floats, with NaN for the value that marks a missing keypoint."""
    return np.where(stored == MISSING, np.nan, stored)
