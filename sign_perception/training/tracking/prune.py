"""Removal of the channels that a network never activates. Its last blocks have about half."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.training.tracking.editable_graph import EditableGraph, Op, Type

MAX_INACTIVE_RANGE = 0.01
CHANNEL_MULTIPLE = 16
"""The inference kernels process channels in groups, so a smaller step saves nothing."""
BLOCK = [Op.CONV_2D, Op.DEPTHWISE_CONV_2D, Op.CONV_2D]


def prune_inactive_channels(model: bytes, crops: Iterable[Image]) -> bytes:
    """Return `model` without the expanded channels that are constant on all `crops`."""
    network = EditableGraph(model)
    ops = network.graph.operators
    blocks = [ops[index : index + 3] for index in range(len(ops)) if _is_block(network, index)]
    statistics = network.measure_channels([block[1].outputs[0] for block in blocks], crops)
    for expansion, depthwise, projection in blocks:
        channels = statistics[depthwise.outputs[0]]
        ranges = channels.high - channels.low
        group_count = np.ceil((ranges > MAX_INACTIVE_RANGE).sum() / CHANNEL_MULTIPLE)
        kept, removed = np.split(np.argsort(-ranges), [int(group_count) * CHANNEL_MULTIPLE])
        kept.sort()
        kernel, bias = map(network.read_tensor, projection.inputs[1:])
        bias = bias + kernel[:, 0, 0, removed] @ channels.mean[removed]
        network.write_tensor(projection.inputs[2], bias, Type.FLOAT32)
        for tensor, axis in (
            *((tensor, 0) for tensor in expansion.inputs[1:]),
            *((tensor, -1) for tensor in (*depthwise.inputs[1:], projection.inputs[1])),
        ):
            network.write_tensor(tensor, network.read_tensor(tensor).take(kept, axis), Type.FLOAT32)
        for op in (expansion, depthwise):
            output = network.graph.tensors[op.outputs[0]]
            output.shape, output.shapeSignature = [*output.shape[:-1], len(kept)], None
    return network.to_bytes()


def _is_block(network: EditableGraph, index: int) -> bool:
    """Return whether an inverted bottleneck starts at the operation `index`."""
    ops = network.graph.operators
    block = ops[index : index + len(BLOCK)]
    return [network.get_op_code(op) for op in block] == BLOCK and all(
        [op for op in ops if producer.outputs[0] in op.inputs] == [consumer]
        for producer, consumer in pairwise(block)
    )
