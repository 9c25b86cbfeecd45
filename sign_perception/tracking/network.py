"""A LiteRT network whose input is a region of an image."""

from typing import Any

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from sign_perception.core.arrays import FloatArray
from sign_perception.core.litert import load_interpreter
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.region import Region


class RegionNetwork:
    """A network on one thread, since more threads cost CPU time that a robot needs elsewhere."""

    def __init__(
        self, model: bytes, *, signed_input: bool = False, border: int = cv2.BORDER_REPLICATE
    ) -> None:
        self._interpreter = load_interpreter(model)
        (input_details,) = self._interpreter.get_input_details()
        self._input = self._interpreter.tensor(input_details["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._signed_input = signed_input
        self._is_int8 = input_details["dtype"] == np.int8
        self._border = border
        self.call_count = 0
        self.size_px = int(input_details["shape"][1])

    def run_on_region(self, frame: FrameView, region: Region) -> list[FloatArray]:
        """Return the network's flattened outputs for `region` of `frame`."""
        crop = frame.crop_normalized(region, self.size_px, self._border)
        if self._is_int8:
            np.bitwise_xor(crop.view(np.int8), -128, out=self._input()[0])
        elif self._signed_input:
            self._input()[0] = crop * np.float32(2 / 255) - 1
        else:
            np.multiply(crop, np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        self.call_count += 1
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


class NetworkSet:
    """Loads the networks in `models` by name, and keeps their call counts."""

    def __init__(self, models: dict[str, bytes]) -> None:
        self._models = models
        self._networks: dict[str, RegionNetwork] = {}

    @property
    def call_counts(self) -> dict[str, int]:
        return {name: network.call_count for name, network in self._networks.items()}

    def load_network(self, name: str, *, output_count: int = 0, **options: Any) -> RegionNetwork:
        """Return the network `name`, cut to its first `output_count` outputs unless that is 0."""
        model = (
            prune_outputs(self._models[name], output_count) if output_count else self._models[name]
        )
        self._networks[name] = RegionNetwork(model, **options)
        return self._networks[name]


def prune_outputs(model: bytes, count: int) -> bytes:
    """Return `model` with only its first `count` outputs and the operations that they need."""
    if schema.Model.GetRootAs(model).Subgraphs(0).OutputsLength() <= count:
        return model
    from ai_edge_litert.tools import flatbuffer_utils

    parsed = flatbuffer_utils.read_model_from_bytearray(bytearray(model))
    (graph,) = parsed.subgraphs
    graph.outputs = graph.outputs[:count]
    required_tensors = set(graph.outputs)
    operators = []
    for operation in reversed(graph.operators):
        if required_tensors.intersection(operation.outputs):
            required_tensors.update(operation.inputs)
            operators.append(operation)
    graph.operators = operators[::-1]
    return bytes(flatbuffer_utils.convert_object_to_bytearray(parsed))


def compute_sigmoid(logits: FloatArray) -> FloatArray:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
