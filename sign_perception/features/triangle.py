"""The 13 features of the triangle between face and hands (the triangle paper, section 3.5).

In the order of its Table 2:

    0-2    sides over the perimeter: hand to hand, right hand to face, left hand to face
    3-5    internal angles over 180 degrees, each opposite the side with the same index
    6-8    external angles over 180 degrees
    9, 10  height over the hand-to-hand side, and area, from the normalised sides
    11, 12 movement of the right and left hand: the change of its distance to the face since the
           last frame, over the largest such distance so far
"""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.core.topology import LEFT, RIGHT, SIDES, WRISTS

TRIANGLE_FEATURE_COUNT = 13
EPSILON = 1e-10


def compute_shape_features(sides: FloatArray) -> FloatArray:
    """Return features 0 to 10 (..., 11) of the triangles with side lengths `sides` (..., 3)."""
    sides = (sides + EPSILON) / (sides + EPSILON).sum(axis=-1, keepdims=True)  # Equation 11
    area = np.sqrt(np.maximum(0.5 * (0.5 - sides).prod(axis=-1, keepdims=True), 0))  # Equation 7
    height = 2 * area / (sides[..., :1] + EPSILON)  # Equation 8
    previous, following = np.roll(sides, 1, axis=-1), np.roll(sides, 2, axis=-1)
    cosines = (previous**2 + following**2 - sides**2) / (2 * previous * following)  # Equation 9
    internal = np.arccos(np.clip(cosines, -1, 1)) / np.pi
    return np.concatenate([sides, internal, 1 - internal, height, area], axis=-1)


def compute_triangle_features(hands: FloatArray) -> FloatArray:
    """Return (..., T, 13) for `hands` (..., T, 2, 2): left, then right, relative to the face."""
    sides = _compute_sides(hands)
    distances = sides[..., 1:]
    change = np.diff(distances, axis=-2, prepend=distances[..., :1, :])
    return _concatenate_features(sides, change, np.maximum.accumulate(distances, axis=-2))


class TriangleStream:
    """Computes the triangle features frame by frame, from the tracker's boxes."""

    def __init__(self) -> None:
        self.reset_movement()

    def reset_movement(self) -> None:
        """Reset the largest distances so far, as the paper does between clips."""
        self._distances: FloatArray | None = None
        self._max_distances = np.zeros(2)

    def compute_features(self, observation: Observation | None) -> FloatArray | None:
        """Return the features (13,), or None if `observation` has no face."""
        if (corners := get_triangle_corners(observation)) is None:
            self.reset_movement()
            return None
        sides = _compute_sides(corners[1:] - corners[0])
        distances = sides[1:]
        change = distances - (distances if self._distances is None else self._distances)
        self._distances, self._max_distances = distances, np.maximum(self._max_distances, distances)
        return _concatenate_features(sides, change, self._max_distances)


def get_triangle_corners(observation: Observation | None) -> FloatArray | None:
    """Return the face, left and right hand (3, 2) in pixels. A wrist replaces a missing hand."""
    if observation is None or observation.body is None or (face := observation.face_box) is None:
        return None
    hands = [
        box.centre
        if (box := observation.get_hand_box(side))
        else observation.body[WRISTS[side], :2]
        for side in SIDES
    ]
    return np.array([face.centre, *hands])


def _compute_sides(hands: FloatArray) -> FloatArray:
    left, right = hands[..., LEFT, :], hands[..., RIGHT, :]
    return np.asarray(np.linalg.norm(np.stack([right - left, right, left], axis=-2), axis=-1))


def _concatenate_features(
    sides: FloatArray, change: FloatArray, max_distances: FloatArray
) -> FloatArray:
    return np.concatenate(
        [compute_shape_features(sides), change / (max_distances + EPSILON)], axis=-1
    )
