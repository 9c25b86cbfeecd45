"""Keras networks for the architectures in `tables`."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from sign_perception.features.triangle import TRIANGLE_FEATURE_COUNT
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.papers.letter_drawings import DRAWING_PX
from sign_perception.training.papers.tables import (
    LSE_CUSTOM_NETWORKS,
    LSE_STANDARD_NETWORKS,
    Design,
    RecurrentStack,
    is_recurrent,
)

Tensor = Any

CNN_FEATURE_COUNT = 1280
TRIANGLE_MEANS = np.array([*[1 / 3] * 6, *[2 / 3] * 3, 0.25, 0.035, 0, 0], np.float32)
TRIANGLE_STDS = np.array([*[0.1] * 3, *[0.18] * 6, 0.12, 0.012, 0.1, 0.1], np.float32)
"""Approximate statistics of the triangle features, whose ranges differ by a factor of 15."""
FEATURE_DROPOUT = 0.5
CHANNEL_DROPOUT = 0.5
"""The rate at which a CNN's whole channel is dropped before fusion, so that the others learn."""
RECURRENT_LAYERS = {"gru": layers.GRU, "lstm": layers.LSTM}


class Attention(layers.Layer):
    """Pools over time with the weights softmax(tanh(h.W + b)), where b has one value per frame."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight(shape=(shape[-1], 1), initializer="random_normal")
        self.bias = self.add_weight(shape=(shape[1], 1), initializer="zeros")

    def call(self, frames: Tensor) -> Tensor:
        weights = ops.softmax(ops.tanh(ops.matmul(frames, self.kernel) + self.bias), axis=1)
        return ops.sum(frames * weights, axis=1)


def build_recurrent_network(
    design: Design, class_count: int, *, unroll: bool = False
) -> keras.Model:
    """Build the network from each channel's features (16, F) to logits. LiteRT needs `unroll`."""
    inputs = {
        channel: keras.Input(
            (FRAME_COUNT, TRIANGLE_FEATURE_COUNT if channel == "triangle" else CNN_FEATURE_COUNT),
            name=channel,
        )
        for channel in design.stacks
    }
    vectors = []
    for channel, stack in design.stacks.items():
        if channel == "triangle":
            scaling = layers.Rescaling(1 / TRIANGLE_STDS, -TRIANGLE_MEANS / TRIANGLE_STDS)
            vectors.append(_apply_stack(scaling(inputs[channel]), stack, unroll))
            continue
        frames = layers.SpatialDropout1D(FEATURE_DROPOUT)(inputs[channel])
        rate = CHANNEL_DROPOUT if len(design.stacks) > 1 else 0
        vectors.append(layers.Dropout(rate, (None, 1))(_apply_stack(frames, stack, unroll)))
    if design.fusion == "late":
        probabilities = ops.stack(
            [layers.Dense(class_count, "softmax")(vector) for vector in vectors]
        )
        return keras.Model(inputs, ops.log(ops.mean(probabilities, axis=0) + 1e-9))
    fused = ops.concatenate(vectors, axis=-1)
    for unit_count in design.meta_units if design.fusion == "meta" else ():
        fused = layers.Dropout(design.meta_dropout)(layers.Dense(unit_count, "relu")(fused))
    return keras.Model(inputs, layers.Dense(class_count)(fused))


def build_end_to_end_network(cnns: dict[str, keras.Model], recurrent: keras.Model) -> keras.Model:
    """Join `cnns` and `recurrent` into one network from 16 images (0 to 255) to logits."""
    inputs, features = {}, {}
    for channel, recurrent_input in recurrent.input.items():
        if channel not in cnns:
            inputs[channel] = keras.Input(recurrent_input.shape[1:], name=channel)
            features[channel] = inputs[channel]
            continue
        shape = cnns[channel].input_shape[1:]
        images = inputs[channel] = keras.Input((FRAME_COUNT, *shape), name=channel)
        encoded = cnns[channel](ops.reshape(images, (-1, *shape)))
        frame_mask = ops.cast(ops.max(images, axis=(2, 3, 4)) > 0, "float32")[..., None]
        features[channel] = ops.reshape(encoded, (-1, FRAME_COUNT, CNN_FEATURE_COUNT)) * frame_mask
    return keras.Model(inputs, recurrent(features))


def build_lse_network(name: str, class_count: int, frame_count: int | None = None) -> keras.Model:
    """Build the LSE paper's network `name`, from drawings (0 to 255) to logits.

    A recurrent network is unrolled if `frame_count` is given.
    """
    shape = (DRAWING_PX, DRAWING_PX, 3)
    drawings = keras.Input((frame_count, *shape) if is_recurrent(name) else shape, name="drawings")
    if name in LSE_STANDARD_NETWORKS:
        network = getattr(keras.applications, LSE_STANDARD_NETWORKS[name])(
            weights=None, input_shape=shape, classes=class_count, classifier_activation=None
        )
        for layer in network.layers:
            if isinstance(layer, layers.BatchNormalization):
                layer.momentum = 0.9  # The moving statistics then converge in a short run.
        scaled = drawings if name.startswith("efficientnet") else drawings / 255
        return keras.Model(drawings, network(scaled))
    hidden = drawings / 255
    for depth, (kind, size, *kernel) in enumerate(LSE_CUSTOM_NETWORKS[name], start=1):
        if kind == "lstm":
            flat = layers.Reshape((-1, DRAWING_PX**2 * 3))(hidden) if depth == 1 else hidden
            is_last = depth == len(LSE_CUSTOM_NETWORKS[name])
            hidden = layers.LSTM(size, return_sequences=not is_last, unroll=bool(frame_count))(flat)
        elif kind == "dense":
            hidden = layers.Dense(size, "relu")(layers.Flatten()(hidden))
        else:
            strides = 2 if kind == "strided" else 1
            hidden = layers.Conv2D(size, *kernel, strides, "same", activation="relu")(hidden)
            hidden = layers.MaxPool2D()(hidden) if kind == "pooled" else hidden
    return keras.Model(drawings, layers.Dense(class_count)(layers.Flatten()(hidden)))


def _apply_stack(frames: Tensor, stack: RecurrentStack, unroll: bool) -> Tensor:
    for depth, unit_count in enumerate(stack.units, start=1):
        return_sequences = stack.attention or depth < len(stack.units)
        layer = RECURRENT_LAYERS[stack.cell](
            unit_count, return_sequences=return_sequences, unroll=unroll
        )
        frames = (layers.Bidirectional(layer) if stack.bidirectional else layer)(frames)
        frames = layers.Dropout(stack.dropout)(frames)
    return Attention()(frames) if stack.attention else frames
