"""The word network: convolutions and attention over 16 frames, and a cosine classifier."""

import keras
import numpy as np
from keras import layers, ops

from sign_perception.core.arrays import FloatArray
from sign_perception.features.posture import ELBOW
from sign_perception.features.triangle import TRIANGLE_FEATURE_COUNT
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.training.words.geometry import Geometry, Tensor
from sign_perception.training.words.recipe import Recipe

CLASSIFIER_NAME = "signs"
COSINE_SCALE = 16.0
POOLED_SIZE = 512
EMBEDDING_SIZE = 256
ATTENTION_SIZE = 128
ATTENTION_HEADS = 4
NON_SIGN_PROTOTYPES = 16
"""Non-signs are too diverse for one direction in the embedding."""
MAX_MIXUP_WEIGHT = 0.45


def compute_mixup_weights(batch_size: int) -> FloatArray:
    """Return how much of the previous row each row gets. Every second row stays unmixed."""
    rows = np.arange(batch_size, dtype=np.float32)
    return MAX_MIXUP_WEIGHT * (rows % 2) * rows / batch_size


class Mixup(layers.Layer):
    """Mixes the rows of a training batch. The targets must be mixed with the same weights."""

    def __init__(self, batch_size: int) -> None:
        super().__init__()
        self._row_weights = compute_mixup_weights(batch_size)[:, None, None]

    def call(self, frames: Tensor, training: bool = False) -> Tensor:
        if not training:
            return frames
        return frames + (ops.roll(frames, 1, axis=0) - frames) * self._row_weights

    def compute_output_shape(self, shape: Tensor) -> Tensor:
        return shape


class NeighbourFrames(layers.Layer):
    """Joins each frame with its two neighbours, so that a dense layer is a convolution.

    Every kernel is then a matrix, which the Muon optimiser and int8 inference both need.
    """

    def call(self, frames: Tensor) -> Tensor:
        padded = ops.pad(frames, [(0, 0), (1, 1), (0, 0)])
        return ops.concatenate([padded[:, :-2], frames, padded[:, 2:]], axis=-1)


class SelfAttention(layers.Layer):
    """Multi-head attention over frames that hold their query, key and value side by side."""

    def call(self, frames: Tensor) -> Tensor:
        head_size = ATTENTION_SIZE // ATTENTION_HEADS
        heads = ops.reshape(frames, (-1, FRAME_COUNT, 3 * ATTENTION_HEADS, head_size))
        queries, keys, values = ops.split(ops.swapaxes(heads, 1, 2), 3, axis=1)
        weights = ops.softmax(queries @ ops.swapaxes(keys, 2, 3) / head_size**0.5)
        return ops.reshape(ops.swapaxes(weights @ values, 1, 2), (-1, FRAME_COUNT, ATTENTION_SIZE))


class CosineClassifier(layers.Layer):
    """Scores each sign by the cosine between the embedding and its prototype, then "not a sign"."""

    def __init__(self, sign_count: int) -> None:
        super().__init__(name=CLASSIFIER_NAME)
        self._sign_count = sign_count
        self.prototypes = self.add_weight(
            shape=(EMBEDDING_SIZE, sign_count + NON_SIGN_PROTOTYPES),
            initializer=keras.initializers.RandomNormal(stddev=0.05),
        )

    def call(self, embedding: Tensor) -> Tensor:
        scores = COSINE_SCALE * ops.matmul(embedding, ops.normalize(self.prototypes, axis=0))
        non_sign = ops.logsumexp(scores[:, self._sign_count :], axis=1, keepdims=True)
        return ops.concatenate([scores[:, : self._sign_count], non_sign], axis=1)


def make_input_layers() -> dict[str, Tensor]:
    """Return the Keras inputs that `build_word_inputs` feeds."""
    return {
        "limbs": keras.Input((FRAME_COUNT, 2, ELBOW + 1, 2), name="limbs"),
        "seen": keras.Input((FRAME_COUNT, 2), name="seen"),
        "triangle": keras.Input((FRAME_COUNT, TRIANGLE_FEATURE_COUNT), name="triangle"),
    }


def build_word_network(sign_count: int, recipe: Recipe) -> keras.Model:
    """Return a network with the outputs `embedding` and `scores` (`sign_count` + 1)."""
    inputs, width, dropout = make_input_layers(), recipe.width, recipe.dropout
    hands, motion = Geometry()(inputs["limbs"], inputs["seen"])
    hands = layers.Dense(width // 2, "relu")(layers.Dense(width, "relu")(hands))
    motion = layers.Dense(width, "relu")(layers.Concatenate()([motion, inputs["triangle"]]))
    frames = layers.Concatenate()([layers.Reshape((FRAME_COUNT, width))(hands), motion])
    frames = layers.Dense(width)(frames)
    if recipe.uses_mixup:
        frames = Mixup(recipe.batch_size)(frames)
    for kind in recipe.blocks:
        normalized = _normalize_batch(frames)
        if kind == "c":
            mixed = layers.Dense(width, "relu")(NeighbourFrames()(normalized))
        else:
            mixed = SelfAttention()(layers.Dense(3 * ATTENTION_SIZE)(normalized))
        residual = layers.Dense(width)(mixed)
        frames = frames + layers.Dropout(dropout, noise_shape=(None, 1, 1))(residual)
    frames = layers.Dense(POOLED_SIZE, "relu")(_normalize_batch(frames))
    pooled = layers.Dropout(2 * dropout)(layers.GlobalAveragePooling1D()(frames))
    embedding = layers.UnitNormalization()(_normalize_batch(layers.Dense(EMBEDDING_SIZE)(pooled)))
    scores = CosineClassifier(sign_count)(embedding)
    return keras.Model(inputs, {"embedding": embedding, "scores": scores})


def _normalize_batch(values: Tensor) -> Tensor:
    return layers.BatchNormalization(momentum=0.9)(values)
