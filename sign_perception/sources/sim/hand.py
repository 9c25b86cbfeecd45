"""A kinematic model of a right hand. Lengths are in palm lengths, and angles in degrees.

Before rotation, its fingers point up, its palm faces the camera and its thumb is on the
right of the image. x points to the thumb, y along the fingers and z out of the palm.
"""

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import PALM

PARTS = ("turn", "thumb", "index", "middle", "ring", "little")
"""A pose is (6, 3). `turn` rotates about y, x and z. `thumb` is the tip position, in hundredths.
A finger has its spread toward the thumb, and its bend at the knuckle and at the middle joint."""
KNUCKLES = np.array([[0.27, 0.97, 0], [0.04, 1.0, 0], [-0.17, 0.94, 0], [-0.36, 0.83, 0]])
BONES = np.array([[0.43, 0.25, 0.21], [0.47, 0.29, 0.23], [0.43, 0.27, 0.22], [0.34, 0.21, 0.2]])
LAST_JOINT_BEND = 0.6
"""The bend of the last joint, as a fraction of the bend of the middle joint."""
THUMB_BASE = np.array([0.25, 0.17, 0.06])
THUMB_LENGTH = 1.0
THUMB_BULGE_DIRECTION = np.array([1.0, -0.2, 0.35])


def compute_hand_points(pose: FloatArray) -> FloatArray:
    """Return the points (21, 3) of `pose` about the palm centre, with y down and z away."""
    spread, knuckle, middle = np.radians(pose[2:].T)[..., None]
    bends = knuckle + middle * [0, 1, 1 + LAST_JOINT_BEND]
    directions = np.stack(
        [np.sin(spread) * np.cos(bends), np.cos(spread) * np.cos(bends), np.sin(bends)], axis=-1
    )
    joints = KNUCKLES[:, None] + np.pad(
        (directions * BONES[..., None]).cumsum(1), [(0, 0), (1, 0), (0, 0)]
    )
    points = np.vstack([np.zeros(3), _compute_thumb_points(pose[1] / 100), *joints])
    for axis, angle in zip(np.eye(3)[[1, 0, 2]], np.radians(pose[0]), strict=True):
        points = points @ cv2.Rodrigues(axis * angle)[0].T
    return np.asarray((points - points[PALM].mean(axis=0)) * (1, -1, -1))


def _compute_thumb_points(tip: FloatArray) -> FloatArray:
    """Return the points (4, 3) of an arc to `tip` that has the thumb's length."""
    chord = tip - THUMB_BASE
    chord_length = float(np.linalg.norm(chord))
    outward = THUMB_BULGE_DIRECTION - chord * (THUMB_BULGE_DIRECTION @ chord) / chord_length**2
    bulge = (
        np.sqrt(max(THUMB_LENGTH**2 - chord_length**2, 0))
        * 0.38
        * outward
        / np.linalg.norm(outward)
    )
    fractions = np.array([[0], [0.36], [0.72], [1]])
    return np.asarray(THUMB_BASE + chord * fractions + bulge * 4 * fractions * (1 - fractions))
