"""A LiteRT network whose operations and weights can be read, measured and changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.litert import load_interpreter

Op = schema.BuiltinOperator
Type = schema.TensorType
RELU6 = schema.ActivationFunctionType.RELU6
NO_ACTIVATION = schema.ActivationFunctionType.NONE
CONVOLUTIONS = (Op.CONV_2D, Op.DEPTHWISE_CONV_2D)


@dataclass(frozen=True)
class ChannelStatistics:
    """The minimum, maximum and mean of each channel of an activation."""

    low: FloatArray
    high: FloatArray
    mean: FloatArray


class EditableGraph:
    """A float network with its float16 weights unpacked."""

    def __init__(self, model: bytes) -> None:
        self.model = flatbuffer_utils.read_model_from_bytearray(bytearray(model))
        (self.graph,) = self.model.subgraphs
        self.model.signatureDefs, self.model.metadata = [], []
        for op in self.graph.operators:
            if self.get_op_code(op) == Op.DEQUANTIZE:
                self.write_tensor(
                    op.outputs[0], self.read_tensor(op.inputs[0], np.float16), Type.FLOAT32
                )
        self.graph.operators = [
            op for op in self.graph.operators if self.get_op_code(op) != Op.DEQUANTIZE
        ]

    def get_op_code(self, op: Any) -> int:
        code = self.model.operatorCodes[op.opcodeIndex]
        return int(max(code.builtinCode, code.deprecatedBuiltinCode))

    def read_tensor(self, tensor: int, dtype: type = np.float32) -> FloatArray:
        entry = self.graph.tensors[tensor]
        return np.frombuffer(bytes(self.model.buffers[entry.buffer].data), dtype).reshape(
            entry.shape
        )

    def write_tensor(self, tensor: int, values: FloatArray, type_code: int) -> None:
        dtype = {Type.FLOAT32: np.float32, Type.INT8: np.int8, Type.INT32: np.int32}[type_code]
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(values.astype(dtype).tobytes(), np.uint8)
        entry = self.graph.tensors[tensor]
        entry.buffer, entry.type, entry.shape = (
            len(self.model.buffers),
            type_code,
            list(values.shape),
        )
        self.model.buffers.append(buffer)

    def set_quantisation(
        self, tensor: int, scales: FloatArray, zero: int = 0, axis: int = 0
    ) -> None:
        parameters = self.graph.tensors[tensor].quantization = schema.QuantizationParametersT()
        parameters.scale, parameters.zeroPoint = list(scales), [zero] * len(scales)
        parameters.quantizedDimension = axis

    def add_tensor(self, shape: Iterable[int]) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.name = list(shape), str(len(self.graph.tensors))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def make_op(self, type_code: int, inputs: list[int], output: int) -> Any:
        code, op = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = type_code
        op.opcodeIndex, op.inputs, op.outputs = len(self.model.operatorCodes), inputs, [output]
        self.model.operatorCodes.append(code)
        return op

    def measure_channels(
        self, tensors: list[int], crops: Iterable[Image]
    ) -> dict[int, ChannelStatistics]:
        """Return the statistics of the input and of `tensors` when the network runs on `crops`."""
        outputs, self.graph.outputs = self.graph.outputs, tensors
        interpreter = load_interpreter(self.to_bytes())
        self.graph.outputs, (source,) = outputs, self.graph.inputs
        rows: dict[int, list[list[FloatArray]]] = {tensor: [] for tensor in (source, *tensors)}
        for crop in crops:
            interpreter.set_tensor(source, (crop / np.float32(255))[None])
            interpreter.invoke()
            for tensor, tensor_rows in rows.items():
                values = interpreter.get_tensor(tensor)[0]
                tensor_rows.append(
                    [reduce(reduce(values, axis=0), axis=0) for reduce in (np.min, np.max, np.mean)]
                )
        stacked = {
            tensor: np.array(values, float).swapaxes(0, 1) for tensor, values in rows.items()
        }
        return {
            tensor: ChannelStatistics(low.min(axis=0), high.max(axis=0), mean.mean(axis=0))
            for tensor, (low, high, mean) in stacked.items()
        }

    def to_bytes(self) -> bytes:
        """Serialise the model, without the weights that no operation uses."""
        used = {tensor for op in self.graph.operators for tensor in (*op.inputs, *op.outputs)}
        for index, tensor in enumerate(self.graph.tensors):
            if index not in used:
                tensor.buffer, tensor.shape = 0, [1]
        used_buffers = {tensor.buffer for tensor in self.graph.tensors}
        self.model.buffers = [
            buffer if index in used_buffers else schema.BufferT()
            for index, buffer in enumerate(self.model.buffers)
        ]
        return bytes(flatbuffer_utils.convert_object_to_bytearray(self.model))
