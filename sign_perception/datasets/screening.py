"""Measurements of a whole track at once, without decoding its frames.

Running the motion gate costs about 0.1 ms a frame, which dominates the check of a large dataset.
`has_clear_word` tests a sufficient condition for its verdict, so that only doubtful takes need it.
"""

from functools import cached_property

import numpy as np

from sign_perception.core.arrays import BoolArray, FloatArray
from sign_perception.core.config.gate import DEFAULT_GATE_CONFIG
from sign_perception.core.keypoint_layout import BODY_ROWS, BOX_ROWS, HAND_ROWS
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.stamps import MAX_GAP_S
from sign_perception.core.topology import PALM, WRISTS
from sign_perception.core.track import Track
from sign_perception.features.hand_imputation import MAX_WRIST_HEIGHT, MIN_VISIBILITY
from sign_perception.features.segment import MAX_UNOBSERVED_FRACTION, MOVING_POINTS

UNIT_TOLERANCE = 1.15
"""The factor by which the gate's smoothed body unit may differ from the one sampled here."""


class TrackArrays:
    """The keypoints of `track` as complex pixel coordinates, with NaN where undetected."""

    def __init__(self, track: Track) -> None:
        self._track = track
        xy = np.ascontiguousarray(track.tables[..., :2], np.float32)
        self._points = xy.view(np.complex64)[..., 0]
        self._hands = np.stack([self._points[:, rows] for rows in HAND_ROWS], axis=1)

    @cached_property
    def has_body(self) -> BoolArray:
        """Whether each frame (T,) has body keypoints."""
        return np.asarray(np.isfinite(self._points[:, BODY_ROWS].sum(axis=1)))

    def compute_hand_sizes_px(self) -> FloatArray:
        """Return the size (N,) of the larger hand in each frame that has a hand."""
        by_point = self._hands.transpose(2, 0, 1).copy().view(np.float32)  # Faster to reduce.
        sizes_px = np.fmax.reduce(by_point.max(axis=0) - by_point.min(axis=0), axis=1)
        return np.asarray(sizes_px[np.isfinite(sizes_px)])

    def has_clear_word(self) -> bool:
        """Return True only if the gate is certain to find one usable sign in the track."""
        config = DEFAULT_GATE_CONFIG
        stamps_s, signer_ids = self._track.stamps_s, self._track.tables[:, 0, 2]
        steps_s = stamps_s[1:] - stamps_s[:-1]
        if not (
            len(steps_s)
            and config.min_frame_interval_s <= steps_s.min() <= steps_s.max() <= MAX_GAP_S
            and self.has_body.any()
            and np.fmin.reduce(signer_ids) == np.fmax.reduce(signer_ids)
        ):
            return False
        body_frames = np.flatnonzero(self.has_body)
        bodies = self._track.tables[body_frames[[0, len(body_frames) // 2, -1]], BODY_ROWS]
        units_px = [compute_body_unit_px(body) for body in bodies]
        min_unit_px, max_unit_px = min(units_px) / UNIT_TOLERANCE, max(units_px) * UNIT_TOLERANCE
        faces = self._points[:, BOX_ROWS][:, :2].sum(axis=1, keepdims=True) / 2
        hands = self._hands - faces[..., None]
        palm_heights_px = hands.imag[..., PALM].sum(axis=-1) / len(PALM)
        is_raised = palm_heights_px < config.rest_height * min_unit_px
        wrist_heights_px = (self._points[:, BODY_ROWS][:, WRISTS] - faces).imag
        may_be_imputed = (
            np.isnan(palm_heights_px)
            & (wrist_heights_px < MAX_WRIST_HEIGHT * max_unit_px)
            & (self._track.tables[:, BODY_ROWS, 3][:, WRISTS] >= MIN_VISIBILITY)
        )
        may_be_raised = may_be_imputed | (palm_heights_px < config.rest_height * max_unit_px)
        has_raised_hand, active_s = is_raised.any(axis=1), stamps_s[may_be_raised.any(axis=1)]
        if not has_raised_hand.any() or active_s[-1] - active_s[0] > config.max_sign_s:
            return False

        step_s = float(steps_s.max())
        min_frame_count = int(config.min_sign_s / steps_s.min()) + 2
        lag = int(config.speed_window_s / step_s) + 1
        points = np.where(is_raised[..., None], hands[..., MOVING_POINTS], np.nan)
        distances_px = np.fmax.reduce(abs(points[lag:] - points[:-lag]), axis=(1, 2), initial=0)
        is_fast = distances_px > config.start_speed * max_unit_px * lag * step_s
        run_length = max(_measure_runs(is_fast))
        raised_runs = _measure_runs(has_raised_hand)
        is_hold = (
            raised_runs[-1] >= min_frame_count  # The end of the stream completes a hold.
            or (max(raised_runs) - 1) * steps_s.min() > config.static_sign_s + config.hold_s
        )
        imputed_count = (may_be_imputed.any(axis=1) & ~has_raised_hand).sum()
        return bool(
            (run_length >= min_frame_count or is_hold)
            and imputed_count <= MAX_UNOBSERVED_FRACTION * max(run_length, min_frame_count - 1)
        )


def _measure_runs(flags: BoolArray) -> list[int]:
    """Return the length of each run of True in `flags` (T,). The last is 0 if it ends in False."""
    return [len(run) for run in flags.tobytes().split(b"\0")]
