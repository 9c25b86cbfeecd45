"""The signer id, which changes with the person and survives a short occlusion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.observation import compute_hand_size
from sign_perception.tracking.appearance import Appearance
from sign_perception.tracking.body import Body
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.schedule import TrackingSchedule

CLOSE_UP_HAND_SIZE = 0.8
"""In body units. Beside a larger hand, the body may be false and its chest is hidden."""


@dataclass(eq=False)
class _Person:
    signer_id: int
    seen_s: float = -math.inf
    body: Body | None = None
    appearance: Appearance | None = None


class SignerIdentifier:
    """Remembers the position and appearance of each signer for `occlusion_timeout_s`."""

    def __init__(self, *, config: TrackingConfig) -> None:
        self._config = config
        self._people: list[_Person] = []
        self._signer: _Person | None = None
        self._id_count = 0
        self._was_interrupted = self._had_body = False

    def identify_signer(
        self, frame: FrameView, stamp_s: float, schedule: TrackingSchedule, *, is_continuous: bool
    ) -> int:
        """Return the id of the signer in `schedule`.

        `is_continuous` means that a signer was tracked in the immediately preceding frame.
        """
        self._update_people(stamp_s, schedule.bystanders)
        body, signer = schedule.body, self._signer
        self._was_interrupted |= not is_continuous
        if body and schedule.is_body_current:
            appearance = self._measure_appearance(frame, body, schedule)
            if not (signer and self._continues_track(signer, body, appearance)):
                signer = self._find_person(body, appearance)
            signer = signer or self._add_person()
            if appearance and signer.appearance:
                appearance = appearance.fill_from(signer.appearance)
            signer.appearance, self._was_interrupted = appearance, False
        self._signer = signer = signer or self._add_person()
        signer.seen_s, signer.body = stamp_s, body or signer.body
        self._had_body = body is not None
        return signer.signer_id

    def _update_people(self, stamp_s: float, bystanders: Sequence[Body]) -> None:
        """Keep the former signers who are now `bystanders`, and drop those who have left."""
        timeout_s = self._config.occlusion_timeout_s
        self._people = [p for p in self._people if abs(stamp_s - p.seen_s) <= timeout_s]
        if self._signer not in self._people:
            self._signer = None
        for person in self._people:
            for body in bystanders:
                if (
                    person is not self._signer
                    and person.body
                    and body.has_face_at(person.body.nose_px)
                ):
                    person.seen_s, person.body = stamp_s, body

    def _measure_appearance(
        self, frame: FrameView, body: Body, schedule: TrackingSchedule
    ) -> Appearance | None:
        max_size_px = CLOSE_UP_HAND_SIZE * body.unit_px
        if any(hand and compute_hand_size(hand.points) > max_size_px for hand in schedule.hands):
            return None
        return Appearance.from_frame(frame, body, schedule.hands)

    def _continues_track(self, signer: _Person, body: Body, appearance: Appearance | None) -> bool:
        if self._was_interrupted:
            return False
        distance = _compute_distance(signer.appearance, appearance)
        has_jumped = signer.body and self._had_body and not signer.body.has_face_at(body.nose_px)
        return not has_jumped and distance < self._config.max_tracked_appearance_distance

    def _find_person(self, body: Body, appearance: Appearance | None) -> _Person | None:
        """Return the nearest remembered person who could be `body`."""
        config = self._config

        def compute_displacement(person: _Person) -> float:
            return math.dist(person.body.nose_px, body.nose_px) / body.unit_px if person.body else 0

        candidates = [
            person
            for person in self._people
            if compute_displacement(person) < config.max_occluded_displacement
            and _compute_distance(person.appearance, appearance) < config.max_appearance_distance
        ]
        return min(candidates, key=compute_displacement, default=None)

    def _add_person(self) -> _Person:
        self._id_count += 1
        self._people.append(_Person(self._id_count))
        return self._people[-1]


def _compute_distance(first: Appearance | None, second: Appearance | None) -> float:
    return first.compute_distance(second) if first and second else 0.0
