"""What a letter scorer reports for each step, and the protocol that scorers implement."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.model_store.alphabet import Alphabet

TRANSITION = "(change)"
REPETITION = "(again)"
IDLE = "(idle)"


class LetterScores(NamedTuple):
    """The probabilities of one step. `letters`, `transition`, `repetition` and `idle` sum to 1."""

    letters: FloatArray
    """One value per letter, in the order of the alphabet."""
    transition: float
    """The hand is changing its shape, rising or falling."""
    repetition: float
    """The hand is doubling a letter, by a bounce, a slide or a release."""
    idle: float
    """The hand is missing, forms no letter, or has finished the motion of a dynamic letter."""
    shapes: FloatArray
    """One value per hand shape and a last one for "no letter". All are 0 for a missing hand."""

    @classmethod
    def from_states(cls, states: FloatArray, shapes: FloatArray) -> LetterScores:
        """Return the scores for `states`, which is ordered as by `list_state_names`."""
        transition, repetition, idle = states[-3:].tolist()
        return cls(states[:-3], transition, repetition, idle, shapes)

    def to_states(self) -> FloatArray:
        """Return the inverse of `from_states`."""
        return np.concatenate([self.letters, (self.transition, self.repetition, self.idle)])


class LetterScorer(Protocol):
    """A network, taught templates, or a network of the LSE paper."""

    alphabet: Alphabet
    lookahead_steps: int
    """The result of `score_step` describes the hand that was passed this many calls earlier."""

    def reset_stream(self) -> None:
        """Forget all previous steps."""

    def add_observation(self, observation: Observation | None) -> None:
        """Receive the frame that the following hands come from."""

    def score_shape(self, hand: FloatArray) -> FloatArray:
        """Return `LetterScores.shapes` for one `hand` (21, 2) in palm lengths."""

    def score_step(self, hand: FloatArray) -> LetterScores:
        """Advance by `STEP_S` to `hand` (21, 2), which is in pixels and NaN if missing."""


def list_state_names(alphabet: Alphabet) -> list[str]:
    """Return the names of the letter network's outputs."""
    return [*alphabet.letters, TRANSITION, REPETITION, IDLE]
