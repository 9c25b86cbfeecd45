"""Int8 quantisation of a published LiteRT network, with per-channel activation scales.

LiteRT has one scale per activation tensor, which wastes most of the 8 bits on these networks.
Each channel's scale and mean are therefore folded into the weights of the adjacent layers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.training.tracking.editable_graph import (
    CONVOLUTIONS,
    NO_ACTIVATION,
    RELU6,
    ChannelStatistics,
    EditableGraph,
    Op,
    Type,
)

MAX_BIAS = 2**24
MIN_RANGE = 0.25
"""The range of a channel that is inactive in calibration: other inputs may activate it."""


@dataclass(frozen=True)
class ChannelEncoding:
    """A channel's value is `gain` * `scale` * (its integer - `zero`) + `offset`."""

    gain: FloatArray
    offset: FloatArray
    zero: int
    scale: float = 1.0


def quantise_network(model: bytes, crops: Iterable[Image], first_float_op: int) -> bytes:
    """Return `model` with an int8 input (pixel value minus 128), calibrated on `crops`.

    The layers from the first operation with the code `first_float_op` on stay in float, since they
    are cheap and need precision.
    """
    network = EditableGraph(model)
    graph = network.graph
    ops = list(graph.operators)
    count = [network.get_op_code(op) for op in ops].index(first_float_op)
    ranges = network.measure_channels([op.outputs[0] for op in ops[:count]], crops)
    encodings = _compute_encodings(network, ops[:count], ranges)
    for op in ops[:count]:
        if network.get_op_code(op) in CONVOLUTIONS:
            _quantise_convolution(network, op, encodings, ranges[op.inputs[0]].mean)
    for tensor, encoding in encodings.items():
        graph.tensors[tensor].type = Type.INT8
        network.set_quantisation(tensor, np.array([encoding.scale]), encoding.zero)
    graph.operators = (
        ops[:count] + _make_dequantise_ops(network, ops[count:], encodings) + ops[count:]
    )
    return network.to_bytes()


def _compute_encodings(
    network: EditableGraph, ops: list[Any], ranges: dict[int, ChannelStatistics]
) -> dict[int, ChannelEncoding]:
    encodings = {network.graph.inputs[0]: ChannelEncoding(np.full(3, 1 / 255), np.zeros(3), -128)}
    chains: dict[int, list[int]] = {}
    """The tensors that are added to each other, and so must share their gains."""
    for op in ops:
        source, tensor = op.inputs[0], op.outputs[0]
        if network.get_op_code(op) == Op.PAD:
            encodings[tensor] = encodings[source]
        elif op.builtinOptions.fusedActivationFunction == RELU6:
            # Int8 saturation replaces the activation function.
            op.builtinOptions.fusedActivationFunction = NO_ACTIVATION
            high = np.maximum(ranges[tensor].high, MIN_RANGE)
            encodings[tensor] = ChannelEncoding(high / 255, np.zeros_like(high), -128)
        else:
            added = op.inputs if network.get_op_code(op) == Op.ADD else []
            chain = [tensor, *(member for part in added for member in chains.pop(part))]
            chains[tensor] = chain
    for chain in chains.values():
        chain_ranges = [ranges[tensor] for tensor in chain]
        amplitudes = np.array(
            [
                np.maximum(limits.high - limits.mean, limits.mean - limits.low)
                for limits in chain_ranges
            ]
        )
        gain = np.maximum(amplitudes.max(axis=0), MIN_RANGE) / 127
        for tensor, limits, amplitude in zip(chain, chain_ranges, amplitudes, strict=True):
            encodings[tensor] = ChannelEncoding(
                gain, limits.mean, 0, (amplitude / gain).max() / 127
            )
    return encodings


def _quantise_convolution(
    network: EditableGraph, op: Any, encodings: dict[int, ChannelEncoding], mean: FloatArray
) -> None:
    """Quantise `op`. Its bias compensates for the weights' rounding error at the input `mean`."""
    source, kernel, bias = op.inputs
    input_encoding, output_encoding = encodings[source], encodings[op.outputs[0]]
    axis = 3 if network.get_op_code(op) == Op.DEPTHWISE_CONV_2D else 0
    others = tuple(other for other in range(4) if other != axis)
    weights = network.read_tensor(kernel).astype(float)
    folded = weights * input_encoding.gain / np.expand_dims(output_encoding.gain, others)
    target = (
        network.read_tensor(bias) + (weights * mean).sum(axis=others) - output_encoding.offset
    ) / output_encoding.gain
    min_scales = np.expand_dims((1 + abs(target)) / input_encoding.scale / MAX_BIAS, others)
    scales = np.maximum(abs(folded).max(axis=others, keepdims=True) / 127, min_scales)
    rounded = np.rint(folded / scales)
    actual = (rounded * scales * (mean - input_encoding.offset) / input_encoding.gain).sum(
        axis=others
    )
    bias_scales = scales.ravel() * input_encoding.scale
    network.write_tensor(kernel, rounded, Type.INT8)
    network.set_quantisation(kernel, scales.ravel(), axis=axis)
    network.write_tensor(bias, np.rint((target - actual) / bias_scales), Type.INT32)
    network.set_quantisation(bias, bias_scales)


def _make_dequantise_ops(
    network: EditableGraph, float_ops: list[Any], encodings: dict[int, ChannelEncoding]
) -> list[Any]:
    """Return the operations that dequantise the int8 tensors which `float_ops` read."""
    new_ops = []
    for tensor in sorted({tensor for op in float_ops for tensor in op.inputs} & encodings.keys()):
        encoding, shape = encodings[tensor], network.graph.tensors[tensor].shape
        integers, dequantised, kernel, bias = (network.add_tensor(shape) for _ in range(4))
        network.write_tensor(kernel, encoding.gain[None, None, None], Type.FLOAT32)
        network.write_tensor(bias, encoding.offset, Type.FLOAT32)
        rescale = network.make_op(Op.DEPTHWISE_CONV_2D, [integers, kernel, bias], dequantised)
        rescale.builtinOptionsType = schema.BuiltinOptions.DepthwiseConv2DOptions
        options = rescale.builtinOptions = schema.DepthwiseConv2DOptionsT()
        options.strideW = options.strideH = options.depthMultiplier = 1
        new_ops += [network.make_op(Op.DEQUANTIZE, [tensor], integers), rescale]
        for op in float_ops:
            op.inputs = [dequantised if source == tensor else source for source in op.inputs]
    return new_ops
