"""Forced alignment of real spelled clips, which gives model-labelled letter boundaries."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.datasets.importers.hand_shapes import HandShapeSample
from sign_perception.datasets.importers.spelled_clips import SpelledClip
from sign_perception.features.hand_geometry import compute_palm_length, normalize_hands
from sign_perception.features.letter_inputs import resample_hands
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.recognition.letters.letter_scores import IDLE, REPETITION, TRANSITION
from sign_perception.training.letters.movements import RATE_HZ
from sign_perception.training.letters.sequence import LabelledSequence

MIN_LETTER_FRAMES = 4
MIN_GAP_FRAMES = 3
MAX_MARGIN_FRAMES = 4
SPEED_LAG_FRAMES = 3
TRANSITION_SPEED = 2.0
"""The mean point speed, in palm lengths per second, that separates a hold from a transition."""
MIN_LETTER_PROBABILITY = 0.02
GAP_PROBABILITY = 0.25
MAX_LOW_PALMS = 1.5
"""A hand that is further below its median height is rising or falling."""
SAMPLE_READINGS = 6


def align_clip(
    clip: SpelledClip, alphabet: Alphabet, score_shapes: Callable[[FloatArray], FloatArray]
) -> LabelledSequence:
    """Label each frame of `clip` at `RATE_HZ`, by a Viterbi search over its known letters.

    `score_shapes` maps normalised hands (T, 21, 2) to probabilities (T, shapes + 1).
    """
    visible = np.isfinite(clip.hands[:, 0, 0])
    first_s, last_s = clip.stamps_s[visible][[0, -1]].tolist()
    stamps_s = np.arange(first_s, last_s, 1 / RATE_HZ)
    hands = resample_hands(clip.stamps_s[visible], clip.hands[visible], stamps_s)
    hands = np.asarray(hands / np.nanmedian(compute_palm_length(hands)), np.float32)
    missing = np.isnan(hands[:, 0, 0])
    probabilities = score_shapes(np.nan_to_num(normalize_hands(hands))) * ~missing[:, None]
    padded = np.pad(hands, [(SPEED_LAG_FRAMES,) * 2, (0, 0), (0, 0)], "edge")
    travel = np.linalg.norm(padded[2 * SPEED_LAG_FRAMES :] - padded[: len(hands)], axis=-1)
    speeds = np.nan_to_num(travel.mean(axis=1) * RATE_HZ / (2 * SPEED_LAG_FRAMES), nan=9)
    stillness = 1 / (1 + (speeds / TRANSITION_SPEED) ** 2)
    heights = hands[..., 1].mean(axis=1)
    is_raised = heights < np.nanmedian(heights) + MAX_LOW_PALMS

    letters, shapes = alphabet.split_letters(clip.label), list(alphabet.shapes)
    gap_scores = GAP_PROBABILITY * (1.05 - stillness)
    states, scores = [TRANSITION], [gap_scores]
    for name, following in pairwise([*letters, ""]):
        letter = alphabet.letters[name]
        columns = [index for index, shape in enumerate(shapes) if shape in (name, letter.shape)]
        letter_scores = probabilities[:, columns].sum(axis=1) * is_raised + MIN_LETTER_PROBABILITY
        if letter.motions:
            letter_scores = np.maximum(letter_scores, 0.9 * GAP_PROBABILITY * is_raised)
        else:
            letter_scores *= stillness**0.5
        gap = [REPETITION if following == name else TRANSITION]
        gap *= 4 * MIN_GAP_FRAMES if following == name else MIN_GAP_FRAMES if following else 1
        states += [name] * MIN_LETTER_FRAMES + gap
        scores += [letter_scores] * MIN_LETTER_FRAMES + [gap_scores] * len(gap)
    labels = np.array(states, object)[_find_best_path(np.log(np.stack(scores, axis=1)))]
    for run in _split_runs(labels):  # The search gives most of each transition to its letters.
        if labels[run[0]] in alphabet.static_letters and len(run) < len(labels):
            margin = min(len(run) // 5, MAX_MARGIN_FRAMES)
            labels[run[:margin]] = labels[max(run[0] - 1, 0)]
            labels[run[len(run) - margin :]] = labels[min(run[-1] + 1, len(labels) - 1)]
    labels[missing] = IDLE
    return LabelledSequence(hands, labels)


def extract_shape_samples(
    sequence: LabelledSequence, alphabet: Alphabet, source: str
) -> list[HandShapeSample]:
    """Return one sample from the middle of each static letter of `sequence`."""
    samples = []
    for run in _split_runs(sequence.labels):
        if (name := sequence.labels[run[0]]) in alphabet.static_letters:
            indices = run[(np.linspace(0.2, 0.8, SAMPLE_READINGS) * len(run)).astype(int)]
            sample_name = alphabet.shapes[alphabet.letters[name].shape][0]
            readings = normalize_hands(sequence.hands[indices])
            samples.append(HandShapeSample(sample_name, source, "train", readings))
    return samples


def _split_runs(labels: NDArray[np.object_]) -> list[IntArray]:
    """Return the frame indices of each run of equal `labels`."""
    return np.split(np.arange(len(labels)), np.flatnonzero(labels[1:] != labels[:-1]) + 1)


def _find_best_path(log_scores: FloatArray) -> IntArray:
    """Return the best left-to-right path (T,) through `log_scores` (T, states).

    The first and the last state may be skipped.
    """
    frame_count, state_count = log_scores.shape
    totals = np.where(np.arange(state_count) < 2, log_scores[0], -np.inf)
    advanced = np.zeros(log_scores.shape, bool)
    for frame in range(1, frame_count):
        previous = np.append(-np.inf, totals[:-1])
        advanced[frame] = previous > totals
        totals = np.maximum(totals, previous) + log_scores[frame]
    path = np.full(frame_count, state_count - 2 + totals[-2:].argmax())
    for frame in range(frame_count - 1, 0, -1):
        path[frame - 1] = path[frame] - advanced[frame, path[frame]]
    return path
