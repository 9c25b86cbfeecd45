"""Letters and digits in one stream, for expected entries such as "B12"."""

from collections import deque
from dataclasses import replace

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.recognition.letters.letter_scores import LetterScorer, LetterScores

DIGIT_SHAPE_PREFIX = "(digit)"
DIGIT_WEIGHT = 0.7
"""Of a shape that both scorers know, the letter is shown live. The word search may use either."""


class AlphanumericScorer:
    """A `LetterScorer` that runs two scorers. A shape that both know, as v and 2, is split."""

    def __init__(self, letters: LetterScorer, digits: LetterScorer) -> None:
        self._scorers = letters, digits
        self.lookahead_steps = max(letters.lookahead_steps, digits.lookahead_steps)
        own, other = letters.alphabet, digits.alphabet
        self._digit_indices = [i for i, name in enumerate(other.letters) if name not in own.letters]
        digit_letters = {
            name: replace(letter, shape=DIGIT_SHAPE_PREFIX + letter.shape)
            for name, letter in other.letters.items()
            if name not in own.letters
        }
        self.alphabet = replace(
            own,
            threshold=own.threshold * 0.8,
            letters=own.letters | digit_letters,
            shapes=own.shapes | {DIGIT_SHAPE_PREFIX + name: [] for name in other.shapes},
            motions=other.motions | own.motions,
        )
        self._histories = [
            deque[LetterScores](maxlen=1 + self.lookahead_steps - scorer.lookahead_steps)
            for scorer in self._scorers
        ]

    def reset_stream(self) -> None:
        for scorer, history in zip(self._scorers, self._histories, strict=True):
            scorer.reset_stream()
            history.clear()

    def add_observation(self, observation: Observation | None) -> None:
        for scorer in self._scorers:
            scorer.add_observation(observation)

    def score_shape(self, hand: FloatArray) -> FloatArray:
        return _merge_shapes(*(scorer.score_shape(hand) for scorer in self._scorers))

    def score_step(self, hand: FloatArray) -> LetterScores:
        for scorer, history in zip(self._scorers, self._histories, strict=True):
            history.append(scorer.score_step(hand))
        letters, digits = (history[0] for history in self._histories)
        gaps = (
            (letters.transition + digits.transition) / 2,
            (letters.repetition + digits.repetition) / 2,
            min(letters.idle, digits.idle),
        )
        states = np.concatenate(
            [letters.letters, DIGIT_WEIGHT * digits.letters[self._digit_indices], gaps]
        )
        shapes = _merge_shapes(letters.shapes, digits.shapes)
        return LetterScores.from_states(states / states.sum(), shapes)


def _merge_shapes(first: FloatArray, second: FloatArray) -> FloatArray:
    shapes = np.concatenate([first[:-1], second[:-1], [min(first[-1], second[-1])]])
    return np.asarray(shapes / (shapes.sum() or 1))
