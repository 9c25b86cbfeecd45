"""Training and fine-tuning of one word network."""

from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from sign_perception.training.optimise import (
    TrainingRun,
    compile_classifier,
    make_cosine_schedule,
    run_steps,
    train_classifier,
)
from sign_perception.training.weights import load_backbone_weights
from sign_perception.training.words.batches import WordBatchSampler
from sign_perception.training.words.network import CLASSIFIER_NAME, build_word_network

LABEL_SMOOTHING = 0.1
IMPRINTED_ROWS_PER_SIGN = 16


def fit_word_network(sampler: WordBatchSampler, run: TrainingRun) -> keras.Model:
    """Return a network that is trained from scratch, with the recipe of `sampler`."""
    recipe = sampler.recipe
    keras.utils.set_random_seed(run.seed)
    network = build_word_network(sampler.sign_count, recipe)
    optimizer = keras.optimizers.Muon(
        make_cosine_schedule(run.steps, recipe.learning_rate),
        weight_decay=recipe.weight_decay,
        adam_weight_decay=recipe.weight_decay,
        exclude_layers=[CLASSIFIER_NAME],
    )
    classifier = keras.Model(network.input, network.output["scores"])
    compile_classifier(classifier, optimizer, LABEL_SMOOTHING)
    run_steps(classifier, sampler, replace(run, mixed_precision=True))
    return network


def fine_tune_word_network(
    sampler: WordBatchSampler, run: TrainingRun, initial_weights: Path
) -> keras.Model:
    """Return a network for the signs of `sampler` that starts from `initial_weights`."""
    recipe = sampler.recipe
    keras.utils.set_random_seed(run.seed)
    network = build_word_network(sampler.sign_count, recipe)
    load_backbone_weights(network, initial_weights, head_arrays=1)
    _imprint_prototypes(network, sampler, np.random.default_rng(run.seed))
    classifier = keras.Model(network.input, network.output["scores"])
    train_classifier(
        classifier, sampler, run, recipe.learning_rate, recipe.weight_decay, LABEL_SMOOTHING
    )
    return network


def _imprint_prototypes(
    network: keras.Model, sampler: WordBatchSampler, rng: np.random.Generator
) -> None:
    """Point each prototype at its examples, so that the first steps do not damage the embedding."""
    prototypes = network.get_layer(CLASSIFIER_NAME).prototypes
    sums = 1e-3 * prototypes.numpy()
    for _ in range(4 + IMPRINTED_ROWS_PER_SIGN * sampler.sign_count // sampler.recipe.batch_size):
        inputs, targets = sampler(rng)
        embeddings = network.predict_on_batch(inputs)["embedding"]
        sums[:, : targets.shape[1]] += embeddings.T @ targets
    prototypes.assign(0.3 * sums / np.linalg.norm(sums, axis=0))
