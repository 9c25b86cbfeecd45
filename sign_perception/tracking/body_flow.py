"""Optical flow of the signer's head and shoulders between two calls of the body network.

Without it, camera motion would appear as motion of the hands relative to the body.
"""

import math
import statistics
from collections.abc import Iterable

import cv2
import numpy as np

from sign_perception.core.arrays import BoolArray, FloatArray, Image
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import EARS, EYES, MOUTH, SHOULDERS
from sign_perception.tracking.body import Body
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.region import UP, Region

REGION_SIDE = 2.4
"""In body units."""
CROP_PX = 80
WINDOW_PX = 11
PYRAMID_LEVELS = 2
MIN_POINT_COUNT = 3


class BodyFlowEstimator:
    def __init__(
        self,
        frame: FrameView,
        body: Body,
        hand_regions: Iterable[Region],
        *,
        config: TrackingConfig,
    ) -> None:
        self._config, self._unit_px = config, body.unit_px
        nose, shoulders = body.nose_px, body.points[SHOULDERS, :2]
        neck = body.neck_px
        ears = body.points[EARS, :2]
        hair, collar = ears + (nose - neck) / 3, (shoulders + 2 * neck + nose) / 4
        points = np.vstack([body.points[[*EYES, *MOUTH], :2], ears, hair, collar, shoulders])
        self._points_px = points[self._mask_unoccluded(points, hand_regions)]
        self._region = Region((nose + neck) / 2, REGION_SIDE * self._unit_px, UP)
        relative_points = (self._points_px - self._region.centre) / self._region.side_px
        self._crop_points = ((relative_points + 0.5) * CROP_PX).astype(np.float32)
        self._reference = _crop_grey(frame, self._region)
        self._offset_px = np.zeros(2)
        self._next_s = -math.inf
        self.is_still = True
        """Whether the head and shoulders look as they did, and are nearly where they were."""

    def estimate_step(
        self, frame: FrameView, now_s: float, hand_regions: Iterable[Region]
    ) -> FloatArray:
        """Return the displacement (2,) in pixels since the previous step, or zeros if unknown."""
        if now_s < self._next_s:
            return np.zeros(2)
        config, self.is_still = self._config, False
        mask = self._mask_unoccluded(self._points_px + self._offset_px, hand_regions)
        points = self._crop_points[mask]
        if len(points) < MIN_POINT_COUNT:
            return np.zeros(2)
        crop = _crop_grey(frame, self._region.translate_by(self._offset_px))
        new_points, status, residuals = cv2.calcOpticalFlowPyrLK(
            self._reference,
            crop,
            points,
            points.copy(),
            winSize=(WINDOW_PX, WINDOW_PX),
            maxLevel=PYRAMID_LEVELS,
        )
        matches = np.hstack([new_points - points, residuals])[status.ravel() == 1]
        if len(matches) < MIN_POINT_COUNT:
            return np.zeros(2)
        *step, residual = map(statistics.median, matches.T.tolist())
        step_px = np.array(step) * (self._region.side_px / CROP_PX)
        step_units = math.hypot(*step_px) / self._unit_px
        if step_units < config.still_flow_step:
            self._next_s = now_s + config.still_flow_period_s
        step_px *= step_units >= config.min_flow_step
        self._offset_px = self._offset_px + step_px
        is_near = math.hypot(*self._offset_px) < config.still_body_offset * self._unit_px
        self.is_still = is_near and residual < config.still_body_residual
        return np.asarray(step_px)

    def _mask_unoccluded(self, points: FloatArray, hand_regions: Iterable[Region]) -> BoolArray:
        mask = np.ones(len(points), bool)
        for region in hand_regions:
            clearance_px = self._config.flow_hand_clearance * region.side_px
            mask &= np.hypot(*(points - region.centre).T) > clearance_px
        return mask


def _crop_grey(frame: FrameView, region: Region) -> Image:
    oversampled = cv2.cvtColor(frame.crop_raw(region, 2 * CROP_PX), cv2.COLOR_RGB2GRAY)
    return cv2.resize(oversampled, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA)
