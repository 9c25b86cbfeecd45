"""Export of a Keras model to a LiteRT file."""

import tempfile
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.model_store.runner import NetworkRunner

MAX_RELATIVE_ERROR = 0.1


def write_litert(network: keras.Model, path: Path, *, uses_int8: bool = False) -> None:
    """Write `network` for batches of one, with its input and output names.

    The weights are stored as float16, or with `uses_int8` as int8 with one scale per channel.
    """
    specs = {
        name: tf.TensorSpec((1, *tensor.shape[1:]), name=name)
        for name, tensor in network.input.items()
    }
    archive = keras.export.ExportArchive()
    archive.track(network)
    archive.add_endpoint("serve", lambda inputs: network(inputs, training=False), [specs])
    with tempfile.TemporaryDirectory() as directory:
        archive.write_out(directory, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(directory, signature_keys=["serve"])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [] if uses_int8 else [tf.float16]
        path.write_bytes(converter.convert())


def write_verified_litert(network: keras.Model, path: Path, inputs: dict[str, FloatArray]) -> None:
    """Write `network`, which has one output, and compare it with Keras on `inputs` (1, ...)."""
    write_litert(network, path)
    inputs = {name: np.asarray(batch, np.float32) for name, batch in inputs.items()}
    (expected,) = (np.asarray(batch[0]) for batch in network(inputs).values())
    actual = NetworkRunner(path, "trained")(**{name: batch[0] for name, batch in inputs.items()})
    errors = abs(actual - expected) / (1 + abs(expected) + np.median(abs(expected)))
    if not errors.max() < MAX_RELATIVE_ERROR:
        raise SignPerceptionError(f"{path}: its output differs from Keras's by {errors.max():.0%}")
