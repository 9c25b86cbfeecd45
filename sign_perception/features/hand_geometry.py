"""Geometry of one hand. The unit is the palm length, because a close-up shows no body."""

from itertools import combinations, pairwise

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import FINGERS, FINGERTIPS, WRIST

MIRROR = np.array([-1, 1], np.float32)
SPANS = np.array([[0, 5], [0, 9], [0, 17], [5, 17]])
SPAN_WEIGHTS = np.array([1.0, 1.0, 1.1, 1.5], np.float32)
"""Factors from each of `SPANS` to a palm length. The longest result is the least foreshortened."""


def compute_palm_length(hands: FloatArray) -> FloatArray:
    """Return the palm lengths (...,) of `hands` (..., 21, 2), in their own unit."""
    spans = hands.take(SPANS[:, 0], axis=-2) - hands.take(SPANS[:, 1], axis=-2)
    spans *= spans
    lengths = np.sqrt(spans[..., 0] + spans[..., 1]) * SPAN_WEIGHTS
    return np.asarray(np.maximum.reduce(lengths, axis=-1, initial=1e-6))


def normalize_hands(hands: FloatArray, palm_lengths: FloatArray | None = None) -> FloatArray:
    """Return `hands` (..., 21, 2) with the wrist at the origin and a palm length of 1.

    `palm_lengths` (...,) are those of `compute_palm_length`, if the caller has them.
    """
    palm_lengths = compute_palm_length(hands) if palm_lengths is None else palm_lengths
    return np.asarray((hands - hands[..., :1, :]) / palm_lengths[..., None, None], np.float32)


BONES = np.array([bone for finger in FINGERS for bone in pairwise(finger)], np.int32)
DISTANCE_PAIRS = np.array(list(combinations([WRIST, 6, *FINGERTIPS], 2)))
BONE_WEIGHT = 0.7


def compute_shape_vectors(hands: FloatArray) -> FloatArray:
    """Return descriptors (..., F) of the bone directions and fingertip distances of `hands`.

    One person's takes of a letter are about 0.15 apart in Euclidean distance.
    """
    points = normalize_hands(hands) @ np.array([1, 1j])
    bones = points[..., BONES[:, 1]] - points[..., BONES[:, 0]]
    bones *= BONE_WEIGHT / (abs(bones) + 0.1) / len(BONES) ** 0.5
    distances = (
        np.log(abs(points[..., DISTANCE_PAIRS[:, 1]] - points[..., DISTANCE_PAIRS[:, 0]]) + 0.3)
        / len(DISTANCE_PAIRS) ** 0.5
    )
    return np.concatenate([bones.real, bones.imag, distances], axis=-1).astype(np.float32)
