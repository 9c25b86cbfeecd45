"""Thresholds of teaching from a live stream."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TeachingConfig:
    """Thresholds of teaching from a live stream."""

    timeout_s: float = 30.0
    """A teach request expires after this long, so that a passer-by does not supply its sign."""
    margin_s: float = 0.5
    """The time before the sign that is stored with it, so that it can be segmented again."""
    max_letter_s: float = 3.0
    """A letter ends after this long even if the hand stays raised."""
    min_letter_s: float = 0.6
    """A hand that is raised for less than this is not a letter."""
    lowered_s: float = 0.3
    """A letter ends once the hand has been lowered for this long."""
    letter_conflict: float = 0.8
    """A take that is read as another letter with this confidence would replace that letter."""
    max_frames: int = 2000
    """The number of buffered frames, which bounds the memory."""
