"""The tracker's output for one frame."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.rotation import to_camera_points
from sign_perception.core.topology import (
    BODY_POINTS,
    EARS,
    EYES,
    FACE,
    HAND_POINTS,
    LEFT,
    MOUTH,
    NOSE,
    RIGHT,
    SHOULDERS,
)

SMALL_HAND_PX = 24
"""The fingers of a smaller hand cannot be tracked reliably."""
BOX_GROWTH = 1.1
"""Keypoints lie inside the fingers, so their box is grown as in the triangle paper's Figure 6."""


class Box(NamedTuple):
    """An axis-aligned box in pixels, with a detection score."""

    left: float
    top: float
    right: float
    bottom: float
    score: float

    @classmethod
    def from_centre(cls, centre: FloatArray, size: FloatArray, score: float) -> Box:
        (left, top), (right, bottom) = (centre - size / 2).tolist(), (centre + size / 2).tolist()
        return cls(left, top, right, bottom, score)

    def scale_size(self, factor: float) -> Box:
        return self.from_centre(np.array(self.centre), np.array(self.size) * factor, self.score)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top


@dataclass(frozen=True, eq=False)
class Observation:
    """One signer in one frame, in pixels. Left and right are the signer's own.

    `body` is (25, 3): x, y and visibility, or None in a close-up of a hand. Each of `hands` (left,
    right) is (21, 3): x, y and depth from the wrist, or None. `signer_id` changes when the tracker
    moves to another person. All coordinates and `size_px` refer to the upright image.
    """

    stamp_s: float
    size_px: tuple[int, int]
    body: FloatArray | None
    hands: tuple[FloatArray | None, FloatArray | None]
    body_score: float = 1.0
    hand_scores: tuple[float, float] = (1.0, 1.0)
    signer_id: int = 0
    detected_boxes: tuple[Box | None, ...] = (None, None, None)
    """The boxes of the face and both hands, from a tracker that gives no keypoints."""
    crops: Image | None = None
    """The result of `features.crops.extract_crops`, if the model needs it."""
    rotation_deg: int = 0
    """The clockwise rotation (0, 90, 180 or 270) that made the camera's frame upright."""

    def __post_init__(self) -> None:
        counts = (BODY_POINTS, HAND_POINTS, HAND_POINTS)
        for points, count in zip((self.body, *self.hands), counts, strict=True):
            if points is not None and (points.shape != (count, 3) or not np.isfinite(points).all()):
                raise ValueError(f"expected ({count}, 3) finite keypoints, got {points.shape}")

    @property
    def left_hand(self) -> FloatArray | None:
        return self.hands[LEFT]

    @property
    def right_hand(self) -> FloatArray | None:
        return self.hands[RIGHT]

    @cached_property
    def face_box(self) -> Box | None:
        if self.body is None:
            return self.detected_boxes[0]
        points = [complex(x, y) for x, y, _ in self.body[FACE].tolist()]  # Faster than NumPy here.
        eyes, mouth, ears = ((points[a] + points[b]) / 2 for a, b in (EYES, MOUTH, EARS))
        centre = (complex(ears.real, eyes.imag) + (eyes + mouth) / 2) / 2
        xs = [point.real for point in points]
        # The ears converge when the head turns, but the eyes and the mouth keep their distance.
        half_size = max(max(xs) - min(xs), 2 * abs(mouth - eyes)) * (0.5 + 0.65j)
        low, high = centre - half_size, centre + half_size
        return Box(low.real, low.imag, high.real, high.imag, self.body_score)

    def get_hand_box(self, side: int) -> Box | None:
        if (hand := self.hands[side]) is None:
            return self.detected_boxes[1 + side]
        low, high = hand[:, :2].min(axis=0), hand[:, :2].max(axis=0)
        return Box.from_centre((low + high) / 2, (high - low) * BOX_GROWTH, self.hand_scores[side])

    def to_camera_points(self, points: FloatArray) -> FloatArray:
        """Convert `points` (N, 2+) to (N, 2) in the camera's frame, before its rotation."""
        return to_camera_points(points[:, :2], self.size_px, self.rotation_deg)

    def to_camera_box(self, box: Box) -> Box:
        """Convert `box` to the camera's frame, before its rotation."""
        corners = self.to_camera_points(np.reshape(box[:4], (2, 2)))
        (left, top), (right, bottom) = np.sort(corners, axis=0).tolist()
        return Box(left, top, right, bottom, box.score)

    @property
    def boxes(self) -> dict[str, Box | None]:
        return {
            "face": self.face_box,
            "left_hand": self.get_hand_box(LEFT),
            "right_hand": self.get_hand_box(RIGHT),
        }


def compute_body_unit_px(points: FloatArray) -> float:
    """Return one body unit, the frontal shoulder width, for body keypoints (25, 2+)."""
    left, right, nose = [complex(points.item(i, 0), points.item(i, 1)) for i in (*SHOULDERS, NOSE)]
    # The neck keeps its length when the signer turns and the shoulders converge.
    return max(abs(left - right), 1.3 * abs(nose - (left + right) / 2), 1.0)


def compute_hand_size(points: FloatArray) -> float:
    """Return the longer side of the box around a hand's keypoints (21, 2+)."""
    return float(np.ptp(points[:, :2], axis=0).max())
