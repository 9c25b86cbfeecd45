"""Training of the LSE paper's ten networks, from random weights as in the paper."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import keras
import numpy as np
from keras import ops

from sign_perception.core.formats import write_description
from sign_perception.model_store.alphabet import Alphabet, Letter
from sign_perception.model_store.directories import (
    ALPHABET_FILE,
    DRAWINGS_NETWORK_FILE,
    LETTERS_ORDER_FILE,
)
from sign_perception.papers.drawing_scorer import DrawingLetterScorer
from sign_perception.papers.letter_drawings import DRAWINGS_DESCRIPTION_FILE, DrawingsDescription
from sign_perception.training.calibrate import find_lowest_threshold
from sign_perception.training.litert import write_verified_litert
from sign_perception.training.optimise import (
    TrainingRun,
    make_classifier_validator,
    train_classifier,
)
from sign_perception.training.papers.letter_batches import LetterBatchSampler, LetterExample
from sign_perception.training.papers.networks import build_lse_network
from sign_perception.training.papers.tables import (
    LABEL_SMOOTHING,
    LEARNING_RATE,
    WEIGHT_DECAY,
    is_recurrent,
)
from sign_perception.training.plan import TrainingPlan
from sign_perception.training.progress import describe_schedule, write_learning_curve

MAX_VAL_TAKES = 300
MIN_THRESHOLD = 0.5
TARGET_PRECISION = 0.95


def train_lse_network(
    name: str,
    sampler: LetterBatchSampler,
    val: Sequence[LetterExample],
    shipped_alphabet: Alphabet | None,
    step_count: int,
    plan: TrainingPlan,
    output_directory: Path,
) -> str:
    """Train the network `name`, write it to `output_directory`, and return a line for the card."""
    keras.utils.set_random_seed(plan.seed)
    labels, val = sampler.labels, val[:: len(val) // MAX_VAL_TAKES + 1]
    network = build_lse_network(name, len(labels))
    starts = range(0, len(val), sampler.batch_size)
    batches = [sampler.render_batch(val[start : start + sampler.batch_size]) for start in starts]
    checkpoint = plan.work_directory / f"{name}.npz"
    run = TrainingRun(step_count, plan.seed, checkpoint, mixed_precision=True)
    validate = make_classifier_validator(network, batches)
    curve = train_classifier(
        network, sampler, run, LEARNING_RATE, WEIGHT_DECAY, LABEL_SMOOTHING, validate
    )
    test_input = sampler(np.random.default_rng(0))[0][:1]
    if is_recurrent(name):
        weights = network.get_weights()
        network = build_lse_network(name, len(labels), sampler.export_length)
        network.set_weights(weights)
        test_input = test_input[:, :1].repeat(sampler.export_length, axis=1)

    output_directory.mkdir(parents=True, exist_ok=True)
    write_verified_litert(
        keras.Model({"drawings": network.input}, {"scores": ops.log_softmax(network.output)}),
        output_directory / DRAWINGS_NETWORK_FILE,
        {"drawings": test_input},
    )
    description = DrawingsDescription(sampler.trails)
    write_description(output_directory / DRAWINGS_DESCRIPTION_FILE, **asdict(description))
    write_learning_curve(curve, output_directory, "letters")
    alphabet = _build_alphabet(labels, plan.language, shipped_alphabet)
    threshold = _write_calibrated_alphabet(alphabet, val, output_directory)
    return (
        f"{len(labels)} letters by {name}, which has {network.count_params():,} parameters, "
        f"trained {describe_schedule(step_count, curve)}, with a threshold of {threshold}"
    )


def _build_alphabet(labels: list[str], language: str, shipped: Alphabet | None) -> Alphabet:
    """Return an alphabet with one shape for each label, and the motions and twins of `shipped`."""
    letters = {}
    for label in labels:
        letter = shipped.letters.get(label, Letter(label)) if shipped else Letter(label)
        twin = letter.twin if letter.twin in labels else ""
        letters[label] = replace(letter, shape=label, twin=twin)
    motions = shipped.motions if shipped else {}
    return Alphabet(language, MIN_THRESHOLD, letters, {label: [] for label in labels}, motions)


def _write_calibrated_alphabet(
    alphabet: Alphabet, val: Sequence[LetterExample], directory: Path
) -> float:
    """Describe the network in `directory`, and return the threshold that is calibrated on `val`."""
    labels = [*alphabet.letters]
    write_description(directory / ALPHABET_FILE, **asdict(alphabet))
    write_description(directory / LETTERS_ORDER_FILE, letters=labels, shapes=labels)
    scorer, predictions = DrawingLetterScorer(directory), []
    for label, _, frames in val:
        probabilities = scorer.classify_frames(frames)
        predictions.append((labels[probabilities.argmax()] == label, float(probabilities.max())))
    threshold = find_lowest_threshold(predictions, TARGET_PRECISION, MIN_THRESHOLD)
    write_description(directory / ALPHABET_FILE, **asdict(replace(alphabet, threshold=threshold)))
    return threshold
