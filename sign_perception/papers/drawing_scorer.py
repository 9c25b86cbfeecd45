"""The `LetterScorer` of a network of the LSE paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.formats import read_description
from sign_perception.core.observation import Observation
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.features.spelling_hand import get_raised_hands
from sign_perception.model_store.directories import DRAWINGS_NETWORK_FILE
from sign_perception.papers.letter_drawings import (
    DRAWINGS_DESCRIPTION_FILE,
    DrawingsDescription,
    collect_hands,
    render_drawings,
    render_observations,
)
from sign_perception.papers.letter_segmenter import LetterSegmenter
from sign_perception.recognition.letters.letter_scorer import (
    ClassifierRunner,
    read_trained_alphabet,
)
from sign_perception.recognition.letters.letter_scores import LetterScores

MAX_KEPT_SHAPE_DISTANCE = 0.35
"""The mean keypoint distance, in palm lengths, below which a moving hand keeps its shape."""
TWIN_ONSET_PROBABILITY = 0.15
KEPT_SHAPE_TRANSITION_PROBABILITY = 0.1
"""Enough to separate two similar letters, and too little to double one or to release its twin."""
STATIC_REPORT_STEPS = 4
DYNAMIC_REPORT_STEPS = 10
"""With trails, a result is reported for this long even if the hand moves on."""
AVERAGED_DRAWINGS = 2
"""A network that reads one drawing is averaged over this many."""


class _HeldLetter(NamedTuple):
    """The result of the last segment, and its normalised `hand`."""

    name: str
    probabilities: FloatArray
    hand: FloatArray


class DrawingLetterScorer:
    lookahead_steps = 0

    def __init__(self, directory: Path) -> None:
        self.alphabet = read_trained_alphabet(directory)
        self._network = ClassifierRunner(
            directory / DRAWINGS_NETWORK_FILE, len(self.alphabet.letters)
        )
        path = directory / DRAWINGS_DESCRIPTION_FILE
        self._trails = path.exists() and read_description(path, DrawingsDescription).trails
        self._observation: Observation | None = None
        self._shape_cache: tuple[Observation, FloatArray] | None = None
        self.reset_stream()

    def reset_stream(self) -> None:
        self._segmenter = LetterSegmenter(trails=self._trails)
        self._held: _HeldLetter | None = None
        self._report_steps = 0

    def add_observation(self, observation: Observation | None) -> None:
        self._observation = observation if get_raised_hands(observation) else self._observation

    def score_shape(self, hand: FloatArray) -> FloatArray:
        assert self._observation
        # One photo has many readings, and only its first is drawn.
        if self._shape_cache is None or self._shape_cache[0] is not self._observation:
            self._shape_cache = self._observation, self.classify_frames([self._observation])
        return np.append(self._shape_cache[1], 0)

    def score_step(self, hand: FloatArray) -> LetterScores:
        no_letters = np.zeros(len(self.alphabet.letters))
        if np.isnan(hand[0, 0]) or self._observation is None:
            self.reset_stream()
            return LetterScores(no_letters, 0, 0, 1, np.append(no_letters, 0))
        self._report_steps -= 1
        if segment := self._segmenter.add_step(hand, self._observation):
            probabilities = self.classify_frames(segment)
            name = [*self.alphabet.letters][probabilities.argmax()]
            self._held = _HeldLetter(name, probabilities, normalize_hands(hand))
            is_dynamic = self.alphabet.letters[name].motions
            self._report_steps = DYNAMIC_REPORT_STEPS if is_dynamic else STATIC_REPORT_STEPS
        if held := self._held:
            shapes = np.append(held.probabilities, 0)
            if self._segmenter.is_at_rest or (self._trails and self._report_steps > 0):
                return LetterScores(held.probabilities, 0, 0, 0, shapes)
            distance = np.linalg.norm(normalize_hands(hand) - held.hand, axis=-1).mean()
            if self._trails and distance < MAX_KEPT_SHAPE_DISTANCE:
                return self._score_kept_shape(held.name, shapes)
        return LetterScores(no_letters, 1, 0, 0, np.append(no_letters, 1))

    def _score_kept_shape(self, name: str, shapes: FloatArray) -> LetterScores:
        """Score a hand that moves in the shape of the letter `name`, maybe as its dynamic twin."""
        is_twin = np.array([letter.twin == name for letter in self.alphabet.letters.values()])
        letters = TWIN_ONSET_PROBABILITY * is_twin / max(is_twin.sum(), 1)
        idle = 1 - KEPT_SHAPE_TRANSITION_PROBABILITY - letters.sum()
        return LetterScores(letters, KEPT_SHAPE_TRANSITION_PROBABILITY, 0, idle, shapes)

    def classify_frames(self, frames: Sequence[Observation]) -> FloatArray:
        """Return the probability of each letter for the `frames` of one letter."""
        *sequence, _, _, _ = self._network.input_shapes["drawings"]
        if sequence:
            return self._network(drawings=render_drawings(frames, *sequence, trails=self._trails))
        if self._trails:
            drawings = render_observations(frames[-AVERAGED_DRAWINGS:], collect_hands(frames))
        else:
            drawings = render_drawings(frames, min(len(frames), AVERAGED_DRAWINGS), trails=False)
        return np.asarray(
            np.mean([self._network(drawings=drawing) for drawing in drawings], axis=0)
        )
