"""Measurement of the signer's exposure, and the tone curve that normalises it."""

import math

import cv2
import numpy as np

from sign_perception.core.arrays import Image, IntArray
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import PALM
from sign_perception.tracking.body import Body
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.hand import Hand
from sign_perception.tracking.region import UP, Region

SAMPLE_PX = 32
SKIN_SAMPLE_PX = 12
FACE_SIDE = 0.25
"""In body units: the square around the nose that contains only skin."""
PALM_SIDE = 0.15
"""In region sides."""
BACKLIT_HEADROOM = 1.3
LEVELS = np.arange(256)
NORMALIZED_CENTRE, NORMALIZED_RANGE = 120, 220
"""The levels to which a low-contrast signer is stretched."""
CLIPPED_LEVEL = 245
DARK_HYSTERESIS = 1.2


class ExposureMeter:
    """Measures the signer's head and chest, or the whole image while no body is tracked."""

    def __init__(self, *, config: TrackingConfig) -> None:
        self.tone_curve: IntArray | None = None
        """The lookup table for the networks' crops. It is None in ordinary light."""
        self.is_dark = False
        self._config = config
        self._measured_s = self._clipped_s = -math.inf
        self._had_body = False

    @property
    def is_overexposed(self) -> bool:
        """Whether the signer's skin was clipped to white within `overexposure_hold_s`."""
        return self._measured_s < self._clipped_s + self._config.overexposure_hold_s

    def measure_frame(
        self, frame: FrameView, stamp_s: float, body: Body | None, hands: list[Hand | None]
    ) -> None:
        """Update the attributes, once every `exposure_period_s` and when `body` comes or goes."""
        config, has_body = self._config, body is not None
        if stamp_s - self._measured_s < config.exposure_period_s and has_body == self._had_body:
            return
        self._measured_s, self._had_body = stamp_s, has_body
        if body:
            region = Region((body.neck_px + body.nose_px) / 2, body.unit_px, UP)
            samples = frame.crop_raw(region, SAMPLE_PX)
        else:
            samples = cv2.resize(frame.rgb, (SAMPLE_PX, SAMPLE_PX), interpolation=cv2.INTER_NEAREST)
        low, bright, high = _compute_quantiles(samples, 0.01, 0.9, 0.99)
        self.is_dark = bright < config.dark_level * (DARK_HYSTERESIS if self.is_dark else 1)
        if skin_region := _find_skin_region(body, hands):
            skin = frame.crop_raw(skin_region, SKIN_SAMPLE_PX)
            if self._is_washed_out(skin):
                self._clipped_s = stamp_s
            (skin_high,) = _compute_quantiles(skin, 0.99)
            if skin_high < config.backlit_skin_level:
                high = min(high, round(BACKLIT_HEADROOM * skin_high))
        self.tone_curve = self._compute_tone_curve(low, high)

    def _is_washed_out(self, skin: Image) -> bool:
        """A glint also clips some pixels, so the rest of `skin` must be nearly white as well."""
        config, darkest_channel = self._config, skin.min(axis=2)
        return bool(
            (darkest_channel >= CLIPPED_LEVEL).mean() > config.max_clipped_fraction
            and np.median(darkest_channel) >= config.washed_out_level
        )

    def _compute_tone_curve(self, low: int, high: int) -> IntArray | None:
        if high - low >= self._config.min_contrast:
            return None
        gain = min(NORMALIZED_RANGE / max(high - low, 1), self._config.max_contrast_gain)
        levels = (LEVELS - (low + high) / 2) * gain + NORMALIZED_CENTRE
        return np.asarray(np.clip(levels, 0, 255), np.uint8)


def _find_skin_region(body: Body | None, hands: list[Hand | None]) -> Region | None:
    """Return a square on the face, or on a palm in a close-up."""
    if body:
        return Region(body.nose_px, FACE_SIDE * body.unit_px, UP)
    if hand := next(filter(None, hands), None):
        return Region(hand.points[PALM, :2].mean(axis=0), PALM_SIDE * hand.region.side_px, UP)
    return None


def _compute_quantiles(samples: Image, *fractions: float) -> list[int]:
    """Return quantiles of the levels in `samples`, at a tenth of the cost of `np.quantile`."""
    counts = np.bincount(samples.ravel(), minlength=len(LEVELS)).cumsum()
    return list(counts.searchsorted(np.multiply(fractions, samples.size)).tolist())
