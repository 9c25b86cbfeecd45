"""Tracking of the other people in the image, and the choice of who becomes the signer."""

import math
from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import SHOULDERS, WRISTS
from sign_perception.tracking.body import Body, BodyEstimator, hide_neighbours
from sign_perception.tracking.frame_view import FrameView, RegionSnapshot
from sign_perception.tracking.region import UP, Region

MIN_FRONTAL_WIDTH = 0.6
"""The horizontal distance of the shoulders, in body units, of a person who faces the camera."""
MIN_SIDE_OFFSET = 0.7
"""In body units."""


@dataclass
class _Bystander:
    body: Body
    snapshot: RegionSnapshot
    reference: Body
    """The body at the start of the current `signing_window_s`."""
    reference_s: float
    standing_since_s: float

    @classmethod
    def from_body(cls, frame: FrameView, now_s: float, body: Body) -> "_Bystander":
        return cls(body, _take_snapshot(frame, body), body, now_s, now_s)


class BystanderTracker:
    """Finds the other people periodically, and estimates their bodies only while they move."""

    def __init__(self, estimator: BodyEstimator, *, config: TrackingConfig) -> None:
        self._estimator, self._config = estimator, config
        self._bystanders: list[_Bystander] = []
        self._scene: RegionSnapshot | None = None
        self._search_s = self._check_s = -math.inf

    @property
    def bodies(self) -> list[Body]:
        return [bystander.body for bystander in self._bystanders]

    def _search_people(self, frame: FrameView, now_s: float, signer: Body) -> None:
        """Add the people who are not tracked yet.

        The detector often reports only the most prominent person, so the known heads are hidden.
        """
        config, known = self._config, [signer, *self.bodies]
        self._search_s, self._scene = now_s, RegionSnapshot(frame, frame.get_full_region())
        people = [
            person
            for person in self._estimator.detect_people(frame.hide_regions(b.head for b in known))
            if person.score >= config.confident_person_score
            and all(_is_beside(person.face_px, body) for body in known)
        ]
        for person in people[: config.max_bystander_count - len(self._bystanders)]:
            body = self._estimator.refine_body(frame, person, [signer.head])
            if (
                body
                and self._is_candidate(body, signer)
                and body.score >= config.confident_body_score
            ):
                self._bystanders.append(_Bystander.from_body(frame, now_s, body))

    def select_first_signer(self, frame: FrameView, now_s: float, body: Body) -> Body:
        """Start again from the detector's first `body`, and return it or a much nearer person."""
        self._bystanders = []
        self._search_people(frame, now_s, body)
        nearest = max(self.bodies, key=lambda other: other.unit_px, default=body)
        if body.unit_px >= self._config.min_bystander_size * nearest.unit_px:
            return body
        self._bystanders = [other for other in self._bystanders if other.body is not nearest]
        return nearest

    def find_next_signer(
        self, frame: FrameView, now_s: float, signer: Body, *, is_signer_active: bool
    ) -> Body | None:
        """Return the bystander who should replace `signer`, or None.

        That is one who signs while the signer is idle, or one who stands much nearer.
        """
        config = self._config
        if now_s - self._check_s < config.bystander_period_s:
            return None
        self._check_s = now_s
        for bystander in list(self._bystanders):
            is_nearer = signer.unit_px < config.min_bystander_size * bystander.body.unit_px
            if is_signer_active and not is_nearer:
                continue
            if not self._update_bystander(bystander, frame, now_s, signer):
                self._bystanders.remove(bystander)
            elif self._is_addressing_robot(bystander, now_s, is_nearer=is_nearer):
                self._bystanders.remove(bystander)
                if self._is_candidate(signer, bystander.body):
                    self._bystanders.append(_Bystander.from_body(frame, now_s, signer))
                return bystander.body
        period_s = config.bystander_search_period_s * (2 if is_signer_active else 1)
        if now_s - self._search_s >= period_s and (
            self._scene is None or self._scene.measure_change(frame) >= config.motion_level
        ):
            self._search_people(frame, now_s, signer)
        return None

    def _update_bystander(
        self, bystander: _Bystander, frame: FrameView, now_s: float, signer: Body
    ) -> bool:
        """Estimate the body again if it has moved, and return whether it is still a candidate."""
        config, previous = self._config, bystander.body
        if now_s - bystander.reference_s >= config.signing_window_s:
            bystander.reference, bystander.reference_s = previous, now_s
        if bystander.snapshot.measure_change(frame) < config.motion_level:
            return self._is_candidate(previous, signer)
        masked_frame = hide_neighbours(frame, previous.nose_px, [signer.head])
        body = self._estimator.estimate_body(masked_frame, previous.region)
        if body is None:
            return False
        if math.dist(body.nose_px, previous.nose_px) > config.walking_step * body.unit_px:
            bystander.standing_since_s = now_s
            bystander.reference, bystander.reference_s = body, now_s
        bystander.body, bystander.snapshot = body, _take_snapshot(frame, body)
        return self._is_candidate(body, signer)

    def _is_candidate(self, body: Body, signer: Body) -> bool:
        is_near = body.unit_px >= self._config.min_bystander_size * signer.unit_px
        return is_near and _is_beside(body.nose_px, signer)

    def _is_addressing_robot(self, bystander: _Bystander, now_s: float, *, is_nearer: bool) -> bool:
        config, body = self._config, bystander.body
        left_x, right_x = body.points[SHOULDERS, 0]
        if left_x - right_x < MIN_FRONTAL_WIDTH * body.unit_px:
            return False
        if is_nearer and now_s - bystander.standing_since_s >= config.signing_window_s:
            return True
        earlier_wrists, wrists = (
            (estimate.points[WRISTS, :2] - estimate.nose_px) / body.unit_px
            for estimate in (bystander.reference, body)
        )
        is_visible = body.points[WRISTS, 2] > config.min_bystander_wrist_visibility
        is_raised = (wrists[:, 1] < config.raised_wrist_offset) & is_visible
        is_moving = np.hypot(*(wrists - earlier_wrists).T) > config.signing_wrist_step
        return bool((is_raised & is_moving).any())


def _is_beside(face_px: FloatArray, body: Body) -> bool:
    """A face above or below a masked head is a second detection of the same person."""
    return bool(abs(face_px[0] - body.nose_px[0]) > MIN_SIDE_OFFSET * body.unit_px)


def _take_snapshot(frame: FrameView, body: Body) -> RegionSnapshot:
    """Return a snapshot of the space in which `body` signs."""
    chest_px = body.neck_px - 0.4 * body.unit_px * UP
    return RegionSnapshot(frame, Region(chest_px, 2.2 * body.unit_px, UP))
