"""A studio clip, with the operations that place its signer in a composed scene."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.keypoint_layout import decode_table
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.topology import ARMS, FACE, NOSE, SHOULDERS
from sign_perception.core.track import Track
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.segment import find_core_frames
from sign_perception.features.segmenter import segment_track, select_main_segment
from sign_perception.sources.frames import Frame
from sign_perception.sources.video import open_video

VGA = (640, 480)
FOCAL_PX = 600
"""The focal length of Pepper's camera at VGA, whose horizontal field of view is 56 degrees."""
SHOULDER_WIDTH_M = 0.35
WAIT_S = 0.5


@dataclass
class Footage:
    path: Path

    @cached_property
    def frames(self) -> list[Frame]:
        return list(open_video(self.path).frames)

    @cached_property
    def track(self) -> Track:
        return track_files([self.path])[0]

    @cached_property
    def median_body(self) -> FloatArray:
        observations = [observation for observation, _ in self.track.decode_observations()]
        bodies = [observation.body for observation in observations if observation]
        return np.asarray(np.median([body for body in bodies if body is not None], axis=0))

    def select_core_frames(self) -> list[Frame]:
        """Return the frames of the sign without its rests, its rise and its fall."""
        segment = select_main_segment(segment_track(self.track))
        if segment is None or segment.stamps_s is None:
            return self.frames
        first_s, last_s = segment.stamps_s[find_core_frames(segment.limbs)][[0, -1]]
        return [frame for frame in self.frames if first_s <= frame.stamp_s <= last_s]

    def project_image(self, rgb: Image, distance_m: float, face_px: tuple[float, float]) -> Image:
        """Return `rgb` as a VGA camera sees it from `distance_m`, with replicated borders."""
        scale = FOCAL_PX * SHOULDER_WIDTH_M / distance_m / compute_body_unit_px(self.median_body)
        resized = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        offset_px = np.rint(face_px - self.median_body[NOSE, :2] * scale)
        transform = np.column_stack([np.eye(2), offset_px])
        return cv2.warpAffine(resized, transform, VGA, borderMode=cv2.BORDER_REPLICATE)

    def prepend_wait(self) -> list[Frame]:
        """Return the frames after `WAIT_S` of the first one."""
        stamps_s = np.arange(-WAIT_S, -0.01, 1 / 30)
        return [Frame(self.frames[0].rgb, stamp_s) for stamp_s in stamps_s] + self.frames

    def draw_signer_mask(self, stamp_s: float) -> Image:
        """Return a mask (height, width) that covers the signer at `stamp_s`, with a margin."""
        mask = np.zeros(self.frames[0].rgb.shape[:2], np.uint8)
        index = abs(self.track.stamps_s - stamp_s).argmin()
        observation = decode_table(self.track.tables[index], stamp_s)
        if observation and (body := observation.body) is not None:
            parts = [(body[[*SHOULDERS, -1, -2]], 0.4), (body[FACE], 0.6)]
            parts += [(body[arm], 0.45) for arm in ARMS]
            parts += [(hand, 0.25) for hand in observation.hands if hand is not None]
            for points, margin in parts:
                hull = cv2.convexHull(points[:, :2].astype(np.int32))
                cv2.fillConvexPoly(mask, hull, 255)
                cv2.polylines(mask, [hull], True, 255, round(margin * compute_body_unit_px(body)))
        return mask
