"""The types that every source returns."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

from sign_perception.core.arrays import Image


class Frame(NamedTuple):
    """An RGB image and its time in seconds."""

    rgb: Image
    stamp_s: float


@dataclass(frozen=True)
class Source:
    """An opened stream.

    `count` estimates the number of frames; it is 1 for a photo and None if unknown. A `live`
    source delivers its frames in real time. If a file is truncated, `frames` raises
    `SignPerceptionError` after the last readable frame.
    """

    name: str
    frames: Generator[Frame, None, None]
    count: int | None = None
    live: bool = False
    duration_s: float | None = None
    """The duration that a video or a bag declares, which is known before any frame is read."""
