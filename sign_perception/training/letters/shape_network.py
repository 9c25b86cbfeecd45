"""The shape network: one hand in, and one score per hand shape and for "no letter" out."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.hand_geometry import BONES, MIRROR

WIDTH = 320
EMBEDDING = 160
PREDICTION_BATCH = 1024
DROPOUT = 0.1
PAIRS = np.array(np.triu_indices(HAND_POINTS, 1), np.int32).T
CLOSE_PAIRS = np.array(
    [(thumb, index) for thumb in (2, 3, 4) for index in (6, 7, 8)]
    + [(7, 11), (8, 12), (12, 16), (4, 10), (4, 14), (4, 18)],
    np.int32,
)
"""Point pairs whose small offsets separate f, s, t and o, or r and u."""


def _compute_offsets(points: Any, pairs: Any) -> Any:
    return ops.take(points, pairs[:, 1], axis=1) - ops.take(points, pairs[:, 0], axis=1)


def _compute_norms(vectors: Any) -> Any:
    return ops.sqrt(ops.sum(ops.square(vectors), axis=-1, keepdims=True) + 1e-4)


def _compute_features(hand: Any) -> Any:
    """Return the features of `hand` (N, 21, 2). All but `up` and `hand` are rotation-invariant."""
    up = ops.mean(ops.take(hand, [5, 9, 13, 17], axis=1), axis=1, keepdims=True)
    up = up / _compute_norms(up)
    across = ops.stack([-up[..., 1], up[..., 0]], axis=-1)
    upright = ops.stack([ops.sum(hand * across, axis=-1), ops.sum(hand * up, axis=-1)], axis=-1)
    bones, close = _compute_offsets(upright, BONES), _compute_offsets(upright, CLOSE_PAIRS)
    parts = [
        up,
        hand / 2,
        upright,
        bones / _compute_norms(bones),
        _compute_norms(_compute_offsets(upright, PAIRS)),
        close / (_compute_norms(close) + 0.1),
    ]
    return ops.concatenate([layers.Flatten()(part) for part in parts], axis=-1)


def build_shape_network(class_count: int) -> keras.Model:
    hand = keras.Input((HAND_POINTS, 2), name="hand")
    hidden = layers.BatchNormalization(momentum=0.9)(_compute_features(hand))
    for width in (WIDTH, EMBEDDING):
        hidden = layers.Dense(width, "silu")(layers.Dropout(DROPOUT)(hidden))
    return keras.Model(hand, layers.Dense(class_count)(hidden))


def average_over_mirror(network: keras.Model) -> keras.Model:
    """Return a model that averages the log-probabilities of a hand and of its mirror image."""
    hand = keras.Input((HAND_POINTS, 2), name="hand")
    log_probabilities = [ops.log_softmax(network(view)) for view in (hand, hand * MIRROR)]
    return keras.Model(
        {"hand": hand},
        {"scores": ops.log_softmax((log_probabilities[0] + log_probabilities[1]) / 2)},
    )


def predict_shapes(network: keras.Model, hands: FloatArray) -> FloatArray:
    """Return the probabilities (N, classes) of an `average_over_mirror` network for `hands`."""
    # Batches of one size avoid a new compilation for each length of `hands`.
    padded = np.pad(hands, [(0, -len(hands) % PREDICTION_BATCH), (0, 0), (0, 0)], "edge")
    batches = np.split(padded, len(padded) // PREDICTION_BATCH)
    scores = [network.predict_on_batch({"hand": batch})["scores"] for batch in batches]
    return np.asarray(np.exp(np.concatenate(scores)[: len(hands)]))
