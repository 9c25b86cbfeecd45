"""Keypoints in body units: the origin is the face, and 1 is the width of the shoulders.

x runs to the image's right and y downward, so the shoulders lie near y = 0.65.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

import numpy as np

from sign_perception.core.arrays import BoolArray, FloatArray
from sign_perception.core.observation import Box, Observation, compute_body_unit_px
from sign_perception.core.topology import ELBOWS, HAND_POINTS, PALM, WRISTS

ORIGIN_LAG_S = 0.15
MAX_ORIGIN_LAG = 0.02
"""In body units. With a larger lag, camera rotation would appear as hand motion."""
UNIT_LAG_S = 0.7
ELBOW = HAND_POINTS
"""The index of the elbow, which follows the hand's points in a limb."""

_select_palm: Callable[[list[float]], tuple[float, ...]] = itemgetter(*PALM)


@dataclass(frozen=True)
class Posture:
    """`limbs` (2, 22, 2): each hand and its elbow, left then right, NaN for a missing hand.

    `wrists` (2, 2) come from the pose network, which also has them for a missing hand. They may
    be NaN.
    """

    stamp_s: float
    limbs: FloatArray
    wrists: FloatArray
    is_unobserved: BoolArray = field(default_factory=lambda: np.zeros(2, bool))
    """Which hands (2,) are imputed from their arms, or are masked as resting."""

    @cached_property
    def palm_heights(self) -> list[float]:
        """The y coordinates of the left and the right palm centre, NaN for a missing hand."""
        return [compute_palm_y(limb) for limb in self.limbs]


class BodyNormalizer:
    """Converts pixels to body units. It smooths the origin and scale, whose jitter is no motion."""

    def __init__(self) -> None:
        self._origin_px = 0j
        self._unit_px = 0.0
        self._stamp_s = -math.inf

    def compute_posture(self, observation: Observation) -> Posture | None:
        """Return the posture of `observation`, or None if it has no body."""
        face = observation.face_box
        if observation.body is None or face is None:
            return None
        self.update_reference(face, compute_body_unit_px(observation.body), observation.stamp_s)
        points = np.full((2, ELBOW + 2, 2), np.nan)  # Each limb, followed by its pose wrist.
        for side, hand in enumerate(observation.hands):
            points[side, -1] = observation.body[WRISTS[side], :2]
            if hand is not None:
                points[side, :ELBOW] = hand[:, :2]
                points[side, ELBOW] = observation.body[ELBOWS[side], :2]
        points = self.to_body_units(points)
        return Posture(observation.stamp_s, points[:, :-1], points[:, -1])

    def update_reference(self, face: Box, unit_px: float, stamp_s: float) -> None:
        """Move the origin toward the centre of `face`, and the scale toward `unit_px`."""
        elapsed_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        self._unit_px += (unit_px - self._unit_px) * -math.expm1(-elapsed_s / UNIT_LAG_S)
        centre_px = complex(*face.centre)
        lag_px = (centre_px - self._origin_px) * math.exp(-elapsed_s / ORIGIN_LAG_S)
        max_lag_px = MAX_ORIGIN_LAG * self._unit_px
        self._origin_px = centre_px - lag_px * max_lag_px / max(abs(lag_px), max_lag_px)

    def to_body_units(self, pixels: FloatArray) -> FloatArray:
        origin_px = np.array([self._origin_px.real, self._origin_px.imag])
        return np.asarray((pixels - origin_px) / self._unit_px)


def compute_palm_y(hand: FloatArray) -> float:
    """Return the y coordinate of the palm centre of `hand` (21+, 2). It increases downward."""
    return sum(_select_palm(hand[:, 1].tolist())) / len(PALM)  # Faster than NumPy for one hand.


def compute_palm_centres(limbs: FloatArray) -> FloatArray:
    """Return the palm centre (..., 2) of each of `limbs` (..., 21+, 2)."""
    return np.asarray(limbs.take(PALM, axis=-2).sum(axis=-2) / len(PALM))
