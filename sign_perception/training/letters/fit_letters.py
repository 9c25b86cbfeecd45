"""Training of the letter network."""

from collections.abc import Callable, Iterable

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.features.letter_inputs import WINDOW_STEPS, build_letter_inputs
from sign_perception.training.letters.letter_network import (
    LOOKAHEAD_STEPS,
    build_letter_network,
)
from sign_perception.training.letters.shape_augment import draw_mirror_factors
from sign_perception.training.letters.streams import UNLABELLED
from sign_perception.training.optimise import TrainingRun, train_classifier

BATCH_SIZE = 24
SPAN_STEPS = 144
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
LABEL_SMOOTHING = 0.005


def fit_letter_network(
    stream: Iterable[tuple[FloatArray, IntArray]],
    state_count: int,
    score_shapes: Callable[[FloatArray], FloatArray],
    run: TrainingRun,
) -> keras.Model:
    """Return a network of `SPAN_STEPS` inputs, trained on the hands and labels of `stream`."""
    hands, labels = (np.concatenate(parts) for parts in zip(*stream, strict=True))
    inputs, labels = build_letter_inputs(hands), labels[1:]
    inputs["shapes"] = score_shapes(inputs["hand"])
    targets = np.eye(state_count, dtype=np.float32)

    def sample_batch(
        random: np.random.Generator,
    ) -> tuple[dict[str, FloatArray], FloatArray, FloatArray]:
        steps = random.integers(len(labels), size=(BATCH_SIZE, 1)) + np.arange(SPAN_STEPS)
        batch = {name: values.take(steps, axis=0, mode="wrap") for name, values in inputs.items()}
        mirror = draw_mirror_factors(BATCH_SIZE, random)[:, None]
        batch |= {name: batch[name] * mirror for name in ("hand", "move")}
        expected = labels.take(steps[:, WINDOW_STEPS - 1 :] - LOOKAHEAD_STEPS, mode="wrap")
        return batch, targets[expected], (expected != UNLABELLED).astype(np.float32)

    network = build_letter_network(inputs["shapes"].shape[1], state_count, SPAN_STEPS)
    train_classifier(network, sample_batch, run, LEARNING_RATE, WEIGHT_DECAY, LABEL_SMOOTHING)
    return network
