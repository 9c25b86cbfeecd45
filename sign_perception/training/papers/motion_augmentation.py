"""Augmentation of a sign's timing and of its triangle, which Table 1 leaves unchanged."""

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.training.letters.shape_augment import draw_affine_matrices

MAX_TRIMMED_FRACTION = 0.2
SPEED_LOG_STD = 0.5
AFFINE_STRENGTH = 0.7
OFFSET_STD = 0.06
"""This and `NOISE_STD` are fractions of the mean distance from the face to a hand."""
NOISE_STD = 0.01


def draw_frame_indices(frame_count: int, rng: np.random.Generator) -> IntArray:
    """Return `frame_count` ascending indices that trim a sequence and vary its speed."""
    first, last = rng.uniform(0, MAX_TRIMMED_FRACTION, 2) * rng.integers(2, size=2)
    times = np.cumsum(rng.lognormal(0, SPEED_LOG_STD, frame_count))
    fractions = np.interp(times, times[[0, -1]], (first, 1 - last))
    return np.asarray(np.rint(fractions * (frame_count - 1)), int)


def augment_hand_positions(hands: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Return `hands` (T, 2, 2), relative to the face, with other proportions and with noise."""
    (matrix,) = draw_affine_matrices(1, rng, AFFINE_STRENGTH)
    offsets = rng.normal(0, OFFSET_STD, (2, 2)) + rng.normal(0, NOISE_STD, hands.shape)
    return np.asarray(hands @ matrix + offsets * np.linalg.norm(hands, axis=-1).mean())
