"""The public keypoint tracker: frames in, observations out."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core import settings
from sign_perception.core.arrays import Image, check_image_size
from sign_perception.core.config.tracking import DEFAULT_TRACKING_CONFIG, TrackingConfig
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.observation import Observation
from sign_perception.core.stamps import MAX_GAP_S
from sign_perception.tracking import cpu
from sign_perception.tracking.body import BodyEstimator
from sign_perception.tracking.exposure import ExposureMeter
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.hand import HandEstimator
from sign_perception.tracking.identity import SignerIdentifier
from sign_perception.tracking.network import NetworkSet
from sign_perception.tracking.orientation import RotationDetector, parse_rotation
from sign_perception.tracking.schedule import TrackingSchedule
from sign_perception.tracking.weights import load_networks, load_quantised_networks

TRACKER_VERSION = 5
"""Incremented whenever the output for a video changes, which invalidates the cached tracks."""


class Tracker:
    """Tracks one signer's face, arms and hands through the frames of one camera."""

    def __init__(
        self,
        *,
        networks: str | Path = "",
        rotation: str | int = settings.ROTATION.default,
        thorough: bool = False,
        config: TrackingConfig = DEFAULT_TRACKING_CONFIG,
    ) -> None:
        """`networks` is the directory of the published networks; the default is the user's cache.

        `rotation` is `auto`, or the clockwise rotation in degrees that makes the frames upright.
        A `thorough` tracker runs them in float on every frame, as a reference for the default.
        """
        self._fixed_rotation_deg = parse_rotation(rotation)
        cv2.setNumThreads(1)  # On crops this small, OpenCV's threads only add CPU time.
        int8_names = () if thorough else cpu.select_int8_networks(cpu.get_cpu_class())
        self._networks = NetworkSet(load_networks(networks) | load_quantised_networks(int8_names))
        every_frame = replace(config, body_period_s=0, still_body_period_s=0, hand_refresh_s=0)
        self._config = every_frame if thorough else config
        self._body_estimator = BodyEstimator(self._networks, config=self._config)
        self._hand_estimator = HandEstimator(self._networks, config=self._config)
        self.reset()

    @property
    def call_counts(self) -> dict[str, int]:
        """How often each network has run since the tracker was created."""
        return self._networks.call_counts

    @property
    def is_too_dark(self) -> bool:
        """Whether the last frame was dark, and nobody was found in it."""
        return self._exposure.is_dark and not self._schedule.has_signer

    @property
    def lighting_problem(self) -> str:
        """Why the light of the last frame prevents recognition, or an empty string."""
        if self._exposure.is_overexposed:
            return "the signer is overexposed, so no hands are reported: reduce the exposure"
        return "the image is too dark to find anybody: add light" if self.is_too_dark else ""

    def reset(self) -> None:
        """Return to the state of a new tracker: the next signer has the id 1."""
        self.rotation_deg = self._fixed_rotation_deg or 0
        """The clockwise rotation that makes the camera's frames upright, as known so far."""
        self._shape: tuple[int, ...] = ()
        self._stamp_s = -math.inf
        self._identifier = SignerIdentifier(config=self._config)
        self._rotation_detector = RotationDetector(self._body_estimator, config=self._config)
        self._restart_tracks()

    def track(self, rgb: Image, stamp_s: float) -> Observation | None:
        """Return the signer in a (height, width, 3) uint8 RGB frame, or None if there is none.

        The coordinates are pixels of the frame after its rotation by `rotation_deg`.
        """
        check_frame(rgb, stamp_s)
        # OpenCV reverses the channels of a view such as `bgr[..., ::-1]` much faster than NumPy.
        is_reversed = rgb.strides[2] < 0
        rgb = cv2.cvtColor(rgb[..., ::-1], cv2.COLOR_BGR2RGB) if is_reversed else rgb
        rgb = np.ascontiguousarray(rgb)
        if rgb.shape != self._shape or not 0 < stamp_s - self._stamp_s <= MAX_GAP_S:
            self._restart_tracks()
        self._shape, self._stamp_s = rgb.shape, stamp_s
        if self._schedule.is_idle(FrameView(rgb, self.rotation_deg), stamp_s):
            return None
        is_continuous = self._schedule.has_signer
        frame = self._process_frame(rgb)
        if self._fixed_rotation_deg is None and (
            correction_deg := self._rotation_detector.detect_correction_deg(
                frame, stamp_s, self._schedule.body
            )
        ):
            self.rotation_deg = (self.rotation_deg + correction_deg) % 360
            self._restart_tracks()
            frame = self._process_frame(rgb)
        return self._build_observation(frame, is_continuous) if self._schedule.has_signer else None

    def _restart_tracks(self) -> None:
        self._exposure = ExposureMeter(config=self._config)
        self._schedule = TrackingSchedule(
            self._body_estimator, self._hand_estimator, config=self._config
        )

    def _process_frame(self, rgb: Image) -> FrameView:
        """Track one frame. The exposure is measured again if the frame gains or loses a body."""
        exposure, schedule = self._exposure, self._schedule
        frame = FrameView(rgb, self.rotation_deg)
        exposure.measure_frame(frame, self._stamp_s, schedule.body, schedule.hands)
        schedule.process_frame(replace(frame, tone_curve=exposure.tone_curve), self._stamp_s)
        exposure.measure_frame(frame, self._stamp_s, schedule.body, schedule.hands)
        return replace(frame, tone_curve=exposure.tone_curve)

    def _build_observation(self, frame: FrameView, is_continuous: bool) -> Observation:
        body = self._schedule.body
        left, right = (None, None) if self._exposure.is_overexposed else self._schedule.hands
        return Observation(
            stamp_s=self._stamp_s,
            size_px=frame.size_px,
            body=body.points.copy() if body else None,
            body_score=body.score if body else 0.0,
            hands=(left.points.copy() if left else None, right.points.copy() if right else None),
            hand_scores=(left.score if left else 0.0, right.score if right else 0.0),
            signer_id=self._identifier.identify_signer(
                frame, self._stamp_s, self._schedule, is_continuous=is_continuous
            ),
            rotation_deg=self.rotation_deg,
        )


def check_frame(rgb: Image, stamp_s: float) -> None:
    """Raise `SignPerceptionError` unless `rgb` is a valid frame and `stamp_s` is finite."""
    if not isinstance(rgb, np.ndarray):
        raise SignPerceptionError(f"a frame must be a NumPy array, not {type(rgb).__name__}")
    if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
        raise SignPerceptionError(
            f"a frame must be (height, width, 3) uint8 RGB, not {rgb.shape} {rgb.dtype}"
        )
    check_image_size(rgb.shape[1], rgb.shape[0])
    if not math.isfinite(stamp_s):
        raise SignPerceptionError(f"a frame's stamp must be a time in seconds, not {stamp_s}")
