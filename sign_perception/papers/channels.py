"""The input of the triangle paper's networks: 16 frames of a sign, in up to four channels."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.observation import Observation
from sign_perception.features.crops import CROP_PX, get_part_boxes
from sign_perception.features.triangle import TRIANGLE_FEATURE_COUNT, compute_triangle_features
from sign_perception.features.word_inputs import FRAME_COUNT, RESTING_PALMS
from sign_perception.papers.box_normalizer import estimate_body_unit_px

FIGURE_SIDE_PX = 128
MARKER_RADIUS_PX = 7
CHANNEL_SHAPES = {
    "hands": (CROP_PX, 2 * CROP_PX, 3),
    "face": (CROP_PX, CROP_PX, 3),
    "triangle": (TRIANGLE_FEATURE_COUNT,),
    "figure": (FIGURE_SIDE_PX, FIGURE_SIDE_PX, 3),
}
"""The shape of one frame of each channel."""
CROP_CHANNELS = {"hands", "face"}


@dataclass(frozen=True, eq=False)
class FrameRegions:
    """The face and both hands of one frame: `centres` (3, 2) in pixels, `scores` (3,), `crops`.

    An undetected hand has a score of 0, and its centre is at the hip.
    """

    stamp_s: float
    size_px: tuple[int, int]
    centres: FloatArray
    scores: FloatArray
    crops: tuple[Image, ...]

    @classmethod
    def from_observation(cls, observation: Observation | None) -> FrameRegions | None:
        """Return the regions of `observation`, or None if it has no face."""
        if observation is None or (face := observation.face_box) is None:
            return None
        boxes = get_part_boxes(observation)
        centres = face.centre + np.vstack([(0, 0), RESTING_PALMS]) * estimate_body_unit_px(face)
        for centre, box in zip(centres, boxes, strict=True):
            centre[:] = box.centre if box else centre
        scores = np.array([box.score if box else 0 for box in boxes])
        crops = () if observation.crops is None else tuple(np.hsplit(observation.crops, 3))
        return cls(observation.stamp_s, observation.size_px, centres, scores, crops)

    def render_channel(self, channel: str, dominant: int) -> Image:
        """Return this frame's image for `channel`, which is "hands", "face" or "figure".

        The hand of side `dominant` (0 or 1) is the left half of "hands" and the square of "figure".
        """
        order = [0, 1 + dominant, 2 - dominant]
        if channel == "figure":
            return _draw_figure(self.centres[order] * FIGURE_SIDE_PX / max(self.size_px))
        face, *hands = (self.crops[part_index] for part_index in order)
        return face if channel == "face" else np.hstack(hands)


@dataclass(frozen=True)
class ChannelSequence:
    """Up to 16 frames of one sign. Every channel is padded to 16 frames with zeros."""

    frames: list[FrameRegions]
    dominant: int

    def compute_hand_positions(self) -> FloatArray:
        """Return the other and the dominant hand (T, 2, 2), in pixels from the face."""
        centres = np.array([frame.centres for frame in self.frames])
        return np.asarray(centres[:, [2 - self.dominant, 1 + self.dominant]] - centres[:, :1])

    def compute_triangle_channel(self) -> FloatArray:
        """Return the triangle features (16, 13), treating the dominant hand as the right hand."""
        return pad_frames(compute_triangle_features(self.compute_hand_positions()))


def pad_frames(frames: FloatArray) -> FloatArray:
    """Append zeros to `frames` (T, ...) so that it has 16 frames, and convert it to float32."""
    padded = np.zeros((FRAME_COUNT, *frames.shape[1:]), np.float32)
    padded[: len(frames)] = frames
    return padded


def _draw_figure(positions: FloatArray) -> Image:
    """Draw the figure of section 3.6 through `positions` (3, 2): face, dominant and other hand."""
    figure = np.zeros(CHANNEL_SHAPES["figure"], np.uint8)
    face, dominant, other = corners = np.rint(positions).astype(np.int32)
    cv2.fillConvexPoly(figure, corners, (255, 255, 255))
    cv2.circle(figure, face.tolist(), MARKER_RADIUS_PX, (0, 255, 0), cv2.FILLED)
    square = (dominant - MARKER_RADIUS_PX).tolist(), (dominant + MARKER_RADIUS_PX).tolist()
    cv2.rectangle(figure, *square, (255, 0, 0), cv2.FILLED)
    triangle = other + MARKER_RADIUS_PX * np.array([[0, -1], [1, 1], [-1, 1]], np.int32)
    cv2.fillConvexPoly(figure, triangle, (0, 0, 255))
    return figure
