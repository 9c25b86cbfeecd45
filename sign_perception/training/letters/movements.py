"""Recorded motions, retargeted to other hands. Results are (T, 21, 2) in palm lengths."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import PALM
from sign_perception.datasets.importers.letter_clips import LETTER_CLIP_FRAME_S, slice_letter_take
from sign_perception.features.hand_geometry import MIRROR
from sign_perception.model_store.alphabet import Motion
from sign_perception.training.letters.shape_augment import align_hands, make_rotation_matrices

RATE_HZ = 60
MAX_SHAKE_EXTENT = 0.7
"""A motion that moves the palm less than this, in palm lengths, is a shake, and is enlarged."""
MAX_SWAY = 0.4
SETTLED_SPEED = 0.07
"""The speed below which a take is in its hold, in palm lengths per frame."""


def compute_centre(hands: FloatArray) -> FloatArray:
    """Return the palm centres (..., 1, 2) of `hands` (..., 21, 2)."""
    return np.asarray(hands[..., PALM, :].mean(axis=-2, keepdims=True))


def make_right_handed(hands: FloatArray) -> FloatArray:
    """Mirror `hands` (T, 21, 2) if the first has its thumb and index on the left of the image."""
    first = hands[0, :, 0]
    return hands if first[[2, 3, 5, 6]].mean() > first[[0, 17]].mean() else hands * MIRROR


def stretch_frames(frames: FloatArray, duration_s: float) -> FloatArray:
    """Resample `frames` to `duration_s` at `RATE_HZ`, by cubic interpolation."""
    rows = np.ascontiguousarray(frames.reshape(len(frames), -1), np.float32)
    gain = (rows.shape[1], max(round(duration_s * RATE_HZ), 2))
    return np.asarray(
        cv2.resize(rows, gain, interpolation=cv2.INTER_CUBIC).reshape(-1, *frames.shape[1:])
    )


class Movements:
    def __init__(self, takes: dict[str, FloatArray], random: np.random.Generator) -> None:
        self._takes = takes
        self._random = random
        self._rises, self._sways, self._falls = [], [], []
        for take in takes.values():
            speed = np.linalg.norm(np.diff(compute_centre(take)[:, 0], axis=0), axis=-1)
            settled = np.flatnonzero(speed < SETTLED_SPEED)
            if len(settled) > 8 and np.ptp(settled) < len(settled) + 3 and settled[0] > 1:
                first, last = settled[1], settled[-1]
                if np.ptp(take[first:last], axis=0).max() < MAX_SWAY and last < len(take) - 3:
                    self._rises.append(
                        compute_centre(take[: first + 1]) - compute_centre(take[first])
                    )
                    self._sways.append(take[first : last + 1])
                    self._falls.append(compute_centre(take[last:]) - compute_centre(take[last]))

    def draw_log_uniform(self, low: float, high: float) -> float:
        """Return a value from `low` to `high` whose logarithm is uniformly distributed."""
        return low * math.exp(self._random.random() * math.log(high / low))

    def perform_motion(self, motion: Motion, hand: FloatArray, fluency: float = 0) -> FloatArray:
        """Retarget a take of `motion` to `hand` (21, 2). `fluency` makes it faster and smaller."""
        random = self._random
        take = make_right_handed(
            slice_letter_take(self._takes, motion.takes[random.integers(len(motion.takes))])
        )
        is_shake = np.ptp(compute_centre(take), axis=0).max() < MAX_SHAKE_EXTENT
        frame_s = LETTER_CLIP_FRAME_S * self.draw_log_uniform(0.5, 1.25 if is_shake else 1.6)
        frame_s *= 1 - 0.55 * fluency
        if motion.repeats:
            cycles = np.concatenate([take, take[-2:0:-1]] * 3)
            min_frames = 6 if is_shake else len(take)
            take = cycles[: max(round(self.draw_log_uniform(0.6, 1.8) / frame_s), min_frames)]
        if motion.fingers:
            moved = self._retarget_fingers(
                take, hand, self.draw_log_uniform(1, 1.5) if is_shake else 1
            )
            path_scale = (
                self.draw_log_uniform(0.6, 1.5) if is_shake else self.draw_log_uniform(0.4, 1.3)
            )
        else:
            take = take * MIRROR if random.choice([True, False]) else take
            moved = _apply_take_rotation(take, hand, random.uniform(0, 2 if is_shake else 1))
            path_scale = (
                self.draw_log_uniform(1.3, 5) if is_shake else self.draw_log_uniform(0.45, 1.9)
            )
        path = (
            (compute_centre(take) - compute_centre(take[0]))
            @ make_rotation_matrices(random.normal(0, 0.2))
            * (path_scale * (1 - 0.4 * fluency))
        )
        return stretch_frames(moved + path + compute_centre(hand), len(take) * frame_s)

    def hold_hand(self, hand: FloatArray, duration_s: float) -> FloatArray:
        """Return `hand` held for `duration_s`, with the sway and tracker noise of a real hold."""
        take = self._draw_item(self._sways)
        take = np.concatenate([take, take[-2:0:-1]] * 3)[
            : round(duration_s / LETTER_CLIP_FRAME_S) + 2
        ]
        sway = (take - take[0]) * self._random.uniform(0, 1.3) * min(duration_s / 0.3, 1)
        return stretch_frames(hand + sway, duration_s)

    def draw_rise(self) -> FloatArray:
        """Return a path (T, 1, 2) that rises to the origin."""
        path = self._augment_path(self._draw_item(self._rises))
        return path[: len(path) - _count_frames_at_origin(path[::-1])]

    def draw_fall(self) -> FloatArray:
        """Return a path (T, 1, 2) that falls from the origin."""
        path = self._augment_path(self._draw_item(self._falls))
        return path[_count_frames_at_origin(path) :]

    def interpolate_hands(
        self, start: FloatArray, end: FloatArray, duration_s: float
    ) -> FloatArray:
        """Interpolate from `start` to `end` (21, 2), with its own timing for each finger."""
        time = np.linspace(0, 1, max(round(duration_s * RATE_HZ), 1) + 2, dtype=np.float32)[1:-1]
        exponents = np.exp(self._random.normal(0, 0.4, 6)).repeat([1, 4, 4, 4, 4, 4])
        progress = np.sin(time[:, None] ** exponents * np.pi / 2) ** 2
        first, last = ((hand - compute_centre(hand)) @ [1, 1j] for hand in (start, end))
        # Straight paths shorten the hand on the way, as when it tips toward the camera.
        turn = np.angle(last[0] * first[0].conj()) * self._random.integers(2)
        points = first + (last * np.exp(-1j * turn) - first) * progress
        points *= np.exp(1j * turn * progress[:, :1])
        centres = (
            compute_centre(start)
            + (compute_centre(end) - compute_centre(start)) * progress[:, :1, None]
        )
        return np.asarray(np.stack([points.real, points.imag], axis=-1) + centres, np.float32)

    def _retarget_fingers(self, take: FloatArray, hand: FloatArray, gain: float) -> FloatArray:
        """Return `take` centred on its palm, with part of the proportions and pose of `hand`."""
        centred = take - compute_centre(take)
        other = align_hands(hand - hand[0], take[0] - take[0, 0])
        difference = other - compute_centre(other) - centred[0]
        carried = _apply_take_rotation(take, difference, 1) * self._random.uniform(0, 0.9)
        return np.asarray(centred[0] + (centred - centred[0]) * gain + carried)

    def _augment_path(self, path: FloatArray) -> FloatArray:
        turned = (
            path
            @ make_rotation_matrices(self._random.normal(0, 0.35))
            * self.draw_log_uniform(0.5, 1.5)
        )
        return stretch_frames(
            turned, len(path) * LETTER_CLIP_FRAME_S * self.draw_log_uniform(0.6, 1.8)
        )

    def _draw_item(self, items: Sequence[FloatArray]) -> FloatArray:
        return items[int(self._random.integers(len(items)))]


def _count_frames_at_origin(path: FloatArray) -> int:
    """Return the number of leading frames of `path` that stay at the origin."""
    return int((np.linalg.norm(path[:, 0], axis=-1) > 0.04).argmax())


def _apply_take_rotation(take: FloatArray, hand: FloatArray, gain: float) -> FloatArray:
    """Rotate and scale `hand` about its palm as `take` (T, 21, 2) does, multiplied by `gain`."""
    points = (take - compute_centre(take)) @ [1, 1j]
    factors = (points @ points[0].conj() / (points[0] @ points[0].conj())) ** gain
    turned = factors[:, None] * ((hand - compute_centre(hand)) @ [1, 1j])
    return np.stack([turned.real, turned.imag], axis=-1).astype(np.float32)
