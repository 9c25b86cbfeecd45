"""Confidence thresholds."""

from collections.abc import Sequence

import numpy as np


def find_lowest_threshold(
    outcomes: Sequence[tuple[bool, float]], precision: float, lowest: float, highest: float = 0.98
) -> float:
    """Return the lowest threshold at which the accepted `outcomes` reach `precision`.

    Each outcome is whether a best candidate is correct, and its confidence.
    """
    for threshold in np.arange(lowest, highest + 0.005, 0.01):
        accepted = [is_correct for is_correct, confidence in outcomes if confidence >= threshold]
        if sum(accepted) >= precision * len(accepted):
            break
    return round(float(threshold), 2)
