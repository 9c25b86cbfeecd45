"""A body for clips that store only hands, since body units need a face and shoulders.

It is model-labelled: the median of the tracker's keypoints on studio clips, in body units.
"""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import BODY_POINTS, ELBOWS, LEFT, RIGHT, SIDES, WRIST, WRISTS

NOSE_POSITION = (0, 0.04)
LEFT_POSITIONS = {
    (1, 4): (0.06, -0.06),
    (2, 5): (0.1, -0.06),
    (3, 6): (0.14, -0.06),
    (7, 8): (0.2, 0),
    (9, 10): (0.08, 0.16),
    (11, 12): (0.5, 0.64),
    (13, 14): (0.65, 1.45),
    (15, 16): (0.6, 2.1),
    (17, 18): (0.62, 2.3),
    (19, 20): (0.56, 2.3),
    (21, 22): (0.52, 2.2),
    (23, 24): (0.33, 2.03),
}
"""The position of the left point of each pair of indices. The right point mirrors it."""
MIDDLE_KNUCKLE = 9
RIGHT_ELBOW = np.array([[0.85, 0.36], [0.37, 1.16], [-0.56, -0.24], [-0.22, -0.71], [-0.79, 0.92]])
"""Least-squares coefficients for the wrist, the middle knuckle and a constant."""
MIRRORS = {LEFT: np.array([-1, 1]), RIGHT: np.array([1, 1])}


def synthesize_bodies(hands: FloatArray) -> FloatArray:
    """Return bodies (T, 25, 2) for `hands` (T, 2, 21, 2): left then right, NaN if missing."""
    bodies = np.tile(NOSE_POSITION, (len(hands), BODY_POINTS, 1))
    for (left, right), (x, y) in LEFT_POSITIONS.items():
        bodies[:, left], bodies[:, right] = (x, y), (-x, y)
    for side in SIDES:
        is_visible = ~np.isnan(hands[:, side, 0, 0])
        points = hands[is_visible, side][:, [WRIST, MIDDLE_KNUCKLE]] * MIRRORS[side]
        elbows = points.reshape(-1, 4) @ RIGHT_ELBOW[:-1] + RIGHT_ELBOW[-1]
        bodies[is_visible, ELBOWS[side]] = elbows * MIRRORS[side]
        bodies[is_visible, WRISTS[side]] = hands[is_visible, side, WRIST]
    return bodies
