"""Spatial augmentation: other signers, cameras and tracking faults.

Every function takes limbs (N, 16, 2, 22) of complex keypoints, NaN for a missing hand.
"""

import numpy as np
from numpy.random import Generator

from sign_perception.core.arrays import BoolArray, FloatArray
from sign_perception.core.topology import FINGERS, FINGERTIPS, LEFT, PALM, RIGHT
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.training.words.timelines import ComplexArray

FINGER_POINTS = np.array(FINGERS)[:, 1:]
MIN_SHAPE_DIFFERENCE = 0.15
"""The mean distance of the fingertips, in body units, above which two hand shapes differ."""


def mirror_points(limbs: ComplexArray) -> ComplexArray:
    """Return `limbs` (..., 2, 22) with the sides swapped and x negated."""
    return np.asarray(-limbs[..., ::-1, :].conj())


def swap_hand_shapes(limbs: ComplexArray, is_selected: BoolArray) -> BoolArray:
    """Give the selected rows the previous row's hand shape, where that differs from their own.

    The path of one sign with the hand of another is a near miss, as an unknown sign is. Return
    which rows were changed.
    """
    (rows,) = np.nonzero(is_selected)
    centres = _compute_centres(limbs[rows])
    donors = limbs[rows - 1, :, RIGHT] - _compute_centres(limbs[rows - 1, :, RIGHT])
    differences = abs(donors - (limbs[rows] - centres)[:, :, RIGHT])[..., FINGERTIPS]
    differs = differences.mean(axis=(1, 2)) > MIN_SHAPE_DIFFERENCE
    limbs[rows[differs]] = (centres + np.stack([-donors.conj(), donors], axis=2))[differs]
    return np.isin(np.arange(len(limbs)), rows[differs])


def simulate_tracking(limbs: ComplexArray, rng: Generator) -> None:
    """Lose, merge, add or duplicate the non-dominant hand of some rows, in place."""
    count, frames = len(limbs), np.arange(FRAME_COUNT)
    centres = _compute_centres(limbs)[..., 0]
    is_one_handed = np.isnan(centres[..., LEFT]).all(axis=1)

    cuts = rng.integers(0, FRAME_COUNT, (count, 1))
    is_lost = np.where(rng.random((count, 1)) < 0.5, frames < cuts, frames >= cuts)
    is_lost &= rng.random((count, 1)) < 0.12
    # A laptop's camera sees nothing below the chest.
    image_bottom = np.where(rng.random((count, 1)) < 0.1, rng.uniform(1.1, 1.5, (count, 1)), np.inf)
    limbs[is_lost | (centres[..., LEFT].imag > image_bottom), LEFT] = np.nan

    is_touching = abs(centres[..., LEFT] - centres[..., RIGHT]) < 0.3
    is_merged = is_touching & (rng.random((count, FRAME_COUNT)) < rng.uniform(-1, 1, (count, 1)))
    is_merged &= ~np.isnan(limbs[:, :, LEFT, 0])
    for side in (LEFT, RIGHT):
        is_copied = is_merged & (np.arange(count) % 2 == side)[:, None]
        limbs[is_copied, 1 - side] = limbs[is_copied, side]

    draws = np.where(is_one_handed, rng.random(count), 1)
    has_idle_hand = draws < 0.12
    hands = -limbs[rng.integers(0, count, has_idle_hand.sum()), -1, RIGHT].conj()
    waist = 0.25 + 1.6j + _draw_complex_noise(rng, 0.12, len(hands), 1)
    limbs[has_idle_hand, :, LEFT] = (hands - _compute_centres(hands) + waist)[:, None]
    # Beginners often make a one-handed sign with both hands.
    is_doubled = (draws >= 0.12) & (draws < 0.15)
    doubled = limbs[is_doubled, :, RIGHT]
    doubled -= (
        np.nan_to_num(centres[is_doubled, :, RIGHT].real + 0.15).clip(0).max(axis=1)[:, None, None]
    )
    limbs[is_doubled] = np.stack([-doubled.conj(), doubled], axis=2)


def vary_geometry(limbs: ComplexArray, rng: Generator) -> ComplexArray:
    """Return `limbs` with other finger lengths, hand sizes, reaches and viewpoints."""
    count, point_count = len(limbs), limbs.shape[-1]

    def draw_noise(spread: float, *shape: int) -> ComplexArray:
        return _draw_complex_noise(rng, spread, count, *shape)

    def transform_points(
        points: ComplexArray, angle: float, log_scale: float, shear: float, *shape: int
    ) -> ComplexArray:
        noise = draw_noise(1, *shape)
        similarity = np.exp(log_scale * noise.real + 1j * angle * noise.imag)
        return np.asarray(similarity * points + draw_noise(shear, *shape) * points.conj())

    centres = _compute_centres(limbs)
    shapes: ComplexArray = limbs - centres
    fingers = shapes[..., 1:21].reshape(*shapes.shape[:-1], *FINGER_POINTS.shape)
    knuckles = fingers[..., :1]
    fingers = knuckles + (fingers - knuckles) * np.exp(draw_noise(0.09, 1, 2, 5, 1))
    shapes[..., 1:21] = fingers.reshape(*shapes.shape[:-1], -1)
    shapes += draw_noise(0.006, 1, 2, point_count)
    # Per-frame jitter reuses a small sample, since drawing every value is the slowest step.
    shapes += np.resize(draw_noise(0.004, 2, point_count + 1)[1:], shapes.shape)
    shapes = transform_points(shapes, 0.18, 0.14, 0.08, 1, 2, 1)
    # A hand near the camera looks larger.
    shapes *= (1 + 0.4 * rng.uniform(-3, 1, (count, 1, 1, 1)).clip(0)).astype(np.float32)

    middle = np.nan_to_num(centres[:, FRAME_COUNT // 2, None])
    centres = middle + transform_points(centres - middle, 0.08, 0.18, 0.1, 1, 1, 1)
    centres += draw_noise(0.03, 1, 2, 1) + draw_noise(0.008, FRAME_COUNT, 2, 1)
    shift = draw_noise(1, 1, 1, 1)
    shift = 0.11 * shift.real + 0.07j * shift.imag
    return np.asarray(transform_points(centres + shapes, 0.07, 0.08, 0.04, 1, 1, 1) + shift)


def to_real_limbs(limbs: ComplexArray) -> FloatArray:
    """Return `limbs` (..., 22) as (..., 22, 2)."""
    return np.ascontiguousarray(limbs, np.complex64)[..., None].view(np.float32)


def _compute_centres(limbs: ComplexArray) -> ComplexArray:
    """Return the palm centres (..., 1) of `limbs` (..., 22)."""
    return np.asarray(sum(limbs[..., point, None] for point in PALM) * np.float32(1 / len(PALM)))


def _draw_complex_noise(rng: Generator, spread: float, *shape: int) -> ComplexArray:
    noise = rng.standard_normal((*shape, 2), np.float32) * np.float32(spread)
    return noise.view(np.complex64)[..., 0]
