"""Training of the shape network."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.datasets.importers.hand_shapes import HandShapeSample
from sign_perception.training.letters.shape_augment import (
    augment_hands,
    blend_hands,
    draw_mirror_factors,
    transfer_fingers,
)
from sign_perception.training.letters.shape_bank import ShapeBank
from sign_perception.training.letters.shape_network import build_shape_network
from sign_perception.training.letters.viewpoints import DepthEstimator, draw_view_angles
from sign_perception.training.optimise import TrainingRun, train_classifier
from sign_perception.training.weights import load_backbone_weights

BATCH_SIZE = 512
EPOCHS = 4
"""How often each augmented hand is used. Augmenting one costs about as much as training on it."""
LEARNING_RATE = 4e-3
FINE_TUNING_RATE = 5e-4
WEIGHT_DECAY = 0.1
LABEL_SMOOTHING = 0.02
NON_LETTER_SHARE = 0.08
COARTICULATION = 0.06
"""The mean fraction by which each finger is moved toward its pose in another letter."""
AUXILIARY_SHARE = 0.35
MIN_AUXILIARY_SAMPLES = 10
MASKED_LOGIT = -30


def make_auxiliary_banks(samples: Sequence[HandShapeSample]) -> list[ShapeBank]:
    """Return one bank per set of names, such as `lse/` letters or `asl/` digits.

    Each is an auxiliary classification task, through which all sets train the shared layers.
    """
    tasks: dict[tuple[str, bool], dict[str, list[str]]] = defaultdict(dict)
    for name, count in Counter(sample.name for sample in samples if len(sample.readings)).items():
        if count >= MIN_AUXILIARY_SAMPLES:
            tasks[name.split("/")[0], name[-1].isdecimal() and "sign/" not in name][name] = [name]
    return [ShapeBank(shapes, samples) for shapes in tasks.values()]


def fit_shape_network(
    bank: ShapeBank,
    auxiliary_banks: Sequence[ShapeBank],
    non_letters: FloatArray,
    depth: DepthEstimator,
    run: TrainingRun,
    initial_weights: Path | None,
) -> keras.Model:
    """Return a network whose logits score the shapes of `bank`, and then "no letter"."""
    random = np.random.default_rng(run.seed)
    hand_count = run.steps * BATCH_SIZE // EPOCHS
    auxiliary_share = AUXILIARY_SHARE if auxiliary_banks else 0
    groups = _draw_groups(bank, hand_count * (1 - auxiliary_share - NON_LETTER_SHARE), random)
    groups.append(random.choice(non_letters, round(hand_count * NON_LETTER_SHARE)))
    tasks = [0] * len(groups)
    auxiliary_class_count = sum(len(other.shapes) for other in auxiliary_banks)
    for task, other in enumerate(auxiliary_banks, 1):
        share = auxiliary_share * len(other.shapes) / auxiliary_class_count
        groups += _draw_groups(other, hand_count * share, random)
        tasks += [task] * len(other.shapes)
    hands = np.concatenate(
        [
            augment_hands(depth.rotate_hands(group, draw_view_angles(len(group), random)), random)
            for group in groups
        ]
    )
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    same_task = np.equal.outer(tasks, tasks)
    masks = np.where(same_task, 0, MASKED_LOGIT).astype(np.float32)
    targets = np.eye(len(groups)) * (1 - LABEL_SMOOTHING)
    targets += LABEL_SMOOTHING * same_task / same_task.sum(axis=1, keepdims=True)

    def sample_batch(random: np.random.Generator) -> tuple[list[FloatArray], FloatArray]:
        indices = random.integers(len(hands), size=BATCH_SIZE)
        inputs = [hands[indices] * draw_mirror_factors(BATCH_SIZE, random), masks[classes[indices]]]
        return inputs, targets[classes[indices]].astype(np.float32)

    network = build_shape_network(len(bank.shapes) + 1)
    if initial_weights:
        load_backbone_weights(network, initial_weights, head_arrays=2)
    logits, mask = network.output, keras.Input((len(groups),))
    if auxiliary_banks:
        auxiliary_logits = keras.layers.Dense(auxiliary_class_count)(network.layers[-1].input)
        logits = keras.ops.concatenate([logits, auxiliary_logits], axis=-1)
    rate = FINE_TUNING_RATE if initial_weights else LEARNING_RATE
    multitask = keras.Model([network.input, mask], logits + mask)
    train_classifier(multitask, sample_batch, run, rate, WEIGHT_DECAY, 0)
    return network


def _draw_groups(
    bank: ShapeBank, hand_count: float, random: np.random.Generator
) -> list[FloatArray]:
    """Return about `hand_count` blended and coarticulated hands, in one array per shape."""
    count = max(round(hand_count / len(bank.shapes)), 1)
    neighbours = bank.draw_all_shapes(200, random)
    groups = []
    for shape in bank.shapes:
        hands, others = np.split(bank.draw_hands(shape, 2 * count, random), 2)
        fractions = np.minimum(random.exponential(COARTICULATION, (count, 5)), 0.35)
        hands = blend_hands(hands, others, random)
        groups.append(transfer_fingers(hands, random.choice(neighbours, count), fractions))
    return groups
