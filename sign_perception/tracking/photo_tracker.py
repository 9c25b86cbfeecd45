"""Tracking of a photo. One frame allows an exhaustive search and several estimates of the hand."""

from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.config.tracking import DEFAULT_TRACKING_CONFIG, TrackingConfig
from sign_perception.core.observation import Observation, compute_hand_size
from sign_perception.core.rotation import rotate_image
from sign_perception.core.topology import LEFT, PALM, SIDES
from sign_perception.tracking import cpu
from sign_perception.tracking.body import Body, BodyEstimator
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.hand import Hand, HandEstimator, predict_hand_region
from sign_perception.tracking.network import NetworkSet
from sign_perception.tracking.orientation import parse_rotation
from sign_perception.tracking.region import Region
from sign_perception.tracking.sides import estimate_side, is_same_hand, is_within_reach
from sign_perception.tracking.weights import load_networks, load_quantised_networks

MAX_SIDE_PX = 1280
"""A larger photo is downscaled first, since a crop that skips pixels is aliased."""
ZOOMS_OUT = (1.0, 1.5, 2.0)
UP_DIRECTIONS = np.array([[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])
VIEWS = ((0, 1.0, True), (0.2, 1.1, False), (-0.2, 1.1, True), (0, 1.25, True))
"""The rotation in radians and the scale of each further crop, and whether it is mirrored."""


class PhotoTracker:
    def __init__(
        self,
        *,
        networks: str | Path = "",
        rotation: str | int = 0,
        config: TrackingConfig = DEFAULT_TRACKING_CONFIG,
    ) -> None:
        """A photo is rotated only by a fixed `rotation`: it often shows no body to go by."""
        self._rotation_deg = parse_rotation(rotation) or 0
        int8_networks = load_quantised_networks(cpu.select_int8_networks(cpu.get_cpu_class()))
        network_set = NetworkSet(load_networks(networks) | int8_networks)
        self._config = config
        self._body_estimator = BodyEstimator(network_set, config=config)
        self._hand_estimator = HandEstimator(network_set, config=config)

    def track_photo(self, rgb: Image, stamp_s: float = 0.0) -> list[Observation]:
        """Return one observation for each view of the highest foreground hand, if there is one."""
        rgb = rotate_image(rgb, self._rotation_deg)
        height, width = rgb.shape[:2]
        scale = min(MAX_SIDE_PX / max(height, width), 1.0)
        size_px = (max(round(width * scale), 1), max(round(height * scale), 1))
        resized = cv2.resize(rgb, size_px, interpolation=cv2.INTER_AREA)
        # Around a tight crop, black padding gives better keypoints than replicated borders.
        margin_px = max(size_px) // 2
        padded = FrameView(
            cv2.copyMakeBorder(
                resized, margin_px, margin_px, margin_px, margin_px, cv2.BORDER_CONSTANT
            )
        )
        photo_region = padded.get_full_region(zoom_out=0.5)

        people = self._body_estimator.detect_people(padded, photo_region)
        body = self._body_estimator.find_body(padded, people)
        if (hand := self._select_hand(self._search_hands(padded, photo_region, body))) is None:
            return []
        body = body if body and self._is_plausible_body(body, hand) else None

        def to_photo_points(points: FloatArray, depth_scale: float) -> FloatArray:
            return np.asarray((points - (margin_px, margin_px, 0)) / (scale, scale, depth_scale))

        is_left = estimate_side(hand, body) == LEFT
        views = [to_photo_points(view, scale) for view in self._estimate_views(padded, hand)]
        return [
            Observation(
                stamp_s=stamp_s,
                size_px=(width, height),
                body=to_photo_points(body.points, 1) if body else None,
                hands=(view, None) if is_left else (None, view),
                rotation_deg=self._rotation_deg,
            )
            for view in views
        ]

    def _search_hands(
        self, frame: FrameView, photo_region: Region, body: Body | None
    ) -> list[Hand]:
        """Try searches of increasing cost until one hand reaches `confident_hand_score`."""
        estimator, confident_score = self._hand_estimator, self._config.confident_hand_score
        wrists = [predict_hand_region(body.points, side) for side in SIDES] if body else []
        hands = self._refine_hands(
            frame, [estimator.centre_on_hand(frame, wrist) for wrist in wrists]
        )
        for up in UP_DIRECTIONS:
            for zoom_out in ZOOMS_OUT:
                region = Region(photo_region.centre, photo_region.side_px * zoom_out, up)
                hands += self._refine_hands(frame, estimator.detect_palms(frame, region)[:2])
                if any(hand.score > confident_score for hand in hands):
                    return hands
        side_px = photo_region.side_px * 1.4
        close_ups = self._refine_hands(
            frame, [Region(photo_region.centre, side_px, up) for up in UP_DIRECTIONS]
        )
        return hands + [hand for hand in close_ups if hand.score > confident_score]

    def _refine_hands(self, frame: FrameView, regions: list[Region]) -> list[Hand]:
        """Estimate the hand in each region, and again from its own keypoints as in a video."""
        hands = [self._hand_estimator.estimate_hand(frame, region) for region in regions]
        for _ in range(self._config.refinement_count):
            hands = [
                self._hand_estimator.estimate_hand(frame, hand.region) for hand in hands if hand
            ]
        return [hand for hand in hands if hand]

    def _estimate_views(self, frame: FrameView, hand: Hand) -> list[FloatArray]:
        flipped = FrameView(cv2.flip(frame.rgb, 1))
        flip, shift = np.array([-1, 1, 1]), np.array([frame.size_px[0] - 1, 0, 0])
        views = [hand.points]
        for angle, scale, is_mirrored in VIEWS:
            up = np.array([np.sin(angle), -np.cos(angle)]) @ hand.region.axes
            region = Region(hand.region.centre, hand.region.side_px * scale, up)
            if is_mirrored:
                region = Region(region.centre * flip[:2] + shift[:2], region.side_px, up * flip[:2])
            if view := self._hand_estimator.estimate_hand(
                flipped if is_mirrored else frame, region
            ):
                views.append(view.points * flip + shift if is_mirrored else view.points)
        return views

    def _select_hand(self, hands: list[Hand]) -> Hand | None:
        """Return the best estimate of the highest hand among the large and confident ones."""
        if not hands:
            return None
        min_score = min(max(hand.score for hand in hands), self._config.confident_hand_score)
        hands = [hand for hand in hands if hand.score >= min_score]
        largest_px = max(compute_hand_size(hand.points) for hand in hands)
        min_size_px = self._config.min_photo_hand_size * largest_px
        hands = [hand for hand in hands if compute_hand_size(hand.points) >= min_size_px]
        highest = min(hands, key=lambda hand: hand.points[PALM, 1].mean())
        estimates = [hand for hand in hands if is_same_hand(hand, highest)]
        return max(estimates, key=lambda hand: hand.score)

    def _is_plausible_body(self, body: Body, hand: Hand) -> bool:
        """The pose detector often takes a close-up of a hand for a small person."""
        return (
            is_within_reach(hand, body, config=self._config)
            and compute_hand_size(hand.points) <= self._config.max_hand_size * body.unit_px
        )
