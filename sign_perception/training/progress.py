"""The state of a training run: its learning curve, its best weights and its checkpoint file."""

import csv
import json
import time
from pathlib import Path

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.files import write_atomically

LearningCurve = list[dict[str, float]]
"""One row for each validation: `step`, the training `loss`, `score` and any other metrics."""

MAX_CHECKPOINT_TIME_FRACTION = 0.03


class TrainingProgress:
    """Restores `network` and its optimiser from `checkpoint`, if that file exists."""

    def __init__(self, network: keras.Model, checkpoint: Path) -> None:
        network.optimizer.build(network.trainable_variables)
        self._network, self._checkpoint = network, checkpoint
        self._variables = [*network.variables, *network.optimizer.variables]
        self._best_weights: list[FloatArray] = []
        self._next_write_s = 0.0
        self.curve: LearningCurve = []
        if checkpoint.exists():
            with np.load(checkpoint) as stored:
                arrays = [stored[name] for name in stored if name != "curve"]
                self.curve = json.loads(str(stored.get("curve", "[]")))
            for variable, values in zip(self._variables, arrays, strict=False):
                variable.assign(values)
            self._best_weights = arrays[len(self._variables) :]

    def add_validation(self, row: dict[str, float]) -> None:
        """Append `row` to the curve, and keep the weights unless an earlier `score` is higher."""
        if all(row["score"] >= earlier["score"] for earlier in self.curve):
            self._best_weights = self._network.get_weights()
        self.curve.append(row)

    def restore_best_weights(self) -> None:
        if self._best_weights:
            self._network.set_weights(self._best_weights)

    def write_checkpoint(self, *, force: bool) -> None:
        """Write the checkpoint, unless that would exceed `MAX_CHECKPOINT_TIME_FRACTION`."""
        if (start_s := time.monotonic()) < self._next_write_s and not force:
            return
        arrays = [*(variable.numpy() for variable in self._variables), *self._best_weights]
        with write_atomically(self._checkpoint) as file:
            np.savez(file, *arrays, curve=json.dumps(self.curve))
        self._next_write_s = start_s + (time.monotonic() - start_s) / MAX_CHECKPOINT_TIME_FRACTION


def describe_schedule(step_count: int, curve: LearningCurve) -> str:
    """Return the phrase of a model card that gives `step_count` and the step that was kept."""
    if not curve:
        return f"for {step_count} steps"
    best_step = max(reversed(curve), key=lambda row: row["score"])["step"]
    return f"for {step_count} steps, of which step {best_step} validated best"


def write_learning_curve(curve: LearningCurve, directory: Path, name: str) -> None:
    """Write `curve` to `directory` as `name`-curve.csv, unless it is empty."""
    if curve:
        with (directory / f"{name}-curve.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, curve[0])
            writer.writeheader()
            writer.writerows(curve)
