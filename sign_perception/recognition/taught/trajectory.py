"""The trajectory of a sign as plain geometry, and the distance between two trajectories.

The embedding is trained to separate American signs. This keeps what it may have learned to ignore.
"""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import LEFT
from sign_perception.features.posture import ELBOW, compute_palm_centres
from sign_perception.features.segment import Segment, mirror_limbs
from sign_perception.features.word_inputs import RESTING_PALMS

FRAME_COUNT = 20
MAX_LAG_FRAMES = 5
SIDE_WEIGHTS = np.array([[0.6], [1.0]], np.float32)
SHAPE_WEIGHT = 0.7
VELOCITY_WEIGHT = 0.5
ONE_HAND_WEIGHT = 0.7
"""The typical distance between two one-handed signs, relative to that of two-handed ones."""


def compute_trajectories(segment: Segment) -> FloatArray:
    """Return (2, 20, F): palm positions, hand shapes and velocities, as signed and mirrored."""
    limbs = segment.sample_limbs(FRAME_COUNT)
    hands = np.stack([limbs, mirror_limbs(limbs)])[..., :ELBOW, :]
    centres = compute_palm_centres(hands)
    positions = np.where(np.isnan(centres), RESTING_PALMS, centres)
    shapes = (hands - centres[..., None, :]).reshape(2, FRAME_COUNT, 2, -1)
    shapes = np.nan_to_num(shapes / (np.linalg.norm(shapes, axis=-1, keepdims=True) + 1e-6))
    velocities = np.tanh(10 * np.gradient(positions, axis=1))
    parts = [positions, SHAPE_WEIGHT * shapes, VELOCITY_WEIGHT * velocities]
    features = np.concatenate(parts, axis=-1) * SIDE_WEIGHTS
    return np.asarray(features.reshape(2, FRAME_COUNT, -1), np.float32)


def compute_hand_weight(segment: Segment) -> float:
    """Return the scale of distances to `segment`: 1 with two hands, `ONE_HAND_WEIGHT` with one."""
    one_handed_fraction = np.isnan(segment.sample_limbs(FRAME_COUNT)[:, LEFT, 0, 0]).mean()
    return float(1 - (1 - ONE_HAND_WEIGHT) * one_handed_fraction)


def compute_dtw_distances(queries: FloatArray, references: FloatArray) -> FloatArray:
    """Return the mean distances (A, B) of `queries` (A, 20, F) and `references` (B, 20, F).

    The frames are aligned by dynamic time warping, within `MAX_LAG_FRAMES`.
    """
    rows, columns = queries.swapaxes(0, 1), references.swapaxes(0, 1)
    column_norms = (columns**2).sum(axis=-1)[:, None]
    previous = np.full((FRAME_COUNT + 1, len(queries), len(references)), np.inf, np.float32)
    previous[0] = 0
    for index, row in enumerate(rows):
        band = slice(max(index - MAX_LAG_FRAMES, 0), index + MAX_LAG_FRAMES + 1)
        products = row @ columns[band].swapaxes(1, 2)
        squares = (row**2).sum(axis=-1)[:, None] + column_norms[band] - 2 * products
        totals = np.full_like(previous, np.inf)
        for column, distance in enumerate(np.sqrt(np.maximum(squares, 0)), band.start):
            straight = np.minimum(previous[column + 1], totals[column])
            totals[column + 1] = np.minimum(straight, previous[column] + distance) + distance
        previous = totals
    return np.asarray(previous[-1] / (2 * FRAME_COUNT))
