"""The observations of one take, and the file that they are stored in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically
from sign_perception.core.formats import check_format_version
from sign_perception.core.keypoint_layout import (
    TABLE_COLUMNS,
    TABLE_ROWS,
    decode_table,
    encode_table,
)
from sign_perception.core.observation import Observation
from sign_perception.core.topology import HAND_POINTS

TRACK_FORMAT = 1
TRACK_SUFFIX = ".npz"

StampedObservation = tuple[Observation | None, float]


@dataclass(frozen=True)
class Track:
    """The keypoint `tables` (T, 74, 4) of a recording, at the times `stamps_s` (T,).

    A photo has several tables with one stamp: the readings of its hand from different crops.
    """

    stamps_s: FloatArray
    tables: FloatArray

    def __post_init__(self) -> None:
        if self.tables.shape != (len(self.stamps_s), TABLE_ROWS, len(TABLE_COLUMNS)):
            raise ValueError(f"{self.tables.shape} tables for {len(self.stamps_s)} stamps")

    @classmethod
    def from_observations(cls, observations: Iterable[StampedObservation]) -> Track:
        rows = [(encode_table(observation), stamp_s) for observation, stamp_s in observations]
        tables = np.array([table for table, _ in rows], np.float32)
        return cls(
            np.array([stamp_s for _, stamp_s in rows]),
            tables.reshape(-1, TABLE_ROWS, len(TABLE_COLUMNS)),
        )

    @classmethod
    def read_file(cls, path: Path) -> Track:
        with open_keypoint_file(path) as stored:
            return cls(stored["stamps_s"], stored["tables"])

    def write_file(self, path: Path, *, durable: bool = True, **extra_arrays: Any) -> None:
        with write_atomically(path, durable=durable, private=True) as file:
            np.savez(
                file,
                format=TRACK_FORMAT,
                stamps_s=self.stamps_s,
                tables=self.tables,
                **extra_arrays,
            )

    @property
    def duration_s(self) -> float:
        return float(np.ptp(self.stamps_s)) if len(self.stamps_s) else 0.0

    @property
    def is_photo(self) -> bool:
        return self.duration_s == 0

    def decode_observations(self) -> list[StampedObservation]:
        stamped = zip(self.tables, self.stamps_s.tolist(), strict=True)
        return [(decode_table(table, stamp_s), stamp_s) for table, stamp_s in stamped]

    def collect_hands(self) -> FloatArray:
        """Return every hand of every frame, as an array (N, 21, 3)."""
        hands = [
            hand
            for observation, _ in self.decode_observations()
            if observation
            for hand in observation.hands
        ]
        return np.reshape([hand for hand in hands if hand is not None], (-1, HAND_POINTS, 3))


@contextmanager
def open_keypoint_file(path: Path) -> Iterator[Any]:
    """Yield the arrays of a keypoint file by name, without unpickling any."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            check_format_version(path, stored["format"].item(), TRACK_FORMAT)
            yield stored
    except SignPerceptionError:
        raise
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error
    except Exception as error:  # A damaged file fails in NumPy, zipfile or zlib.
        raise SignPerceptionError(f"{path}: damaged, or not made by sign_perception") from error
