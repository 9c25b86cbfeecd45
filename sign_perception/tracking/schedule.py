"""The schedule that decides which network runs on which frame of one upright stream.

Hands are tracked from their previous keypoints, and the body by optical flow. The body network
therefore runs only to find a missing hand, and periodically to update the face and the elbows.
"""

import math

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.observation import compute_hand_size
from sign_perception.core.topology import SIDES
from sign_perception.tracking.body import Body, BodyEstimator, get_forearm_region
from sign_perception.tracking.body_flow import BodyFlowEstimator
from sign_perception.tracking.bystanders import BystanderTracker
from sign_perception.tracking.frame_view import FrameView, RegionSnapshot
from sign_perception.tracking.hand import Hand, HandEstimator
from sign_perception.tracking.hand_tracks import HandTracker


class TrackingSchedule:
    """The state of one continuous stream. `body` and `hands` describe the last frame."""

    def __init__(
        self,
        body_estimator: BodyEstimator,
        hand_estimator: HandEstimator,
        *,
        config: TrackingConfig,
    ) -> None:
        self.body: Body | None = None
        self._body_estimator, self._hand_estimator = body_estimator, hand_estimator
        self._config = config
        self._flow: BodyFlowEstimator | None = None
        self._hand_tracker = HandTracker(hand_estimator, config=config)
        self._bystanders = BystanderTracker(body_estimator, config=config)
        self._forearms: list[RegionSnapshot] = []
        self._empty_scene: RegionSnapshot | None = None
        self._now_s = self._search_s = self._palm_search_s = -math.inf
        self._body_estimate_s = self._body_accepted_s = -math.inf

    @property
    def hands(self) -> list[Hand | None]:
        return self._hand_tracker.hands

    @property
    def has_signer(self) -> bool:
        return self.body is not None or any(self.hands)

    @property
    def is_body_current(self) -> bool:
        """Whether `body` was estimated in the last frame, rather than moved by optical flow."""
        return self._body_accepted_s == self._now_s

    @property
    def bystanders(self) -> list[Body]:
        return self._bystanders.bodies

    def process_frame(self, frame: FrameView, stamp_s: float) -> None:
        """Update `body` and `hands`. `stamp_s` must be later than that of the previous frame."""
        self._now_s = stamp_s
        body_step_px = self._apply_body_flow(frame)
        self._switch_active_signer(frame)
        self._hand_tracker.update_tracks(frame, stamp_s, self.body, body_step_px)
        self._update_body(frame)
        self._search_hands(frame)
        if self.has_signer:
            self._empty_scene = None
        elif self._search_s == stamp_s:
            self._empty_scene = RegionSnapshot(frame, frame.get_full_region())

    def is_idle(self, frame: FrameView, stamp_s: float) -> bool:
        """Return whether nobody is in view and no search is due, so that `frame` needs no work."""
        is_due = stamp_s - self._search_s >= self._config.static_search_period_s
        if self._empty_scene is None or is_due:
            return False
        return self._empty_scene.measure_change(frame) < self._config.static_level

    def _apply_body_flow(self, frame: FrameView) -> FloatArray:
        """Move `body` by the optical flow, and return that displacement (2,) in pixels."""
        if self.body is None or self._flow is None:
            return np.zeros(2)
        step_px = self._flow.estimate_step(frame, self._now_s, self._hand_tracker.regions)
        if step_px.any():
            self.body = self.body.translate_by(step_px)
        return step_px

    def _switch_active_signer(self, frame: FrameView) -> None:
        if self.body is None:
            return
        hold_s = self._config.signer_hold_s
        is_active = self._now_s - self._hand_tracker.activity_s < hold_s
        if successor := self._bystanders.find_next_signer(
            frame, self._now_s, self.body, is_signer_active=is_active
        ):
            self._hand_tracker = HandTracker(self._hand_estimator, config=self._config)
            self._hand_tracker.activity_s = self._now_s - hold_s / 2
            self._accept_body(frame, successor)

    def _update_body(self, frame: FrameView) -> None:
        if self.body is not None and self._is_body_due(frame):
            self._reestimate_body(frame, self.body)
        if self.body is None and self._now_s - self._search_s >= self._config.search_period_s:
            self._search_s = self._now_s
            people = self._body_estimator.detect_people(frame)
            if body := self._body_estimator.find_body(frame, people):
                score = people[0].score
                if score >= self._config.confident_person_score:
                    body = self._bystanders.select_first_signer(frame, self._now_s, body)
                if score >= self._config.certain_person_score:
                    self._palm_search_s = self._now_s
                self._accept_body(frame, body)

    def _is_body_due(self, frame: FrameView) -> bool:
        config, age_s = self._config, self._now_s - self._body_estimate_s
        is_still = self._flow is not None and self._flow.is_still
        period_s = config.still_body_period_s if is_still else config.body_period_s
        if age_s > 0 and (age_s >= period_s or self._hand_tracker.has_lost_hand):
            return True
        return age_s >= config.moving_arm_period_s and any(
            forearm.measure_change(frame) > config.motion_level
            for hand, forearm in zip(self.hands, self._forearms, strict=True)
            if hand is None
        )

    def _reestimate_body(self, frame: FrameView, previous: Body) -> None:
        body = self._body_estimator.follow_body(
            frame, previous, self.bystanders, has_hands=any(self.hands)
        )
        is_recent = self._now_s - self._body_accepted_s < self._config.body_jump_timeout_s
        if body is None:
            self.body = None
        elif is_recent and any(self.hands) and not previous.has_face_at(body.nose_px):
            self._body_estimate_s = self._now_s
        else:
            self._accept_body(frame, body)

    def _accept_body(self, frame: FrameView, body: Body) -> None:
        self.body, self._body_estimate_s, self._body_accepted_s = body, self._now_s, self._now_s
        self._hand_tracker.assign_sides(body)
        self._flow = BodyFlowEstimator(frame, body, self._hand_tracker.regions, config=self._config)
        self._hand_tracker.drop_duplicate_track(body)
        self._forearms = [
            RegionSnapshot(frame, get_forearm_region(body.points, side)) for side in SIDES
        ]

    def _select_palm_zooms(self) -> tuple[float, ...]:
        """With an established body the zoom factors alternate, which bounds a frame's latency."""
        period_s = self._config.palm_period_s
        if any(self.hands):
            return (1,)
        if self.body is None or self._now_s - self._search_s < period_s:
            return (1, 2)
        return (1,) if self._hand_tracker.has_lost_hand or int(self._now_s / period_s) % 2 else (2,)

    def _search_hands(self, frame: FrameView) -> None:
        config, hand_tracker = self._config, self._hand_tracker
        if self.body is not None:
            is_current = self._body_estimate_s == self._now_s
            hand_tracker.search_at_wrists(frame, self.body, is_body_current=is_current)
        if not any(self.hands) or (self.body is None and not all(self.hands)):
            period_s = config.palm_period_s if self.body else config.search_period_s
            if self._now_s - self._palm_search_s >= period_s or hand_tracker.has_lost_hand:
                self._palm_search_s = self._now_s
                hand_tracker.search_palms(frame, self.body, self._select_palm_zooms())
        if self.body is not None and self._search_s == self._now_s:
            max_size_px = config.max_hand_size * self.body.unit_px
            if any(hand and compute_hand_size(hand.points) > max_size_px for hand in self.hands):
                self.body = None
                hand_tracker.assign_sides(None)
