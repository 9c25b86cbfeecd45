"""The motion gate, which finds the start and end of each movement in a stream of postures.

It is a streaming form of the triangle paper's frame selection (section 3.3). The paper's
thresholds of 10 and 5 pixels between sampled frames become speeds in body units per second. The
paper measures the change of each hand's distance to the face, which misses finger motion and
circles around the face, so the gate uses the speed of the fastest fingertip or wrist instead.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sign_perception.core.config.gate import DEFAULT_GATE_CONFIG, GateConfig
from sign_perception.core.topology import SIDES
from sign_perception.features.posture import Posture
from sign_perception.features.segment import MOVING_POINTS, Segment

HandPoints = list[list[float]]
"""The `MOVING_POINTS` of a raised hand, or none. Lists are faster than arrays of this size."""


@dataclass
class _OpenSegment:
    overlong: bool = False
    follows_hold: bool = False
    postures: list[Posture] = field(default_factory=list)
    intervals_s: list[float] = field(default_factory=list)


def mask_resting_hands(posture: Posture, is_raised: Sequence[bool]) -> Posture:
    """Return `posture` with NaN for each limb whose entry in `is_raised` (2,) is false."""
    limbs, is_unobserved = posture.limbs.copy(), posture.is_unobserved.copy()
    for side in SIDES:
        if not is_raised[side]:
            limbs[side], is_unobserved[side] = np.nan, True
    return Posture(posture.stamp_s, limbs, posture.wrists, is_unobserved)


class MotionGate:
    """Cuts one signer's stream of postures into segments."""

    def __init__(self, *, config: GateConfig = DEFAULT_GATE_CONFIG) -> None:
        self._config = config
        self._reset_state()

    def _reset_state(self) -> None:
        self._open: _OpenSegment | None = None
        self._ended_in_hold = False
        self._history: deque[tuple[float, list[HandPoints]]] = deque()
        self._last_points: list[HandPoints] = [[], []]
        self._last_visible_s = [-math.inf, -math.inf]
        self._now_s = self._last_motion_s = self._last_stall_s = self._last_raised_s = -math.inf

    @property
    def is_moving(self) -> bool:
        """Whether a hand was raised and moving in the last frame."""
        return bool(self._open and self._open.postures[-1].stamp_s == self._now_s)

    @property
    def has_open_segment(self) -> bool:
        """Whether a movement has started and has not ended yet."""
        return self._open is not None

    @property
    def is_holding(self) -> bool:
        """Whether a hand is raised and has been stationary for `hold_s` or longer."""
        return self._ended_in_hold and self._open is None

    def add_posture(self, posture: Posture) -> Segment | None:
        """Return the segment that `posture` closes, if any. Stamps must not decrease."""
        config = self._config
        interval_s = posture.stamp_s - self._now_s
        if interval_s < config.min_frame_interval_s:
            return None
        self._now_s = posture.stamp_s
        is_raised = [self._update_hand(posture, side) for side in SIDES]
        speed, is_visible = self._update_speed(), any(is_raised)
        if any(self._last_points):
            self._last_raised_s = self._now_s
        elif self._open is None:
            self._ended_in_hold = False
        if speed > config.stall_speed:
            self._last_motion_s = self._now_s
        else:
            self._last_stall_s = self._now_s

        is_sustained = self._now_s - self._last_stall_s >= config.slow_start_s
        if self._open is None and is_visible and (speed > config.start_speed or is_sustained):
            self._open = _OpenSegment(follows_hold=self._ended_in_hold)
        if self._open is None:
            return None
        if self._now_s - self._last_raised_s >= config.rest_s:
            return self._close_segment(is_lowered=True)
        if self._now_s - self._last_motion_s >= config.hold_s:
            return self._close_segment(is_lowered=False)
        if is_visible and self._now_s - self._last_motion_s < config.stall_s:
            interval_s = min(interval_s, 2 * config.speed_window_s)
            return self._append_frame(
                self._open, mask_resting_hands(posture, is_raised), interval_s
            )
        return None

    def flush_segment(self) -> Segment | None:
        """End the stream, and return the open segment if there is one."""
        segment = self._close_segment(is_lowered=self._last_raised_s < self._now_s)
        self._reset_state()
        return segment

    def discard_segment(self) -> None:
        """Discard the open segment, as if it had ended in a hold."""
        self._open, self._ended_in_hold = None, True

    def _update_hand(self, posture: Posture, side: int) -> bool:
        """Return whether the hand of `side` is raised, and store its last points while it is."""
        config, height = self._config, posture.palm_heights[side]
        if height < config.rest_height:
            self._last_visible_s[side] = self._now_s
            self._last_points[side] = posture.limbs[side].take(MOVING_POINTS, axis=0).tolist()
            return True
        is_lowered = not math.isnan(height) or posture.wrists[side, 1] >= config.rest_height
        if is_lowered or self._now_s - self._last_visible_s[side] > config.dropout_s:
            self._last_points[side] = []
        return False

    def _update_speed(self) -> float:
        """Return the fastest point's speed, which is infinite for a hand that has just appeared."""
        window_s = self._config.speed_window_s
        self._history.append((self._now_s, self._last_points.copy()))
        while len(self._history) > 1 and self._now_s - self._history[1][0] >= window_s:
            self._history.popleft()
        earlier_s, earlier_points = self._history[0]
        distance = 0.0
        for points, earlier in zip(self._last_points, earlier_points, strict=True):
            if points and not earlier:
                return math.inf
            distance = max([distance, *map(math.dist, points, earlier)])
        return distance / max(self._now_s - earlier_s, window_s)

    def _append_frame(
        self, current: _OpenSegment, posture: Posture, interval_s: float
    ) -> Segment | None:
        """Append `posture`, and return the part before it if `max_sign_s` is exceeded."""
        part = None
        if current.postures and self._now_s - current.postures[0].stamp_s > self._config.max_sign_s:
            current.overlong = True
            part = self._close_segment(is_lowered=False)
            part = part and replace(part, unfinished=True)
            current = self._open = _OpenSegment(overlong=True)
        current.postures.append(posture)
        current.intervals_s.append(interval_s)
        return part

    def _close_segment(self, *, is_lowered: bool) -> Segment | None:
        current, self._open = self._open, None
        if current is None or not current.postures:
            return None
        segment = replace(
            Segment.from_frames(current.postures, current.intervals_s),
            overlong=current.overlong,
            follows_hold=current.follows_hold,
        )
        # Lowering the hands after a sign that ended in a hold is not a second sign.
        is_retraction = (
            self._ended_in_hold
            and is_lowered
            and segment.moving_s < self._config.max_lowering_s
            and segment.is_lowering_only
        )
        self._ended_in_hold = not is_lowered
        is_noise = segment.moving_s < self._config.min_sign_s or is_retraction
        return None if is_noise and not segment.overlong else segment
