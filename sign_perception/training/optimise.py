"""The optimiser, the loss and the resumable loop with which every network is trained."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
from tqdm import tqdm

from sign_perception.core.arrays import FloatArray
from sign_perception.training.acceleration import (
    BatchSampler,
    prefetch_batches,
    use_mixed_precision,
)
from sign_perception.training.progress import LearningCurve, TrainingProgress

Validator = Callable[[], dict[str, float]]
"""Returns the metrics of the current weights. The highest `score` selects the final weights."""

CHECKPOINT_INTERVAL = 100
"""The minimum number of steps between the checkpoints of a run without validation."""
VALIDATION_COUNT = 20
TIMED_STEP_COUNT = 12


@dataclass(frozen=True)
class TrainingRun:
    """The training of one network. An interrupted run resumes from its `checkpoint` file."""

    steps: int
    seed: int
    checkpoint: Path
    mixed_precision: bool = False
    """Whether the run is inside `use_mixed_precision`."""
    thread_count: int = 1
    """The number of threads that draw batches. Above 1, the sampler must be thread-safe."""


def train_classifier(
    network: keras.Model,
    sample_batch: BatchSampler,
    run: TrainingRun,
    learning_rate: float,
    weight_decay: float,
    label_smoothing: float,
    validate: Validator | None = None,
) -> LearningCurve:
    """Train `network`, which gives logits, with AdamW on a cosine schedule."""
    schedule = make_cosine_schedule(run.steps, learning_rate)
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=weight_decay)
    compile_classifier(network, optimizer, label_smoothing)
    return run_steps(network, sample_batch, run, validate)


def make_classifier_validator(
    network: keras.Model, batches: Sequence[tuple[Any, FloatArray]]
) -> Validator | None:
    """Return a validator on `batches` of inputs and one-hot targets, or None if there are none.

    Its score is the mean probability of the true class, which is less noisy than the accuracy.
    """

    def validate() -> dict[str, float]:
        logits = np.concatenate([network.predict_on_batch(inputs) for inputs, _ in batches])
        classes = np.concatenate([targets for _, targets in batches]).argmax(axis=1)
        probabilities = np.asarray(keras.ops.softmax(logits.astype(np.float32)))
        return {
            "score": float(probabilities[np.arange(len(classes)), classes].mean()),
            "accuracy": float(np.mean(probabilities.argmax(axis=1) == classes)),
        }

    return validate if batches else None


def compile_classifier(
    network: keras.Model,
    optimizer: keras.Optimizer,
    label_smoothing: float,
    metrics: list[str] | None = None,
) -> None:
    """Give `network` the cross-entropy loss and `optimizer`, which decays only matrices."""
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=label_smoothing)
    compile_network(network, optimizer, loss, metrics)


def compile_network(
    network: keras.Model,
    optimizer: keras.Optimizer,
    loss: Callable[..., Any],
    metrics: list[str] | None = None,
) -> None:
    """Compile `network`, with XLA only under JAX: TensorFlow's is no faster on a CPU."""
    network.compile(optimizer, loss, metrics=metrics, jit_compile=keras.backend.backend() == "jax")


def make_cosine_schedule(
    step_count: int, learning_rate: float
) -> keras.optimizers.schedules.LearningRateSchedule:
    """Return a schedule that warms up to `learning_rate` in 5% of the steps, then decays to 0."""
    warmup_steps = step_count // 20
    return keras.optimizers.schedules.CosineDecay(
        0.0,
        step_count - warmup_steps,
        warmup_target=learning_rate,
        warmup_steps=max(warmup_steps, 1),
    )


def run_steps(
    network: keras.Model,
    sample_batch: BatchSampler,
    run: TrainingRun,
    validate: Validator | None = None,
) -> LearningCurve:
    """Train the compiled `network` up to step `run.steps`, starting from any checkpoint.

    With `validate`, the network ends with the weights of the best score on the returned curve.
    Each batch depends only on the seed and its step, so an interruption changes nothing.
    """
    progress = TrainingProgress(network, run.checkpoint)
    step = int(network.optimizer.iterations.numpy())
    validation_steps = {
        math.ceil(run.steps * index / VALIDATION_COUNT) for index in range(1, VALIDATION_COUNT + 1)
    }
    stops = {*range(0, run.steps, CHECKPOINT_INTERVAL), run.steps}
    stops |= validation_steps if validate else set()
    name, steps = run.checkpoint.stem, range(step, run.steps)
    with (
        use_mixed_precision(network) if run.mixed_precision else nullcontext(),
        closing(prefetch_batches(sample_batch, run.seed, steps, run.thread_count)) as prefetched,
        tqdm(None, name, run.steps, initial=step, unit="step", disable=None) as bar,
    ):
        batches = _report_progress(prefetched, bar, name, len(steps))
        for stop in sorted(stop for stop in stops if stop > step):
            loss, step = _train_on_batches(network, batches, stop - step), stop
            bar.set_postfix(loss=f"{loss:.3f}")
            if validate and step in validation_steps:
                progress.add_validation({"step": step, "loss": loss} | validate())
            progress.write_checkpoint(force=step == run.steps)
    progress.restore_best_weights()
    return progress.curve


def _train_on_batches(
    network: keras.Model, batches: Iterator[tuple[Any, ...]], step_count: int
) -> float:
    """Train on the next `step_count` of `batches`, and return their mean loss."""
    network.reset_metrics()
    selected = (batch for batch in islice(batches, step_count))
    if keras.backend.backend() == "jax":
        # Unlike `train_on_batch`, `fit` leaves the weights on the accelerator between steps.
        history = network.fit(selected, steps_per_epoch=step_count, shuffle=False, verbose=0)
        return float(history.history["loss"][0])
    losses = [network.train_on_batch(*batch, return_dict=True)["loss"] for batch in selected]
    return float(np.mean(losses))


def _report_progress(
    batches: Iterator[tuple[Any, ...]], bar: "tqdm[Any]", name: str, step_count: int
) -> Iterator[tuple[Any, ...]]:
    """Yield `batches`, advance `bar`, and print the expected duration after the first steps."""
    times_s: list[float] = []
    for batch in batches:
        if len(times_s) <= TIMED_STEP_COUNT:
            times_s.append(time.monotonic())
            if len(times_s) > TIMED_STEP_COUNT:
                # The median excludes the steps that compile the network.
                duration = tqdm.format_interval(step_count * np.median(np.diff(times_s)))
                tqdm.write(f"{name}: {step_count} steps, expected to take {duration}", sys.stderr)
        yield batch
        bar.update()
