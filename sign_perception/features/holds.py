"""Detection of a pose that is held with no movement before it.

A static sign, such as "i love you", gives the motion gate nothing if the hand is already raised in
the first frame, or if the tracker finds the hand only once it has stopped.
"""

import math
from dataclasses import replace

import numpy as np

from sign_perception.core.config.gate import GateConfig
from sign_perception.features.gate import mask_resting_hands
from sign_perception.features.posture import Posture
from sign_perception.features.segment import Segment


class HoldDetector:
    """Gives at most one segment each time that the hands are raised."""

    def __init__(self, config: GateConfig) -> None:
        self._config = config
        self._postures: list[Posture] = []
        self._is_discarded = False
        self._last_raised_s = -math.inf

    def add_posture(self, posture: Posture, *, is_moving: bool) -> Segment | None:
        """Return the hold once it has lasted `static_sign_s`, unless the gate `is_moving`."""
        is_raised = [height < self._config.rest_height for height in posture.palm_heights]
        interval_s = posture.stamp_s - self._last_raised_s
        if not any(is_raised):
            if interval_s > self._config.dropout_s:
                self._postures, self._is_discarded = [], False
            return None
        if interval_s < self._config.min_frame_interval_s:
            return None
        self._last_raised_s = posture.stamp_s
        if self._is_discarded:
            return None
        self._postures.append(mask_resting_hands(posture, is_raised))
        if is_moving or self._get_duration_s() < self._config.static_sign_s:
            return None
        segment = self._build_segment()
        self.discard_hold()
        return segment

    def discard_hold(self) -> None:
        """Give no segment until the hands have been lowered."""
        self._postures, self._is_discarded = [], True

    def flush_hold(self) -> Segment | None:
        """End the stream, and return a hold that it cut short."""
        is_long_enough = self._get_duration_s() >= self._config.min_sign_s
        segment = self._build_segment() if is_long_enough else None
        self._postures, self._is_discarded, self._last_raised_s = [], False, -math.inf
        return segment

    def _get_duration_s(self) -> float:
        return self._postures[-1].stamp_s - self._postures[0].stamp_s if self._postures else 0.0

    def _build_segment(self) -> Segment:
        stamps_s = [posture.stamp_s for posture in self._postures]
        intervals_s = np.diff(stamps_s, prepend=stamps_s[0]).tolist()
        return replace(Segment.from_frames(self._postures, intervals_s), is_hold=True)
