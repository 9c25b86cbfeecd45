"""The letter network: a window of hand motion and shape scores in, one step's state out."""

import keras
import numpy as np
from keras import layers, ops

from sign_perception.core.topology import FINGERTIPS, HAND_POINTS
from sign_perception.features.letter_inputs import WINDOW_STEPS

WIDTH = 96
DILATIONS = (1, 2, 4, 8, 1)
"""With kernels of size 3, their receptive field is `WINDOW_STEPS`."""
LOOKAHEAD_STEPS = 5
"""The output describes the step that lies this far before the end of the window."""
POINTS = np.array([0, 5, 17, *FINGERTIPS], np.int32)


def build_letter_network(shape_count: int, state_count: int, step_count: int) -> keras.Model:
    """Return a network whose logits have the shape (N, step_count - WINDOW_STEPS + 1, states)."""
    point_shape = (HAND_POINTS, 2)
    sizes = {"hand": point_shape, "move": point_shape, "seen": (1,), "shapes": (shape_count,)}
    inputs = {name: keras.Input((step_count, *size), name=name) for name, size in sizes.items()}
    hand, move = (
        ops.reshape(ops.take(inputs[name], POINTS, axis=2), (-1, step_count, 2 * len(POINTS)))
        for name in ("hand", "move")
    )
    # The square root keeps the second most probable shape visible.
    shapes = ops.sqrt(inputs["shapes"]) * inputs["seen"] * 3
    features = [ops.tanh(move * 15), ops.tanh(move * 3) * 2, hand / 3, inputs["seen"], shapes]
    hidden = embedding = layers.Dense(WIDTH)(ops.concatenate(features, axis=-1))
    for dilation in DILATIONS:
        block = layers.Conv1D(WIDTH, 3, dilation_rate=dilation, activation="relu")(hidden)
        block = layers.Dense(WIDTH, kernel_initializer="zeros")(block)
        hidden = hidden[:, 2 * dilation :] + block
    # The residual path ends at the newest step, so the described step needs its own connection.
    hidden += embedding[:, WINDOW_STEPS - 1 - LOOKAHEAD_STEPS : step_count - LOOKAHEAD_STEPS]
    return keras.Model(inputs, layers.Dense(state_count)(layers.Dense(2 * WIDTH, "relu")(hidden)))


def make_streaming_network(network: keras.Model) -> keras.Model:
    """Return a copy of `network` that maps one window to the log-probabilities `scores`."""
    shape_count, state_count = network.input["shapes"].shape[-1], network.output.shape[-1]
    streaming = build_letter_network(shape_count, state_count, WINDOW_STEPS)
    streaming.set_weights(network.get_weights())
    return keras.Model(streaming.input, {"scores": ops.log_softmax(streaming.output[:, 0])})
