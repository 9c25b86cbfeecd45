"""The two LiteRT networks of an alphabet: one for the hand shape, and one for the state."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.formats import read_description
from sign_perception.core.observation import Observation
from sign_perception.features.letter_inputs import WINDOW_STEPS, build_letter_inputs
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import (
    LETTERS_NETWORK_FILE,
    LETTERS_ORDER_FILE,
    SHAPES_NETWORK_FILE,
)
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.recognition.letters.letter_scores import LetterScores, list_state_names


@dataclass(frozen=True)
class NetworkDescription:
    """The file `letters.json`, which gives the order of the networks' outputs."""

    letters: list[str]
    shapes: list[str]
    lookahead_steps: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.lookahead_steps < WINDOW_STEPS:
            raise ValueError(f"lookahead_steps must be from 0 to {WINDOW_STEPS - 1}")


class ClassifierRunner(NetworkRunner):
    """A network whose output holds log-probabilities."""

    def __init__(self, path: Path, class_count: int) -> None:
        super().__init__(path, "letter")
        if self.output_size != class_count:
            raise SignPerceptionError(
                f"{path}: it has {self.output_size} outputs, and its alphabet needs {class_count}"
            )

    def __call__(self, **inputs: FloatArray) -> FloatArray:
        """Return the probabilities (class_count,)."""
        return np.asarray(np.exp(super().__call__(**inputs)))


class NetworkLetterScorer:
    """The `LetterScorer` of a trained model directory."""

    def __init__(self, directory: Path) -> None:
        self.alphabet = read_trained_alphabet(directory)
        description = read_description(directory / LETTERS_ORDER_FILE, NetworkDescription)
        self.lookahead_steps = description.lookahead_steps
        shape_count, state_count = len(self.alphabet.shapes), len(list_state_names(self.alphabet))
        self._shapes = ClassifierRunner(directory / SHAPES_NETWORK_FILE, shape_count + 1)
        self._letters = ClassifierRunner(directory / LETTERS_NETWORK_FILE, state_count)
        self.reset_stream()

    def reset_stream(self) -> None:
        self._window = {
            name: np.zeros(shape, np.float32) for name, shape in self._letters.input_shapes.items()
        }
        self._hands = np.full((2, *self._window["hand"].shape[1:]), np.nan)

    def add_observation(self, observation: Observation | None) -> None:
        """Ignore the frame, because the networks read only the hand."""

    def score_shape(self, hand: FloatArray) -> FloatArray:
        return self._shapes(hand=hand)

    def score_step(self, hand: FloatArray) -> LetterScores:
        self._hands[0], self._hands[1] = self._hands[1], hand
        row = {name: values[0] for name, values in build_letter_inputs(self._hands).items()}
        row["shapes"] = self.score_shape(row["hand"]) if row["seen"][0] else row["seen"]
        for name, rows in self._window.items():
            rows[:-1], rows[-1] = rows[1:], row[name]
        shapes = self._window["shapes"][-1 - self.lookahead_steps].copy()
        return LetterScores.from_states(self._letters(**self._window), shapes)


def read_trained_alphabet(directory: Path) -> Alphabet:
    """Return the alphabet in the order of the networks' outputs, which an editor may change."""
    alphabet = Alphabet.read_directory(directory)
    order = read_description(directory / LETTERS_ORDER_FILE, NetworkDescription)
    changed = (
        set(order.letters) ^ alphabet.letters.keys() | set(order.shapes) ^ alphabet.shapes.keys()
    )
    if changed:
        raise SignPerceptionError(
            f'{directory}: "{min(changed)}" was added or removed since training: train it again'
        )
    return replace(
        alphabet,
        letters={name: alphabet.letters[name] for name in order.letters},
        shapes={name: alphabet.shapes[name] for name in order.shapes},
    )
