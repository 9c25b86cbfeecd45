"""Inputs of the letter network: one hand, resampled to a fixed step rate."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.hand_geometry import compute_palm_length, normalize_hands
from sign_perception.features.segment import interpolate_rows

STEP_S = 0.05
WINDOW_STEPS = 33
"""The length of the letter network's input window."""
MAX_INTERPOLATION_S = 0.35
"""Between frames that are further apart than this, the hand counts as missing."""
MISSING_HAND = np.full((HAND_POINTS, 2), np.nan)


def resample_hands(stamps_s: FloatArray, hands: FloatArray, steps_s: FloatArray) -> FloatArray:
    """Interpolate `hands` (T, 21, 2) from `stamps_s` to `steps_s`. A missing hand is NaN."""
    positions = np.interp(steps_s, stamps_s, np.arange(len(hands)))
    intervals_s = stamps_s[np.ceil(positions).astype(int)] - stamps_s[positions.astype(int)]
    return np.where(
        intervals_s[:, None, None] > MAX_INTERPOLATION_S, np.nan, interpolate_rows(hands, positions)
    )


def interpolate_hand(
    earlier: FloatArray, later: FloatArray, interval_s: float, lag_s: float
) -> FloatArray:
    """Return `resample_hands` for one step, `lag_s` before the second of two frames (21, 2)."""
    if lag_s <= 0:
        return later
    if interval_s > MAX_INTERPOLATION_S:
        return MISSING_HAND
    return later + (earlier - later) * (lag_s / interval_s)


def build_letter_inputs(hands: FloatArray) -> dict[str, FloatArray]:
    """Return the network inputs for all but the first of `hands` (T, 21, 2), NaN where missing.

    `hand` (T - 1, 21, 2) and `move`, its displacement since the previous step, are in palm lengths.
    They and `seen` (T - 1, 1) are 0 where the hand is missing.
    """
    palm_lengths = compute_palm_length(hands)
    move = (hands[1:] - hands[:-1]) / np.maximum(palm_lengths[1:], palm_lengths[:-1])[:, None, None]
    inputs = {
        "hand": normalize_hands(hands[1:], palm_lengths[1:]),
        "move": move,
        "seen": ~np.isnan(hands[1:, 0, :1]),
    }
    return {
        name: np.where(np.isnan(values), 0, values).astype(np.float32)
        for name, values in inputs.items()
    }
