"""Hyperband search over the triangle paper's Tables 3 and 4: each channel, then the fusion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import keras
import keras_tuner
import numpy as np
from keras_tuner import HyperParameters

from sign_perception.core.errors import SignPerceptionError
from sign_perception.training.optimise import compile_classifier
from sign_perception.training.papers.feature_cache import Sample
from sign_perception.training.papers.networks import build_recurrent_network
from sign_perception.training.papers.recipe import Recipe
from sign_perception.training.papers.schedule import Batch, TrainingSet
from sign_perception.training.papers.tables import (
    DROPOUT_RANGE,
    FUSIONS,
    LABEL_SMOOTHING,
    LEARNING_RATE,
    META_SEARCH_RANGE,
    TABLES_3_AND_4,
    WARM_UP,
    WEIGHT_DECAY,
    Design,
    RecurrentStack,
    SearchRange,
)
from sign_perception.training.papers.triangle import build_feature_cache, prepare_cnns
from sign_perception.training.plan import TrainingPlan

UNITS_STEP = 32
DROPOUT_STEP = 0.05


def search_design(
    samples: Sequence[Sample], recipe: Recipe, plan: TrainingPlan
) -> tuple[Design, dict[str, float]]:
    """Return the best design, and the best `val` accuracy of each channel and of the fusion."""
    training_set = TrainingSet(samples, recipe.batch)
    cnn_directory = plan.work_directory / "cnns"
    prepare_cnns(training_set, recipe, plan, cnn_directory)
    cache = build_feature_cache(samples, recipe, cnn_directory)
    val, accuracies = training_set.val, {}

    def run_search(
        name: str, channels: list[str], choose_design: Callable[[HyperParameters], Design]
    ) -> Design:
        def build_network(parameters: HyperParameters) -> keras.Model:
            network = build_recurrent_network(choose_design(parameters), len(training_set.labels))
            optimizer = keras.optimizers.AdamW(LEARNING_RATE, WEIGHT_DECAY)
            compile_classifier(network, optimizer, LABEL_SMOOTHING, ["accuracy"])
            return network

        def generate_batches() -> Iterator[Batch]:
            rng = np.random.default_rng(plan.seed)
            while True:
                yield training_set.draw_cached_batch(cache, channels, rng)

        tuner = keras_tuner.Hyperband(
            build_network,
            "val_accuracy",
            recipe.epochs or WARM_UP.epochs,
            seed=plan.seed,
            directory=str(plan.work_directory),
            project_name=name,
        )
        tuner.search(
            generate_batches(),
            steps_per_epoch=training_set.steps_per_epoch,
            validation_data=(cache.load_inputs(val, channels), training_set.encode_labels(val)),
            shuffle=False,
            verbose=0,
        )
        (trial,) = tuner.oracle.get_best_trials(1)
        if trial.score is None:
            raise SignPerceptionError(f"every trial of {name} failed: see the messages above")
        accuracies[name] = float(trial.score)
        return choose_design(trial.hyperparameters)

    stacks: dict[str, RecurrentStack] = {}
    for channel in recipe.design.stacks:
        stacks |= run_search(channel, [channel], partial(_choose_stack, channel)).stacks
    if len(stacks) == 1:
        return Design(stacks), accuracies
    return run_search("fusion", [*stacks], partial(_choose_fusion, Design(stacks))), accuracies


def _choose_stack(channel: str, parameters: HyperParameters) -> Design:
    stack = RecurrentStack(
        _choose_units(parameters, TABLES_3_AND_4[channel]),
        _choose_dropout(parameters),
        bool(parameters.Boolean("bidirectional")),
        bool(parameters.Boolean("attention")),
        parameters.Choice("cell", ["gru", "lstm"]),
    )
    return Design({channel: stack})


def _choose_fusion(design: Design, parameters: HyperParameters) -> Design:
    design = replace(design, fusion=parameters.Choice("fusion", list(FUSIONS)))
    with parameters.conditional_scope("fusion", ["meta"]):
        if design.fusion == "meta":
            units = _choose_units(parameters, META_SEARCH_RANGE)
            return replace(design, meta_units=units, meta_dropout=_choose_dropout(parameters))
    return design


def _choose_units(parameters: HyperParameters, limits: SearchRange) -> list[int]:
    layer_count = parameters.Int("layers", 1, limits.max_layers)
    return [
        parameters.Int(f"units_{index}", limits.min_units, limits.max_units, UNITS_STEP)
        for index in range(limits.max_layers)
    ][:layer_count]


def _choose_dropout(parameters: HyperParameters) -> float:
    return round(float(parameters.Float("dropout", *DROPOUT_RANGE, DROPOUT_STEP)), 2)
