"""A network's weights as plain arrays, from which fine-tuning starts."""

from pathlib import Path

import keras
import numpy as np

from sign_perception.core.files import write_atomically
from sign_perception.core.track import TRACK_FORMAT, open_keypoint_file


def save_weights(network: keras.Model, path: Path) -> None:
    """Write matrices as float16, and vectors as float32, since a variance may overflow float16."""
    arrays = [
        array.astype(np.float16) if array.ndim > 1 else array for array in network.get_weights()
    ]
    with write_atomically(path) as file:
        np.savez(file, *arrays, format=TRACK_FORMAT)


def load_backbone_weights(network: keras.Model, path: Path, head_arrays: int) -> None:
    """Load all but the last `head_arrays` arrays of `network` from `path`.

    Batch normalisation is frozen, because a user's dataset is too small for its statistics.
    """
    weights = network.get_weights()
    with open_keypoint_file(path) as stored:
        backbone = [stored[f"arr_{index}"] for index in range(len(weights) - head_arrays)]
        network.set_weights(backbone + weights[-head_arrays:])
    for layer in network.layers:
        layer.trainable = not isinstance(layer, keras.layers.BatchNormalization)
