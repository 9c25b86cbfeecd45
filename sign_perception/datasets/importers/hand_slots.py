"""Assignment of two hands that are stored in no order to the left and the right side."""

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.features.posture import compute_palm_centres

JUMP_COST = 12.0
"""The cost, in log-odds, of each body unit that a hand moves between frames."""
APPEARANCE_DISTANCE = 0.5
"""A hand that appears or disappears costs as much as one that moves this many body units."""
MAX_LOG_ODDS = 4.0


def sort_hands(hands: FloatArray, right_log_odds: FloatArray) -> FloatArray:
    """Return `hands` (T, 2, 21, 2), in body units, ordered left then right in every frame.

    `right_log_odds` (T, 2) is each slot's evidence for being the right hand, NaN if it is empty.
    """
    swaps = _find_slot_swaps(compute_palm_centres(hands), np.nan_to_num(right_log_odds))
    return np.asarray(hands[np.arange(len(hands))[:, None], np.column_stack([swaps, 1 - swaps])])


def _find_slot_swaps(positions: FloatArray, right_log_odds: FloatArray) -> IntArray:
    """Return (T,), 1 where slot 0 is the right hand, by Viterbi over `positions` (T, 2, 2)."""

    def compute_jump_costs(before: FloatArray, after: FloatArray) -> FloatArray:
        distances = np.nan_to_num(np.linalg.norm(after - before, axis=-1))
        appears = np.isnan(before[..., 0]) != np.isnan(after[..., 0])
        return np.asarray(JUMP_COST * (distances + APPEARANCE_DISTANCE * appears).sum(axis=-1))

    keep_costs = compute_jump_costs(positions[:-1], positions[1:])
    switch_costs = compute_jump_costs(positions[:-1], positions[1:, ::-1])
    evidence = np.clip(right_log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS) @ (1, -1) / 2
    frame_costs = np.column_stack([evidence, -evidence])
    costs, switches = frame_costs[0], []
    for frame in range(1, len(positions)):
        keeping, switching = costs + keep_costs[frame - 1], costs[::-1] + switch_costs[frame - 1]
        switches.append(switching < keeping)
        costs = np.minimum(keeping, switching) + frame_costs[frame]
    path = [int(costs.argmin())]
    for switch in reversed(switches):
        path.append(path[-1] ^ int(switch[path[-1]]))
    return np.array(path[::-1])
