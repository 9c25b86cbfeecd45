"""Segmentation of a live stream for the LSE paper's networks, which classify whole letters."""

from collections import deque

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.letter_take import (
    ACTIVE_SPEED,
    LAG_STEPS,
    MAX_MOTION_STEPS,
    compute_peak_speed,
    compute_velocities,
)

HOLD_STEPS = 3
MOTION_STEPS = 13


class LetterSegmenter:
    """Ends a segment when the hand comes to rest.

    With `trails`, the segment is the hold and the motion before it. Otherwise it is the motion if
    that was longer than a change of shape, and else the hold.
    """

    def __init__(self, *, trails: bool) -> None:
        self._trails = trails
        self._hands: deque[FloatArray] = deque(maxlen=LAG_STEPS + 1)
        self._motion: deque[Observation] = deque(maxlen=MAX_MOTION_STEPS)
        self._hold: deque[Observation] = deque(maxlen=HOLD_STEPS)

    @property
    def is_at_rest(self) -> bool:
        return len(self._hold) == HOLD_STEPS

    def add_step(self, hand: FloatArray, observation: Observation) -> list[Observation]:
        """Return the segment that ends with `hand` (21, 2), or [] if none does."""
        self._hands.append(hand)
        velocity = compute_velocities(np.array(self._hands) / compute_palm_length(hand))[-1]
        was_at_rest = self.is_at_rest
        if compute_peak_speed(velocity) > ACTIVE_SPEED:
            if was_at_rest:
                self._motion.clear()
            # The speed lags, so a trail starts with the last steps of the hold.
            self._motion.extend([*self._hold, observation] if self._trails else [observation])
            self._hold.clear()
            return []
        self._hold.append(observation)
        if was_at_rest or not self.is_at_rest:
            return []
        if self._trails:
            return [*self._motion, *self._hold]
        return [*self._motion][LAG_STEPS:] if len(self._motion) >= MOTION_STEPS else [*self._hold]
