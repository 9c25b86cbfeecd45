"""Thresholds of the motion gate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateConfig:
    """Thresholds of the motion gate. Lengths are in body units, and speeds in body units/s."""

    rest_height: float = 1.75
    """A palm further below the face than this (about the navel) is resting and is masked."""
    start_speed: float = 0.5
    """A raised hand that exceeds this speed opens a segment."""
    slow_start_s: float = 0.25
    """A slower hand opens a segment once it has exceeded `stall_speed` for this long."""
    stall_speed: float = 0.25
    """Below this speed a hand counts as stationary, so that keypoint jitter is not motion."""
    speed_window_s: float = 0.095
    """Speed is measured over this interval, which is one frame at 10 fps."""
    stall_s: float = 0.12
    """Frames are dropped once the hands have been stationary for this long."""
    hold_s: float = 0.45
    """Hands that stay stationary for this long close the segment."""
    dropout_s: float = 0.35
    """A hand that the tracker loses keeps its last position for this long."""
    rest_s: float = 0.15
    """Hands that stay below `rest_height` for this long close the segment."""
    min_sign_s: float = 0.15
    """A shorter movement is discarded as noise."""
    max_lowering_s: float = 1.0
    """A downward movement after a hold is discarded if it is shorter than this."""
    max_sign_s: float = 6.0
    """A longer movement is emitted in parts, which bounds memory and latency."""
    min_frame_interval_s: float = 1 / 125
    """A frame that follows the previous one sooner is skipped, which bounds a segment's size."""
    static_sign_s: float = 0.7
    """After this long, a raised hand with no movement is a hold, which may be a static sign."""


DEFAULT_GATE_CONFIG = GateConfig()
