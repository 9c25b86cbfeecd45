"""Detection of people, and estimation of their body keypoints."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.tracking import DEFAULT_TRACKING_CONFIG, TrackingConfig
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.topology import BODY_POINTS, ELBOWS, NOSE, SHOULDERS, WRISTS
from sign_perception.tracking.detector import Detector
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.network import NetworkSet, compute_sigmoid
from sign_perception.tracking.region import UP, Region
from sign_perception.tracking.weights import BODY_NETWORK

BODY_OUTPUT_COUNT = 2
"""The later outputs (segmentation and heat map) are expensive and unused."""
FACE_RADIUS = 0.5
HEAD_SIDE = 0.8
"""Both are in body units."""
NEIGHBOUR_MASK_SIDE = 10
MIN_NEIGHBOUR_OFFSET = 1.6
"""Both are in head sides."""
REGION_POINTS = slice(33, 35)


@dataclass(frozen=True)
class Body:
    """`points` (25, 3) holds x and y in pixels, and visibility. `region` is the next crop."""

    points: FloatArray
    score: float
    region: Region

    @cached_property
    def unit_px(self) -> float:
        return compute_body_unit_px(self.points)

    @property
    def nose_px(self) -> FloatArray:
        return self.points[NOSE, :2]

    @property
    def neck_px(self) -> FloatArray:
        left, right = SHOULDERS
        return np.asarray((self.points[left, :2] + self.points[right, :2]) / 2)

    @property
    def head(self) -> Region:
        return Region(self.nose_px, HEAD_SIDE * self.unit_px, UP)

    def translate_by(self, offset_px: FloatArray) -> Body:
        points = self.points + np.append(offset_px, 0)
        return Body(points, self.score, self.region.translate_by(offset_px))

    def has_face_at(self, face_px: FloatArray) -> bool:
        return bool(np.hypot(*(face_px - self.nose_px)) < FACE_RADIUS * self.unit_px)


@dataclass(frozen=True)
class PersonDetection:
    """The centre (2,) and side of a face, the coarse region of its body, and the score."""

    face_px: FloatArray
    face_side_px: float
    region: Region
    score: float

    @property
    def head(self) -> Region:
        return Region(self.face_px, self.face_side_px, UP)

    def matches_body(self, body: Body) -> bool:
        """Return whether `body` has its face here, and roughly the same direction."""
        # The detector's box is never under a fifth of the image, so it is coarse for small faces.
        radius_px = max(FACE_RADIUS * body.unit_px, 0.3 * self.face_side_px)
        is_near = math.dist(self.face_px, body.nose_px) < radius_px
        return bool(is_near and self.region.up @ body.region.up > 0.7)


class BodyEstimator:
    def __init__(
        self, networks: NetworkSet, *, config: TrackingConfig = DEFAULT_TRACKING_CONFIG
    ) -> None:
        self._config = config
        self._detector = Detector(
            networks, "pose_detection", {8: 2, 16: 2, 32: 6}, signed_input=True
        )
        self._landmarks = networks.load_network(BODY_NETWORK, output_count=BODY_OUTPUT_COUNT)

    def detect_people(
        self, frame: FrameView, search_region: Region | None = None
    ) -> list[PersonDetection]:
        """Return the people in `search_region` or in the whole frame, largest face first."""
        return [
            PersonDetection(
                face.centre, face.side_px, _compute_body_region(face.points), face.score
            )
            for face in self._detector.detect_objects(
                frame, search_region or frame.get_full_region()
            )
        ]

    def find_body(self, frame: FrameView, people: list[PersonDetection]) -> Body | None:
        """Return the body of the first of `people` that the body network accepts."""
        bodies = (
            self.refine_body(frame, person, self._list_other_heads(person, people))
            for person in people
        )
        return next(filter(None, bodies), None)

    def refine_body(
        self, frame: FrameView, person: PersonDetection, heads: list[Region]
    ) -> Body | None:
        """Estimate the body of `person` twice, with the people of `heads` hidden."""
        frame = hide_neighbours(frame, person.face_px, heads)
        coarse_body = self.estimate_body(frame, person.region)
        return coarse_body and self.estimate_body(frame, coarse_body.region)

    def follow_body(
        self, frame: FrameView, previous: Body, bystanders: list[Body], *, has_hands: bool
    ) -> Body | None:
        """Estimate the person of `previous` again, and check a doubtful result by the detector.

        The body network can jump to a neighbour, or follow a patch of wall after the person left.
        """
        config = self._config
        heads = [bystander.head for bystander in bystanders]
        body = self.estimate_body(hide_neighbours(frame, previous.nose_px, heads), previous.region)
        if body is None:
            return None
        step = math.dist(body.nose_px, previous.nose_px) / body.unit_px
        is_confident = body.score >= config.confident_body_score
        if is_confident and step < (FACE_RADIUS if has_hands else config.body_jump):
            return body
        people = self.detect_people(frame)
        if step >= FACE_RADIUS:
            for person in people:
                if person.matches_body(previous):
                    return self.refine_body(frame, person, self._list_other_heads(person, people))
        is_confirmed = any(person.matches_body(body) for person in people)
        return body if is_confirmed or (is_confident and has_hands) else None

    def estimate_body(self, frame: FrameView, region: Region) -> Body | None:
        landmarks, (score,) = self._landmarks.run_on_region(frame, region)
        if score < self._config.min_body_score:
            return None
        landmarks = landmarks.reshape(-1, 5)
        pixels = region.to_image_points(landmarks[:, :2] / self._landmarks.size_px)
        points = np.column_stack([pixels, compute_sigmoid(landmarks[:, 3])])[:BODY_POINTS]
        return Body(points, float(score), _compute_body_region(pixels[REGION_POINTS]))

    def _list_other_heads(
        self, person: PersonDetection, people: list[PersonDetection]
    ) -> list[Region]:
        min_score = self._config.confident_person_score
        return [other.head for other in people if other is not person and other.score >= min_score]


def hide_neighbours(frame: FrameView, face_px: FloatArray, heads: list[Region]) -> FrameView:
    """Hide the people with `heads` from the estimate of the person whose face is at `face_px`.

    The body network takes any face or arm in its crop for that person's. A neighbour at the side
    is hidden whole, and one who overlaps loses only the head.
    """
    masks = []
    for head in heads:
        if abs(head.centre - face_px).max() < 0.7 * head.side_px:
            continue  # The mask would cover the person's own face.
        offset_px, side_px = head.centre[0] - face_px[0], NEIGHBOUR_MASK_SIDE * head.side_px
        if abs(offset_px) < MIN_NEIGHBOUR_OFFSET * head.side_px:
            masks.append(head)
        else:
            x_px = face_px[0] + 0.6 * offset_px + math.copysign(side_px / 2, offset_px)
            masks.append(Region(np.array([x_px, head.centre[1]]), side_px, UP))
    return frame.hide_regions(masks)


def get_forearm_region(points: FloatArray, side: int) -> Region:
    """Return the region around one forearm of the body keypoints `points` (25, 3)."""
    elbow, wrist = points[[ELBOWS[side], WRISTS[side]], :2]
    return Region.from_direction((elbow + wrist) / 2, compute_body_unit_px(points), wrist - elbow)


def _compute_body_region(points: FloatArray) -> Region:
    """`points` (2+, 2) starts with the centre of the hips and a point above the head."""
    upward = points[1] - points[0]
    return Region.from_direction(points[0], 2.5 * np.hypot(*upward), upward)
