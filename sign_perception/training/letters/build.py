"""Training and export of the two networks of a letter model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.formats import write_description
from sign_perception.datasets.importers.hand_shapes import HandShapeSample
from sign_perception.datasets.importers.spelled_clips import SpelledClip
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import (
    LETTERS_NETWORK_FILE,
    LETTERS_ORDER_FILE,
    SHAPES_NETWORK_FILE,
    SHAPES_WEIGHTS_FILE,
)
from sign_perception.recognition.letters.letter_scores import list_state_names
from sign_perception.training.letters.alignment import align_clip, extract_shape_samples
from sign_perception.training.letters.compose import Composer
from sign_perception.training.letters.fit_letters import fit_letter_network
from sign_perception.training.letters.fit_shapes import fit_shape_network, make_auxiliary_banks
from sign_perception.training.letters.key_poses import KeyPoseSampler
from sign_perception.training.letters.letter_network import LOOKAHEAD_STEPS, make_streaming_network
from sign_perception.training.letters.non_letters import select_non_letters
from sign_perception.training.letters.sequence import LabelledSequence
from sign_perception.training.letters.shape_bank import ShapeBank
from sign_perception.training.letters.shape_network import average_over_mirror, predict_shapes
from sign_perception.training.letters.streams import generate_stream
from sign_perception.training.letters.viewpoints import DepthEstimator
from sign_perception.training.optimise import TrainingRun
from sign_perception.training.weights import save_weights

WORDS_PER_STEP = 2
ALIGNMENT_STEP_SHARE = 0.25


@dataclass(frozen=True)
class TrainingData:
    samples: Sequence[HandShapeSample]
    takes: dict[str, FloatArray]
    """Hands (T, 21, 2) of the motions, and of real holds, at 10 frames per second."""
    signs: Sequence[FloatArray]
    """Hand tracks (T, 21, 2) that are not spelling."""
    hands_with_depth: FloatArray
    """Tracker output (N, 21, 3), to which the depth estimator is fitted."""
    clips: Sequence[SpelledClip] = ()
    """Real spelling in the alphabet that is trained."""
    auxiliary_samples: Sequence[HandShapeSample] = ()
    """Hand shapes of other alphabets and of signs."""


class LetterModelTrainer:
    """Trains the networks in order. Every stage resumes from its file in `checkpoint_directory`."""

    def __init__(
        self, alphabet: Alphabet, data: TrainingData, checkpoint_directory: Path, seed: int
    ) -> None:
        keras.utils.set_random_seed(seed)
        self._alphabet, self._data, self._seed = alphabet, data, seed
        self._checkpoint_directory = checkpoint_directory
        self._random = np.random.default_rng(seed)
        self._bank = ShapeBank(alphabet.shapes, data.samples)
        self._depth = DepthEstimator(data.hands_with_depth, self._random)
        sign_hands = normalize_hands(np.concatenate(data.signs))
        self._non_letters = select_non_letters(self._bank, sign_hands, self._random)
        self._real_words: list[LabelledSequence] = []

    def fit_shapes(self, steps: int, initial_weights: Path | None = None) -> keras.Model:
        """Return the shape network. A first, smaller run aligns the real clips for it."""
        alphabet, data = self._alphabet, self._data
        if data.clips:
            run = self._make_run("alignment", max(round(steps * ALIGNMENT_STEP_SHARE), 1))
            network = fit_shape_network(self._bank, [], self._non_letters, self._depth, run, None)
            score_shapes = partial(predict_shapes, average_over_mirror(network))
            self._real_words = [align_clip(clip, alphabet, score_shapes) for clip in data.clips]
            aligned_samples = [
                sample
                for clip, word in zip(data.clips, self._real_words, strict=True)
                if len(clip.label) > 1
                for sample in extract_shape_samples(word, alphabet, clip.source)
            ]
            self._bank = ShapeBank(alphabet.shapes, [*data.samples, *aligned_samples])
        return fit_shape_network(
            self._bank,
            make_auxiliary_banks(data.auxiliary_samples),
            self._non_letters,
            self._depth,
            self._make_run("shapes", steps),
            initial_weights,
        )

    def fit_letters(self, shape_network: keras.Model, steps: int) -> keras.Model:
        """Return the letter network that reads the output of `shape_network`."""
        alphabet, data, depth, random = self._alphabet, self._data, self._depth, self._random
        poses = KeyPoseSampler(alphabet, self._bank, self._non_letters, depth, random)
        composer = Composer(alphabet, poses, data.takes, random)
        stream = generate_stream(
            alphabet, composer, self._real_words, data.signs, depth, steps * WORDS_PER_STEP, random
        )
        return fit_letter_network(
            stream,
            len(list_state_names(alphabet)),
            partial(predict_shapes, average_over_mirror(shape_network)),
            self._make_run("letters", steps),
        )

    def _make_run(self, name: str, steps: int) -> TrainingRun:
        return TrainingRun(steps, self._seed, self._checkpoint_directory / f"{name}.npz")


def export_letter_model(
    alphabet: Alphabet, shape_network: keras.Model, letter_network: keras.Model, directory: Path
) -> None:
    """Write both networks, verified against Keras, and the order of their outputs."""
    from sign_perception.training.litert import write_verified_litert  # Only this needs TensorFlow.

    save_weights(shape_network, directory / SHAPES_WEIGHTS_FILE)
    random = np.random.default_rng(0)
    for network, name in (
        (average_over_mirror(shape_network), SHAPES_NETWORK_FILE),
        (make_streaming_network(letter_network), LETTERS_NETWORK_FILE),
    ):
        inputs = {
            key: random.random((1, *tensor.shape[1:]), np.float32)
            for key, tensor in network.input.items()
        }
        write_verified_litert(network, directory / name, inputs)
    write_description(
        directory / LETTERS_ORDER_FILE,
        letters=[*alphabet.letters],
        shapes=[*alphabet.shapes],
        lookahead_steps=LOOKAHEAD_STEPS,
    )
