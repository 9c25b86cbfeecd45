"""Detection of hands, and estimation of their keypoints."""

from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.tracking import DEFAULT_TRACKING_CONFIG, TrackingConfig
from sign_perception.core.topology import INDEXES, PINKIES, WRIST, WRISTS
from sign_perception.tracking.detector import Detector
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.network import NetworkSet
from sign_perception.tracking.region import Region
from sign_perception.tracking.weights import HAND_NETWORK

HAND_OUTPUT_COUNT = 3
"""The later output (keypoints in metres) is unused."""
DEPTH_SCALE = 0.4
REGION_SHIFT = 0.1
"""The offset of the next region toward the fingers, in heights of the `STABLE_POINTS`."""
STABLE_POINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
"""The palm and first joints, which move little when the fingers bend."""


@dataclass(frozen=True)
class Hand:
    """`points` (21, 3) is in pixels, with z relative to the wrist. `region` is the next crop."""

    points: FloatArray
    score: float
    right_probability: float
    region: Region


class HandEstimator:
    def __init__(
        self, networks: NetworkSet, *, config: TrackingConfig = DEFAULT_TRACKING_CONFIG
    ) -> None:
        self._config = config
        self._detector = Detector(
            networks, "palm_detection_lite", {8: 2, 16: 6}, signed_input=False
        )
        self._recrop = networks.load_network("hand_recrop")
        self._landmarks = networks.load_network(HAND_NETWORK)

    def detect_palms(self, frame: FrameView, search_region: Region) -> list[Region]:
        """Return the regions of the hands in `search_region`, largest first."""
        return [
            Region.from_direction(
                palm.centre, 2.6 * palm.side_px, palm.points[2] - palm.points[0], 0.19
            )
            for palm in self._detector.detect_objects(frame, search_region)
        ]

    def centre_on_hand(self, frame: FrameView, coarse_region: Region) -> Region:
        """Return the tight region of the hand that lies in `coarse_region`."""
        (landmarks,) = self._recrop.run_on_region(frame, coarse_region)
        centre, base = coarse_region.to_image_points(landmarks.reshape(2, 2) / self._recrop.size_px)
        return Region.from_direction(centre, 2 * np.hypot(*(centre - base)), centre - base, 0.1)

    def estimate_hand(self, frame: FrameView, region: Region) -> Hand | None:
        landmarks, (score,), (right_probability,), *_ = self._landmarks.run_on_region(frame, region)
        if score < self._config.min_hand_score:
            return None
        points = _to_hand_points(landmarks / self._landmarks.size_px, region)
        return Hand(
            points, float(score), float(right_probability), _compute_hand_region(points[:, :2])
        )


def _to_hand_points(landmarks: FloatArray, region: Region) -> FloatArray:
    """Convert a network's `landmarks` (63,), in sides of `region`, to points (21, 3) in pixels."""
    landmarks = landmarks.reshape(-1, 3)
    points = landmarks.astype(float) * (region.side_px / DEPTH_SCALE)
    points[:, :2] = region.to_image_points(landmarks[:, :2])
    return np.asarray(points)


def predict_hand_region(body_points: FloatArray, side: int) -> Region:
    """Return the coarse region of the hand on `side`, from `body_points` (25, 3)."""
    wrist, index, pinky = body_points[[WRISTS[side], INDEXES[side], PINKIES[side]], :2]
    knuckles = (2 * index + pinky) / 3
    return Region.from_direction(knuckles, 5.4 * np.hypot(*(knuckles - wrist)), knuckles - wrist)


def _compute_hand_region(points: FloatArray) -> Region:
    """Return the crop in which to estimate the hand of `points` (21, 2) next."""
    direction = (points[5] + 2 * points[9] + points[13]) / 4 - points[WRIST]
    basis = Region.from_direction(points[WRIST], 1, direction)
    xs, ys = (basis.axes @ points.take(STABLE_POINTS, axis=0).T).tolist()
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    centre = ((left + right) / 2, (top + bottom) / 2 - REGION_SHIFT * (bottom - top)) @ basis.axes
    return Region(centre, max(2 * (right - left), 2 * (bottom - top), 1.0), basis.up)
