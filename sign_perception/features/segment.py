"""A segment: one movement that may be a sign, and its resampling for a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import FINGERTIPS, LEFT, RIGHT, SIDES, WRIST
from sign_perception.features.posture import Posture, compute_palm_centres

MOVING_POINTS = [WRIST, *FINGERTIPS]
MAX_UNOBSERVED_FRACTION = 0.7
MIN_JITTER_S = 2.0
MAX_JITTER_RANGE = 0.12
MAX_OVERLAP_DISTANCE = 0.25
CORE_DEPTH = 0.2
"""A hand this far below its median height, in body units, is being raised or lowered."""


class _HandFrames(NamedTuple):
    """The frames of a segment in which one hand is visible: `times_s` (N,), `limbs` (N, 22, 2)."""

    times_s: FloatArray
    limbs: FloatArray


@dataclass(frozen=True)
class Segment:
    """`limbs` (T, 2, 22, 2) as in `Posture`, at `times_s` (T,), which excludes stalls."""

    start_s: float
    end_s: float
    times_s: FloatArray
    limbs: FloatArray
    overlong: bool = False
    """Whether this is part of a movement that is too long to be one sign."""
    is_imputed: bool = False
    """Whether most frames have only hands that were imputed from the arms."""
    stamps_s: FloatArray | None = None
    """The frame stamps (T,), if the segment was cut from a stream."""
    unfinished: bool = False
    """Whether the movement continues in the next segment."""
    follows_hold: bool = False
    """Whether the hands have stayed raised since the previous movement."""
    is_hold: bool = False
    """Whether this is a raised hand in which the gate found no movement."""

    @classmethod
    def from_frames(cls, postures: Sequence[Posture], intervals_s: Sequence[float]) -> Segment:
        """Build a segment from `postures`, each `intervals_s` after the stream's previous frame."""
        limbs = np.array([posture.limbs for posture in postures])
        times_s = np.cumsum(intervals_s) - intervals_s[0]
        unobserved_fraction = np.all([posture.is_unobserved for posture in postures], 1).mean()
        is_imputed = bool(unobserved_fraction > MAX_UNOBSERVED_FRACTION)
        stamps_s = np.array([posture.stamp_s for posture in postures])
        start_s, end_s = stamps_s[[0, -1]].tolist()
        return cls(start_s, end_s, times_s, limbs, is_imputed=is_imputed, stamps_s=stamps_s)

    def slice_time(self, from_s: float, to_s: float) -> Segment:
        """Return the frames from the one nearest `from_s` to the one nearest `to_s`."""
        first, last = (abs(self.times_s - time_s).argmin() for time_s in (from_s, to_s))
        frames = slice(first, last + 1)
        stamps_s = self._get_stamps_s()[frames]
        start_s, end_s = stamps_s[[0, -1]].tolist()
        times_s = self.times_s[frames] - self.times_s[first]
        return Segment(
            start_s, end_s, times_s, self.limbs[frames], False, self.is_imputed, stamps_s
        )

    def to_moving_s(self, stamp_s: float) -> float:
        """Return the time of `stamp_s` on the scale of `times_s`, which excludes stalls."""
        return float(np.interp(stamp_s, self._get_stamps_s(), self.times_s))

    def append_segment(self, later: Segment, max_gap_s: float = math.inf) -> Segment:
        """Return this segment followed by `later`, with its flags and at most `max_gap_s` later."""
        offset_s = self.moving_s + min(later.start_s - self.end_s, max_gap_s)
        return replace(
            later,
            start_s=self.start_s,
            times_s=np.append(self.times_s, later.times_s + offset_s),
            limbs=np.concatenate([self.limbs, later.limbs]),
            stamps_s=np.append(self._get_stamps_s(), later._get_stamps_s()),
        )

    @property
    def moving_s(self) -> float:
        """The duration without stalls."""
        return float(self.times_s[-1])

    @cached_property
    def travel(self) -> FloatArray:
        """The path lengths (2,) of the left and the right hand, in body units."""
        lengths = np.zeros(len(SIDES))
        for side, (_, limbs) in enumerate(self._visible_frames):
            if len(limbs) > 1:
                path = limbs.take(MOVING_POINTS, axis=1)
                steps = path[1:] - path[:-1]
                lengths[side] = np.hypot(steps[..., 0], steps[..., 1]).sum() / len(MOVING_POINTS)
        return lengths

    @cached_property
    def dominant(self) -> int:
        """The side whose hand has the longer path."""
        left, right = self.travel
        return LEFT if left > right or not len(self._visible_frames[RIGHT].limbs) else RIGHT

    @property
    def ambiguity(self) -> float:
        """The probability, at most 0.5, that the other hand is the dominant one."""
        travel = self.travel
        return float(0.5 * (travel.min() / max(travel.max(), 1e-6)) ** 3)

    @property
    def is_jitter_only(self) -> bool:
        """Whether a long segment is a still pose that the tracker reads differently over time.

        The palms stay in place, and either the fingertips do too or the hands overlap. A sign that
        is repeated in place, such as "no" or a wave, moves the fingertips of a free hand.
        """
        if self.moving_s <= MIN_JITTER_S:
            return False
        palms = compute_palm_centres(self.sample_limbs(16))
        positions = np.median(palms.reshape(4, 4, 2, 2), axis=1)
        ranges = np.linalg.norm(np.fmax.reduce(positions) - np.fmin.reduce(positions), axis=-1)
        if np.nan_to_num(ranges).max() >= MAX_JITTER_RANGE:
            return False
        points = self._visible_frames[self.dominant].limbs[:, MOVING_POINTS]
        low, high = np.percentile(points, (10, 90), axis=0)
        overlaps = np.linalg.norm(palms[:, LEFT] - palms[:, RIGHT], axis=-1) < MAX_OVERLAP_DISTANCE
        return bool(overlaps.any() or np.linalg.norm(high - low, axis=-1).max() < MAX_JITTER_RANGE)

    @property
    def is_lowering_only(self) -> bool:
        """Whether most of the dominant hand's path is downward."""
        path = compute_palm_centres(self._visible_frames[self.dominant].limbs)
        length = np.linalg.norm(np.diff(path, axis=0), axis=-1).sum()
        return bool(path[-1, 1] - path[0, 1] > 0.6 * length)

    def sample_limbs(self, count: int) -> FloatArray:
        """Return (count, 2, 22, 2) evenly spaced in time, mirrored if the left hand is dominant.

        A hand is interpolated across frames that lack it, and is NaN before its first frame and
        after its last. Leading and trailing frames without the dominant hand are excluded.
        """
        dominant_times_s = self._visible_frames[self.dominant].times_s
        sample_times_s = np.linspace(dominant_times_s[0], dominant_times_s[-1], count)
        limbs = np.full((count, *self.limbs.shape[1:]), np.nan, np.float32)
        for side, (times_s, rows) in enumerate(self._visible_frames):
            if len(rows):
                indices = np.interp(sample_times_s, times_s, np.arange(len(rows)), -1, -1)
                is_inside = indices >= 0
                limbs[is_inside, side] = interpolate_rows(rows, indices[is_inside])
        return mirror_limbs(limbs) if self.dominant == LEFT else limbs

    def _get_stamps_s(self) -> FloatArray:
        return self.start_s + self.times_s if self.stamps_s is None else self.stamps_s

    @cached_property
    def _visible_frames(self) -> list[_HandFrames]:
        masks = ~np.isnan(self.limbs[:, :, 0, 0].T)
        return [
            _HandFrames(self.times_s[masks[side]], self.limbs[masks[side], side]) for side in SIDES
        ]


def find_core_frames(limbs: FloatArray) -> slice:
    """Return the frames of `limbs` (T, 2, 22, 2) between the raising and lowering of the hands."""
    heights = np.fmin.reduce(compute_palm_centres(limbs)[..., 1], axis=1, initial=np.inf)
    (raised,) = np.nonzero(heights <= np.median(heights) + CORE_DEPTH)
    return slice(raised[0], raised[-1] + 1)


def interpolate_rows(rows: FloatArray, indices: FloatArray) -> FloatArray:
    """Interpolate `rows` (N, ...) linearly at fractional `indices` of any shape."""
    low, high = np.floor(indices).astype(int), np.ceil(indices).astype(int)
    fraction = (indices - low).reshape(indices.shape + (1,) * (rows.ndim - 1)).astype(rows.dtype)
    return np.asarray(rows.take(low, 0) * (1 - fraction) + rows.take(high, 0) * fraction)


def mirror_limbs(limbs: FloatArray) -> FloatArray:
    """Return `limbs` (..., 2, 22, 2) with the sides swapped and x negated."""
    return np.asarray(limbs[..., ::-1, :, :] * np.array([-1, 1], limbs.dtype))
