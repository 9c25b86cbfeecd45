"""The triangle paper's training schedule (section 3.9): a warm-up, then staged unfreezing."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import keras
import numpy as np
from keras import ops

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.labels import NO_SIGN
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.papers.channels import CHANNEL_SHAPES, CROP_CHANNELS, ChannelSequence
from sign_perception.training.optimise import (
    TrainingRun,
    compile_classifier,
    make_classifier_validator,
    run_steps,
    train_classifier,
)
from sign_perception.training.papers.feature_cache import FeatureCache, Sample
from sign_perception.training.papers.image_augmentation import render_images, sample_augmentation
from sign_perception.training.papers.motion_augmentation import draw_frame_indices
from sign_perception.training.papers.networks import Tensor, build_end_to_end_network
from sign_perception.training.papers.tables import (
    BACKBONES,
    FINE_TUNING_RATES,
    LABEL_SMOOTHING,
    LEARNING_RATE,
    WEIGHT_DECAY,
)
from sign_perception.training.progress import LearningCurve

Batch = tuple[Mapping[str, FloatArray | Image], FloatArray]

MOMENTUM = 0.9
CYCLE_EPOCHS = 4
MAX_VAL_TAKES = 300
MAX_SEQUENCES_IN_MEMORY = 1000
"""The crops of one sequence take 1.4 MB."""
FINE_TUNING_THREAD_COUNT = 3


class TriangularSchedule(keras.optimizers.schedules.LearningRateSchedule):
    """A learning rate that rises and falls linearly between `FINE_TUNING_RATES` in each cycle."""

    def __init__(self, cycle_steps: int) -> None:
        self._cycle_steps = max(cycle_steps, 2)

    def __call__(self, step: Tensor) -> Tensor:
        low, high = FINE_TUNING_RATES
        phase = ops.cast(step % self._cycle_steps, "float32") / self._cycle_steps
        return low + (high - low) * (1 - ops.abs(2 * phase - 1))


class TrainingSet:
    """The `train` and `val` splits of `samples`. In the sorted `labels`, `NO_SIGN` is the last."""

    def __init__(self, samples: Sequence[Sample], batch_size: int) -> None:
        self.samples = [sample for sample in samples if sample.take.split == "train"]
        labels = {sample.take.label for sample in self.samples}
        self.labels = sorted(labels, key=lambda label: (label == NO_SIGN, label))
        self.val = [
            sample
            for sample in samples
            if sample.take.split == "val" and sample.take.label in labels
        ]
        self.batch_size = min(batch_size, len(self.samples))
        self.steps_per_epoch = math.ceil(len(self.samples) / self.batch_size)

    def draw_samples(self, rng: np.random.Generator) -> list[Sample]:
        indices = rng.choice(len(self.samples), self.batch_size, replace=False)
        return [self.samples[index] for index in indices]

    def draw_cached_batch(
        self, cache: FeatureCache, channels: Sequence[str], rng: np.random.Generator
    ) -> Batch:
        samples = self.draw_samples(rng)
        return cache.load_inputs(samples, channels, rng), self.encode_labels(samples)

    def list_val_batches(self) -> list[list[Sample]]:
        """Return up to `MAX_VAL_TAKES` of the `val` samples, in batches."""
        val, size = self.val[:: len(self.val) // MAX_VAL_TAKES + 1], self.batch_size
        return [val[start : start + size] for start in range(0, len(val), size)]

    def encode_labels(self, samples: Sequence[Sample]) -> FloatArray:
        """Return the one-hot targets of `samples`."""
        indices = [self.labels.index(sample.take.label) for sample in samples]
        return np.eye(len(self.labels), dtype=np.float32)[indices]


def run_warm_up(
    recurrent: keras.Model, training_set: TrainingSet, cache: FeatureCache, run: TrainingRun
) -> LearningCurve:
    """Train `recurrent` on the cached features of frozen CNNs."""
    channels = [*recurrent.input]
    val_batches = [
        (cache.load_inputs(samples, channels), training_set.encode_labels(samples))
        for samples in training_set.list_val_batches()
    ]
    return train_classifier(
        recurrent,
        lambda rng: training_set.draw_cached_batch(cache, channels, rng),
        run,
        LEARNING_RATE,
        WEIGHT_DECAY,
        LABEL_SMOOTHING,
        make_classifier_validator(recurrent, val_batches),
    )


def fine_tune_channel(
    channel: str,
    cnn: keras.Model,
    recurrent: keras.Model,
    training_set: TrainingSet,
    epoch_fraction: float,
    run: TrainingRun,
) -> LearningCurve:
    """Unfreeze `cnn` in stages, training each for `epoch_fraction` of the paper's epochs.

    The steps of the returned curve continue from `run.steps`, the end of the warm-up.
    """
    by_hash = {sample.content_hash: sample for sample in training_set.samples + training_set.val}

    @lru_cache(MAX_SEQUENCES_IN_MEMORY)
    def load_sequence(content_hash: str) -> ChannelSequence:
        return by_hash[content_hash].load_sequence(with_crops=channel in CROP_CHANNELS)

    def render_batch(samples: Sequence[Sample], rng: np.random.Generator | None) -> Batch:
        images = np.zeros((len(samples), FRAME_COUNT, *CHANNEL_SHAPES[channel]), np.uint8)
        for row, sample in zip(images, samples, strict=True):
            augmentation = sample_augmentation(rng) if rng else None
            frames = render_images(load_sequence(sample.content_hash), channel, augmentation)
            row[: len(frames)] = frames[draw_frame_indices(len(frames), rng)] if rng else frames
        return {channel: images}, training_set.encode_labels(samples)

    def sample_batch(rng: np.random.Generator) -> Batch:
        return render_batch(training_set.draw_samples(rng), rng)

    val_batches = [render_batch(samples, None) for samples in training_set.list_val_batches()]
    curve, first_step = LearningCurve(), run.steps
    for stage, (first_layer, epoch_count) in enumerate(BACKBONES[channel].stages, start=1):
        _unfreeze_layers(cnn, first_layer)
        step_count = math.ceil(epoch_fraction * epoch_count * training_set.steps_per_epoch)
        schedule = TriangularSchedule(min(CYCLE_EPOCHS * training_set.steps_per_epoch, step_count))
        network = build_end_to_end_network({channel: cnn}, recurrent)
        compile_classifier(network, keras.optimizers.SGD(schedule, MOMENTUM), LABEL_SMOOTHING)
        checkpoint = run.checkpoint.with_stem(f"{channel}-stage{stage}")
        stage_run = TrainingRun(
            step_count, run.seed + stage, checkpoint, thread_count=FINE_TUNING_THREAD_COUNT
        )
        validate = make_classifier_validator(network, val_batches)
        rows = run_steps(network, sample_batch, stage_run, validate)
        curve += [row | {"step": first_step + row["step"]} for row in rows]
        first_step += step_count
    return curve


def _unfreeze_layers(cnn: keras.Model, first_layer: str) -> None:
    """Make the layers from `first_layer` on trainable, except for batch normalisation."""
    first_index = cnn.layers.index(cnn.get_layer(first_layer))
    for index, layer in enumerate(cnn.layers):
        is_batch_norm = isinstance(layer, keras.layers.BatchNormalization)
        layer.trainable = index >= first_index and not is_batch_norm
