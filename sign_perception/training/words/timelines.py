"""Temporal augmentation: each row of a batch is sampled from a timeline composed of examples.

A timeline has three spans of frames, joined by two straight transitions. That one form expresses a
cropped sign, a repeated sign, a sign inside a sentence, and several movements that are no sign.
All of them are model-labelled.

Keypoints are complex numbers x + iy here and in `augment`, which makes a linear map one product.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sign_perception.core.arrays import BoolArray, FloatArray, IntArray
from sign_perception.core.topology import RIGHT
from sign_perception.features.posture import compute_palm_centres
from sign_perception.features.segment import Segment, find_core_frames
from sign_perception.features.word_inputs import DENSE_FRAME_COUNT, FRAME_COUNT

ComplexArray: TypeAlias = NDArray[np.complexfloating[Any, Any]]

LAST_FRAME = DENSE_FRAME_COUNT - 1
MIN_STROKE_LENGTH = 0.5
"""If the palm travels less than this inside a sign, raising the hand is a large part of it."""
MIN_RISE_FRAMES = 4


class Kind(IntEnum):
    """The composition of a row. The kinds from `ACROSS_TWO` on are not signs."""

    CROPPED = 0
    CORE = 1
    REPEATED = 2
    IN_SENTENCE = 3
    ACROSS_TWO = 4
    HELD = 5
    RAISING = 6
    LOWERING = 7


KIND_PROBABILITIES = (0.45, 0.15, 0.11, 0.17, 0.06, 0.02, 0.02, 0.02)


class TimelineSampler:
    """Samples limbs from timelines over `segments`."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        frames, cores, stroke_lengths = [], [], []
        for segment in segments:
            limbs = segment.sample_limbs(DENSE_FRAME_COUNT)
            core = find_core_frames(limbs)
            path = compute_palm_centres(limbs[core, RIGHT])
            frames.append(np.ascontiguousarray(limbs).view(np.complex64)[..., 0])
            cores.append((core.start, core.stop - 1))
            stroke_lengths.append(np.linalg.norm(np.diff(path, axis=0), axis=-1).sum())
        self._frames, self._cores = np.concatenate(frames), np.array(cores, float)
        has_stroke = np.array(stroke_lengths) > MIN_STROKE_LENGTH
        self._has_rise = has_stroke & (self._cores[:, 0] >= MIN_RISE_FRAMES)
        self._has_fall = has_stroke & (self._cores[:, 1] <= LAST_FRAME - MIN_RISE_FRAMES)

    def draw_kinds(self, indices: IntArray, can_cross: BoolArray, rng: Generator) -> IntArray:
        """Return a `Kind` for each example in `indices`, and `CROPPED` where it does not apply."""
        kinds = rng.choice(len(Kind), len(indices), p=KIND_PROBABILITIES)
        kinds[(kinds == Kind.ACROSS_TWO) & ~can_cross] = Kind.CROPPED
        kinds[(kinds == Kind.RAISING) & ~self._has_rise[indices]] = Kind.CROPPED
        kinds[(kinds == Kind.LOWERING) & ~self._has_fall[indices]] = Kind.CROPPED
        return kinds

    def sample_limbs(self, triples: IntArray, kinds: IntArray, rng: Generator) -> ComplexArray:
        """Return limbs (N, 16, 2, 22) for `triples` (N, 3): the previous, main and next example."""
        examples, knots, durations, window = self._compose_timelines(triples, kinds, rng)
        rows = np.arange(len(kinds))[:, None]
        edges = np.cumsum(np.column_stack([0 * rows, durations + 1e-6]), axis=1)
        progress = window[:, :1] + _draw_time_warps(len(kinds), rng) * np.diff(window)
        times = progress * edges[:, -1:]
        pieces = (times[..., None] > edges[:, None, 1:-1]).sum(axis=-1)
        fractions = (times - edges[rows, pieces]) / np.diff(edges)[rows, pieces]
        first, second = knots[rows, pieces], knots[rows, pieces + 1]

        # A slow camera has only every few frames of a span, and the others are interpolated.
        strides = np.where(rng.random(rows.shape) < 0.3, rng.integers(3, 7, rows.shape), 1)
        positions = first + fractions * (second - first)
        phases = (positions + rng.integers(0, 6, rows.shape)) % strides / strides
        is_span = pieces % 2 == 0
        first = np.where(is_span, positions - phases * strides, first)
        second = np.where(is_span, first + strides, second)
        weights = np.where(is_span, phases, fractions).astype(np.float32)[..., None, None]
        before, after = (
            self._frames[
                examples[rows, knot // 2] * DENSE_FRAME_COUNT
                + np.rint(frames).clip(0, LAST_FRAME).astype(int)
            ]
            for knot, frames in ((pieces, first), (pieces + 1, second))
        )
        # A hand that only one of the two frames has appears or disappears halfway.
        is_early = weights[..., 0] < 0.5
        before_missing, after_missing = np.isnan(before[..., 0]), np.isnan(after[..., 0])
        after[after_missing & is_early] = before[after_missing & is_early]
        before[before_missing & ~is_early] = after[before_missing & ~is_early]
        return np.asarray(before + (after - before) * weights)

    def _compose_timelines(
        self, triples: IntArray, kinds: IntArray, rng: Generator
    ) -> tuple[IntArray, FloatArray, FloatArray, FloatArray]:
        """Return the spans' examples (N, 3) and first and last frames (N, 6), the durations of
        the spans and transitions (N, 5), and the part (N, 2) of the whole that is sampled."""
        count = len(kinds)
        (_, previous_end), (start, end), (next_start, next_end) = self._cores[triples.T].swapaxes(
            1, 2
        )
        # Four uniform variates per row, which each kind uses in its own way.
        a, b, c, d = rng.random((4, count))
        zero, one, last = np.zeros(count), np.ones(count), np.full(count, LAST_FRAME)
        length, pose = end - start, start + a * (end - start)
        # Outer edges of a repeated sign or one in a sentence: with or without rise and fall.
        head, tail = np.where(c < 0.4, 0, start), np.where(d < 0.4, last, end)
        rise, fall = (start - head) / np.maximum(length, 8), (tail - end) / np.maximum(length, 8)
        is_first, is_last = c < 0.25, d < 0.25
        thrice, back = b < 0.35, 0.15 + 0.35 * a

        inner_start, inner_end = start + 0.1 * length, end - 0.1 * length
        kept, taken = 0.4 + 0.6 * a, 0.4 + 0.6 * b
        next_stop = next_start + taken * (next_end - next_start)
        own_start, own_end = start * ~is_first, np.where(is_last, last, end)

        def make_span(first: FloatArray, final: FloatArray) -> tuple[Any, Any]:
            return (first, first, first, final, final, final), (zero, zero, one, zero, zero)

        forms = {
            Kind.CROPPED: make_span(0.3 * a**2 * last, (1 - 0.3 * b**2) * last),
            Kind.CORE: make_span(start + 0.2 * a**2 * length, end - 0.2 * b**2 * length),
            Kind.REPEATED: (
                (head, inner_end, inner_start, inner_end, inner_start, tail),
                (1 + rise, back, thrice, back * thrice, 1 + fall),
            ),
            Kind.IN_SENTENCE: (
                (previous_end, previous_end, own_start, own_end, next_start, next_start),
                (zero, 0.3 * a * ~is_first, one, 0.3 * b * ~is_last, zero),
            ),
            Kind.ACROSS_TWO: (
                (start, start, end - kept * length, end, next_start, next_stop),
                (zero, zero, kept, 0.5 * c, taken),
            ),
            Kind.HELD: make_span(pose, pose),
            Kind.RAISING: make_span(0.3 * a * start, start + 0.1 * b * length),
            Kind.LOWERING: make_span(end - 0.1 * b * length, last),
        }
        rows = np.arange(count)
        knots, durations = (
            np.array([forms[kind][part] for kind in Kind], float)[kinds, :, rows] for part in (0, 1)
        )
        examples = np.where((kinds == Kind.REPEATED)[:, None], triples[:, 1:2], triples)
        # Only the nearer half of the transition from or to a neighbour is part of a sign.
        margins = durations[:, [1, 3]] / 2 / durations.sum(axis=1, keepdims=True)
        margins[kinds != Kind.IN_SENTENCE] = 0
        return examples, knots, durations, abs((0, 1) - margins - (1e-4, 1e-4))


def _draw_time_warps(count: int, rng: Generator) -> FloatArray:
    """Return (count, 16) increasing values from 0 to 1, at an uneven pace."""
    knots = np.cumsum(np.exp(rng.normal(0, 0.35, (count, 5))), axis=1)
    knots = (knots - knots[:, :1]) / (knots[:, -1:] - knots[:, :1])
    weights = np.maximum(1 - abs(np.linspace(0, 4, FRAME_COUNT) - np.arange(5)[:, None]), 0)
    return np.asarray(knots @ weights)
