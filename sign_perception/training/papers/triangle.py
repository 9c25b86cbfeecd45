"""Training and export of the triangle paper's word models."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import keras
import numpy as np
from keras import ops

from sign_perception.core.arrays import FloatArray
from sign_perception.core.formats import write_description
from sign_perception.core.labels import NO_SIGN
from sign_perception.model_store.directories import CHANNELS_FILE, WORDS_NETWORK_FILE
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.papers.channel_model import ChannelsDescription, get_cnn_path
from sign_perception.papers.channels import CHANNEL_SHAPES
from sign_perception.training.litert import write_verified_litert
from sign_perception.training.optimise import TrainingRun
from sign_perception.training.papers.feature_cache import FeatureCache, Sample
from sign_perception.training.papers.imagenet import build_backbone
from sign_perception.training.papers.networks import build_recurrent_network
from sign_perception.training.papers.recipe import Recipe
from sign_perception.training.papers.schedule import TrainingSet, fine_tune_channel, run_warm_up
from sign_perception.training.papers.tables import BACKBONES, WARM_UP, Design
from sign_perception.training.plan import TrainingPlan
from sign_perception.training.progress import LearningCurve, write_learning_curve
from sign_perception.training.words.build import describe_words
from sign_perception.training.words.export import ABSENT_LOGIT
from sign_perception.training.words.user_words import MIN_THRESHOLD


def train_channel_model(
    samples: Sequence[Sample], recipe: Recipe, plan: TrainingPlan, output_directory: Path
) -> str:
    """Train a model, write it to `output_directory`, and return a line for the model card."""
    design, training_set = recipe.design, TrainingSet(samples, recipe.batch)
    channels = [*design.stacks]
    fine_tuned = prepare_cnns(training_set, recipe, plan, output_directory)
    cache = build_feature_cache(samples, recipe, output_directory)
    if len(channels) == 1 and fine_tuned:
        ((recurrent, curve),) = fine_tuned.values()
    else:
        recurrent, curve = fit_recurrent_network(training_set, cache, recipe, plan, "recurrent")
    write_learning_curve(curve, output_directory, "words")

    words = [label for label in training_set.labels if label != NO_SIGN]
    val = [sample for sample in samples if sample.take.split == "val"] or training_set.samples
    network_path = output_directory / WORDS_NETWORK_FILE
    test_inputs = cache.load_inputs(val[:1], channels)
    _export_recurrent(recurrent, design, len(words), network_path, test_inputs)
    runner = NetworkRunner(network_path, "word")
    batches = (cache.load_inputs([sample], channels) for sample in val)
    scores = np.array([runner(**{name: batch[name][0] for name in channels}) for batch in batches])
    write_description(
        output_directory / CHANNELS_FILE,
        **asdict(ChannelsDescription(channels, recipe.preprocessing)),
    )
    true_labels = [{sample.take.label} - {NO_SIGN} for sample in val]
    description = describe_words(
        plan.language, words, words, [], true_labels, scores, MIN_THRESHOLD
    )
    description.write_directory(output_directory)
    return (
        f"{len(words)} words from {' + '.join(channels)}, with {design.fusion} fusion and "
        f"{recipe.preprocessing} preprocessing, {recipe.fine_tune:g} of the unfreezing schedule "
        f"and a warm-up of {_count_warm_up_steps(training_set, recipe, plan)} steps, "
        f"with a threshold of {description.calibration.threshold}"
    )


def fit_recurrent_network(
    training_set: TrainingSet, cache: FeatureCache, recipe: Recipe, plan: TrainingPlan, name: str
) -> tuple[keras.Model, LearningCurve]:
    """Run the warm-up of `recipe.design`, with a checkpoint called `name`."""
    keras.utils.set_random_seed(plan.seed)
    recurrent = build_recurrent_network(recipe.design, len(training_set.labels))
    step_count = _count_warm_up_steps(training_set, recipe, plan)
    run = TrainingRun(step_count, plan.seed, plan.work_directory / f"{name}.npz")
    return recurrent, run_warm_up(recurrent, training_set, cache, run)


def build_feature_cache(samples: Sequence[Sample], recipe: Recipe, directory: Path) -> FeatureCache:
    """Return a cache that holds the features of `samples` by the CNNs in `directory`."""
    cnn_paths = {
        name: get_cnn_path(directory, name) for name in recipe.design.stacks if name in BACKBONES
    }
    cache = FeatureCache(cnn_paths, recipe.copies)
    cache.compute_missing_features(samples)
    return cache


def prepare_cnns(
    training_set: TrainingSet, recipe: Recipe, plan: TrainingPlan, output_directory: Path
) -> dict[str, tuple[keras.Model, LearningCurve]]:
    """Export each channel's CNN. Return each fine-tuned channel's recurrent network and curve."""
    output_directory.mkdir(parents=True, exist_ok=True)
    fine_tuned = {}
    for channel in filter(BACKBONES.__contains__, recipe.design.stacks):
        path = get_cnn_path(output_directory, channel)
        if recipe.cnns_from and (source := get_cnn_path(recipe.cnns_from, channel)).exists():
            shutil.copyfile(source, path)
            continue
        keras.utils.set_random_seed(plan.seed)
        application, weights = BACKBONES[channel].application, recipe.weights[channel]
        cnn = build_backbone(application, CHANNEL_SHAPES[channel], weights, channel)
        _export_cnn(cnn, path)
        if recipe.fine_tune:
            single = replace(recipe, design=Design({channel: recipe.design.stacks[channel]}))
            samples = training_set.samples + training_set.val
            cache = build_feature_cache(samples, single, output_directory)
            recurrent, curve = fit_recurrent_network(training_set, cache, single, plan, channel)
            first_step = _count_warm_up_steps(training_set, recipe, plan)
            run = TrainingRun(first_step, plan.seed, plan.work_directory / f"{channel}.npz")
            curve += fine_tune_channel(channel, cnn, recurrent, training_set, recipe.fine_tune, run)
            _export_cnn(cnn, path)
            fine_tuned[channel] = recurrent, curve
    return fine_tuned


def _export_recurrent(
    recurrent: keras.Model,
    design: Design,
    word_count: int,
    path: Path,
    test_inputs: dict[str, FloatArray],
) -> None:
    """Export `recurrent`, adding a constant "no sign" logit if it was trained without one."""
    class_count = recurrent.output_shape[-1]
    unrolled = build_recurrent_network(design, class_count, unroll=True)
    unrolled.set_weights(recurrent.get_weights())
    padding = [(0, 0), (0, word_count + 1 - class_count)]
    scores = ops.pad(unrolled.output, padding, constant_values=ABSENT_LOGIT)
    write_verified_litert(keras.Model(unrolled.input, {"scores": scores}), path, test_inputs)


def _export_cnn(cnn: keras.Model, path: Path) -> None:
    gradient = np.linspace(0, 255, cnn.input_shape[1], dtype=np.float32)[:, None, None]
    test_inputs = {"picture": np.broadcast_to(gradient, (1, *cnn.input_shape[1:]))}
    network = keras.Model({"picture": cnn.input}, {"features": cnn.output})
    write_verified_litert(network, path, test_inputs)


def _count_warm_up_steps(training_set: TrainingSet, recipe: Recipe, plan: TrainingPlan) -> int:
    take_count = len(training_set.samples)
    return plan.steps or WARM_UP.count_steps(take_count, training_set.batch_size, recipe.epochs)
