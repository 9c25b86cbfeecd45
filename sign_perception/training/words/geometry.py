"""The first layer of the word network, which derives its features from the keypoints.

The features are part of the exported network, so a stored model does not depend on this code.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from keras import layers, ops

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import FINGERS, FINGERTIPS, HAND_POINTS, PALM

Tensor = Any


def _make_difference_matrix(pairs: Sequence[tuple[Sequence[int], Sequence[int]]]) -> FloatArray:
    """Return (22, N), which maps a limb to each pair's first mean point minus its second.

    The elbow's row is 0: most training clips have no elbow, and it adds no measurable accuracy.
    """
    matrix = np.zeros((HAND_POINTS + 1, len(pairs)), np.float32)
    for column, (added, subtracted) in enumerate(pairs):
        matrix[list(added), column] += 1 / len(added)
        matrix[list(subtracted), column] -= 1 / max(len(subtracted), 1)
    return matrix


SHAPE = _make_difference_matrix([([point], PALM) for point in range(HAND_POINTS)])
BONES = _make_difference_matrix(
    [([finger[joint + 1]], [finger[joint]]) for finger in FINGERS for joint in range(4)]
)
TIP_GAPS = _make_difference_matrix([([a], [b]) for a in FINGERTIPS for b in FINGERTIPS if a < b])
TIPS = _make_difference_matrix([([point], PALM) for point in (0, *FINGERTIPS)])
POSITIONS = _make_difference_matrix([(PALM, []), *(([point], []) for point in (0, 4, 8, 12, 20))])


class Geometry(layers.Layer):
    """Maps limbs and their visibility to each hand's shape and each frame's position and motion."""

    def call(self, limbs: Tensor, is_visible: Tensor) -> tuple[Tensor, Tensor]:
        visible = is_visible[..., None]
        points = ops.swapaxes(limbs, -1, -2)  # batch, frame, side, xy, point
        as_right = points * np.array([[[-1], [1]], [[1], [1]]], np.float32)
        shape, bones = _flatten_axes(as_right @ SHAPE), as_right @ BONES
        size = ops.sqrt(ops.mean(ops.square(shape), axis=-1, keepdims=True) + 1e-6)
        lengths = _compute_lengths(bones)
        hands = [
            shape / size,
            _flatten_axes(bones / (lengths[..., None, :] + 0.1 * size[..., None])) * 1.5,
            lengths / size - 1,
            _compute_lengths(as_right @ TIP_GAPS) / size - 1.5,
            _compute_velocities(_flatten_axes(as_right @ TIPS) / size, visible, lag=1),
        ]
        positions = points @ POSITIONS
        flat_positions = _flatten_axes(positions)
        motion = [
            _flatten_axes(positions - np.array([[0], [0.7]], np.float32)) * visible * 2.5,
            ops.exp(-3 * _compute_lengths(positions)) * visible * 3,
            (ops.log(size) + 2.4) * visible * 2,
            visible,
            _compute_velocities(flat_positions * 8, visible, lag=1),
            _compute_velocities(flat_positions * 8, visible, lag=2),
        ]
        left, right = positions[:, :, 0], positions[:, :, 1]
        offsets = _flatten_axes(right[..., None] - left[..., None, :])
        between_hands = [
            ops.tanh(_flatten_axes(right - left) * 2) * 2,
            ops.exp(-5 * _compute_lengths(offsets)) * 2,
        ]
        frames = [
            _flatten_axes(ops.concatenate(motion, axis=-1)),
            ops.concatenate(between_hands, axis=-1) * visible[:, :, 0] * visible[:, :, 1],
        ]
        return ops.concatenate(hands, axis=-1) * visible, ops.concatenate(frames, axis=-1)


def _compute_velocities(values: Tensor, visible: Tensor, lag: int) -> Tensor:
    """Return the bounded change of `values` (batch, frame, side, N) over `lag` frames."""
    change = ops.tanh((values[:, lag:] - values[:, :-lag]) / lag)
    change = change * visible[:, lag:] * visible[:, :-lag] * 2
    return ops.pad(change, [(0, 0), (lag, 0), (0, 0), (0, 0)])


def _flatten_axes(values: Tensor) -> Tensor:
    """Merge the last two axes."""
    return ops.reshape(values, (-1, *values.shape[1:-2], values.shape[-2] * values.shape[-1]))


def _compute_lengths(vectors: Tensor) -> Tensor:
    """Return the lengths (..., N) of `vectors` (..., 2, N)."""
    return ops.sqrt(ops.sum(ops.square(vectors), axis=-2) + 1e-8)
