"""Assignment of tracked hands to the signer's left and right side."""

from collections.abc import Sequence

import numpy as np

from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import LEFT, RIGHT, SIDES, WRIST, WRISTS
from sign_perception.tracking.body import Body
from sign_perception.tracking.hand import Hand

SAME_HAND_DISTANCE = 0.1
"""Mean keypoint distance, in region sides, below which two estimates are of one hand."""


def is_same_hand(first: Hand, second: Hand) -> bool:
    distance_px = np.linalg.norm(first.points[:, :2] - second.points[:, :2], axis=1).mean()
    return bool(distance_px < SAME_HAND_DISTANCE * max(first.region.side_px, second.region.side_px))


def is_at_both_wrists(hand: Hand, body: Body | None, *, config: TrackingConfig) -> bool:
    """Return whether both arms end at `hand`, as when the hands are pressed together."""
    if body is None:
        return False
    return max(_compute_wrist_distances(hand, body)) < config.joined_hands_distance


def is_within_reach(hand: Hand, body: Body, *, config: TrackingConfig) -> bool:
    return min(_compute_wrist_distances(hand, body)) < config.max_wrist_distance


def estimate_side(hand: Hand, body: Body | None) -> int:
    return RIGHT if _compute_right_evidence(hand, body) > 0 else LEFT


def assign_sides(
    hands: Sequence[Hand | None],
    track_ages_s: Sequence[float],
    body: Body | None,
    *,
    config: TrackingConfig,
) -> list[int | None]:
    """Return for each side the index of its hand in `hands` (left, right so far), or None."""
    own_hands = {
        side: hand
        for side, hand in enumerate(hands)
        if hand and (body is None or is_within_reach(hand, body, config=config))
    }
    support = sum(
        _compute_right_evidence(hand, body) * (1 if side == RIGHT else -1)
        for side, hand in own_hands.items()
    )
    order = [side if side in own_hands else None for side in SIDES]
    history = sum(min(track_ages_s[side] / config.side_history_s, 1) for side in own_hands)
    margin = config.side_swap_margin + config.side_history_margin * history
    return order[::-1] if support < -(margin if body else 0) else order


def _compute_right_evidence(hand: Hand, body: Body | None) -> float:
    """Return a positive value for a right hand. Handedness decides where the wrists are close."""
    handedness = 2 * hand.right_probability - 1
    if body is None:
        return handedness
    left_distance, right_distance = _compute_wrist_distances(hand, body)
    return handedness + float(np.clip(3 * (left_distance - right_distance), -3, 3))


def _compute_wrist_distances(hand: Hand, body: Body) -> list[float]:
    """Return the distances from the hand's wrist to the body's two wrists, in region sides."""
    distances_px = np.linalg.norm(body.points[WRISTS, :2] - hand.points[WRIST, :2], axis=1)
    return [float(distance_px) / hand.region.side_px for distance_px in distances_px]
