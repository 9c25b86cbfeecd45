"""Tracking of the signer's two hands. The hand network runs only where pixels have changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import ELBOWS, SIDES, WRISTS
from sign_perception.tracking.body import Body
from sign_perception.tracking.frame_view import FrameView, RegionSnapshot
from sign_perception.tracking.hand import Hand, HandEstimator, predict_hand_region
from sign_perception.tracking.region import Region
from sign_perception.tracking.sides import (
    assign_sides,
    estimate_side,
    is_at_both_wrists,
    is_same_hand,
)

MAX_EXTRAPOLATION_S = 0.1


@dataclass(frozen=True)
class _HandTrack:
    hand: Hand
    start_s: float
    estimate_s: float
    velocity_px_s: FloatArray
    snapshot: RegionSnapshot
    pending_refinements: int


class HandTracker:
    def __init__(self, estimator: HandEstimator, *, config: TrackingConfig) -> None:
        self._estimator, self._config = estimator, config
        self._tracks: list[_HandTrack | None] = [None, None]
        self._failed_searches: list[RegionSnapshot | None] = [None, None]
        self._now_s = -math.inf
        self.has_lost_hand = False
        """Whether a track has ended in the current frame."""
        self.activity_s = -math.inf
        """The stamp at which a raised hand last moved."""

    @property
    def hands(self) -> list[Hand | None]:
        return [track.hand if track else None for track in self._tracks]

    @property
    def regions(self) -> list[Region]:
        return [track.hand.region for track in self._tracks if track]

    def update_tracks(
        self, frame: FrameView, now_s: float, body: Body | None, body_step_px: FloatArray
    ) -> None:
        """Advance to a new frame, in which the whole body has moved by `body_step_px` (2,)."""
        is_slow = now_s - self._now_s > self._config.slow_frame_interval_s
        self._now_s, self.has_lost_hand = now_s, False
        for side, track in enumerate(self._tracks):
            if track:
                self._tracks[side] = self._update_track(frame, track, body, body_step_px, is_slow)
                self.has_lost_hand |= self._tracks[side] is None
        duplicate = self._find_duplicate_hand()
        if duplicate and not is_at_both_wrists(duplicate, body, config=self._config):
            self.drop_duplicate_track(body)
            self.has_lost_hand = True

    def assign_sides(self, body: Body | None) -> None:
        """Move each track to its side, and drop a track that belongs to another person."""
        ages_s = [self._now_s - track.start_s if track else 0 for track in self._tracks]
        order = assign_sides(self.hands, ages_s, body, config=self._config)
        self._tracks = [None if index is None else self._tracks[index] for index in order]

    def drop_duplicate_track(self, body: Body | None) -> None:
        """Drop one of two tracks of the same hand, so that the other hand is searched again."""
        if duplicate := self._find_duplicate_hand():
            self._tracks[1 - estimate_side(duplicate, body)] = None

    def search_at_wrists(self, frame: FrameView, body: Body, *, is_body_current: bool) -> None:
        """Search each missing hand. `is_body_current` means that `body` is from this frame."""
        config = self._config
        level = config.raised_hand_level if is_body_current else config.resting_hand_level
        for side in SIDES:
            if self._tracks[side] or body.points[WRISTS[side], 2] < config.min_wrist_visibility:
                continue
            region, failed = predict_hand_region(body.points, side), self._failed_searches[side]
            if not frame.contains_region(region):
                continue
            if failed and failed.is_near_region(region) and failed.measure_change(frame) < level:
                continue
            hand = self._estimator.estimate_hand(
                frame, self._estimator.centre_on_hand(frame, region)
            )
            if hand and (
                not self._is_tracked(hand) or is_at_both_wrists(hand, body, config=config)
            ):
                self._tracks[side] = self._start_track(frame, hand)
            self._failed_searches[side] = (
                None if self._tracks[side] else RegionSnapshot(frame, region)
            )

    def search_palms(self, frame: FrameView, body: Body | None, zooms_out: Sequence[float]) -> None:
        """Search the whole image for hands, since a close-up has no body or a false one.

        The detector finds a hand that fills the image only at a zoom factor above 1.
        """
        searches = (
            self._estimator.detect_palms(frame, frame.get_full_region(zoom)) for zoom in zooms_out
        )
        palms: list[Region] = next(filter(None, searches), [])
        for region in palms[:2]:
            hand = self._estimator.estimate_hand(frame, region)
            if hand and not self._is_tracked(hand) and not all(self._tracks):
                self._tracks[self._tracks.index(None)] = self._start_track(frame, hand)
                self.assign_sides(body)

    def _update_track(
        self,
        frame: FrameView,
        track: _HandTrack,
        body: Body | None,
        body_step_px: FloatArray,
        is_slow: bool,
    ) -> _HandTrack | None:
        config, age_s = self._config, self._now_s - track.estimate_s
        is_resting = body and track.hand.points[:, 1].min() > body.points[ELBOWS, 1].max()
        level = config.resting_hand_level if is_resting else config.raised_hand_level
        has_changed = track.snapshot.measure_change(frame) >= level
        needs_refinement = track.pending_refinements and not is_resting
        if not has_changed and age_s < config.hand_refresh_s and not needs_refinement:
            return track
        expected = track.hand.region.translate_by(body_step_px)
        offset_px = track.velocity_px_s * min(age_s, MAX_EXTRAPOLATION_S) * config.hand_momentum
        is_fast = has_changed and np.hypot(*offset_px) > config.min_extrapolation * expected.side_px
        region = expected.translate_by(offset_px) if is_fast else expected
        hand = self._estimator.estimate_hand(frame, region)
        if hand and is_slow and not region.matches_region(hand.region):
            region = hand.region
            hand = self._estimator.estimate_hand(frame, region)
        if hand is None:
            return None
        velocity_px_s = (hand.region.centre - expected.centre) / age_s
        step_px = abs((hand.points - track.hand.points)[:, :2] - body_step_px).max()
        is_moving = body and step_px > config.active_hand_speed * body.unit_px * age_s
        if is_moving and has_changed and not is_resting:
            self.activity_s = self._now_s
        pending = config.refinement_count if has_changed else max(track.pending_refinements - 1, 0)
        pending *= not region.matches_region(hand.region)
        snapshot = RegionSnapshot(frame, hand.region)
        return _HandTrack(hand, track.start_s, self._now_s, velocity_px_s, snapshot, pending)

    def _find_duplicate_hand(self) -> Hand | None:
        """Return the hand on which both tracks have converged, or None."""
        left, right = self.hands
        return left if left and right and is_same_hand(left, right) else None

    def _is_tracked(self, hand: Hand) -> bool:
        return any(track and is_same_hand(track.hand, hand) for track in self._tracks)

    def _start_track(self, frame: FrameView, hand: Hand) -> _HandTrack:
        snapshot, pending = RegionSnapshot(frame, hand.region), self._config.refinement_count
        return _HandTrack(hand, self._now_s, self._now_s, np.zeros(2), snapshot, pending)
