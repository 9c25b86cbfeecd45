"""Inference with a LiteRT network that this package exported."""

from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.litert import load_interpreter


class NetworkRunner:
    """Runs a network with named inputs and one output, on a batch of one."""

    def __init__(self, path: Path, kind: str) -> None:
        """Load the network at `path`. `kind`, such as "word", names it in an error message."""
        try:
            self._interpreter = load_interpreter(path.read_bytes())
            signature = self._interpreter.get_signature_runner()
            inputs = signature.get_input_details()
            (output,) = signature.get_output_details().values()
            del signature  # The interpreter cannot be invoked while a signature runner exists.
        except (OSError, ValueError, RuntimeError) as error:
            raise SignPerceptionError(f"{path}: not a {kind} network ({error})") from error
        self._input_indices = {name: details["index"] for name, details in inputs.items()}
        self._output_index = output["index"]
        self.input_shapes = {
            name: tuple(details["shape"][1:].tolist()) for name, details in inputs.items()
        }
        self.output_size = int(output["shape"][-1])

    def __call__(self, **inputs: FloatArray) -> FloatArray:
        """Return the output for `inputs`. Neither has a batch dimension."""
        for name, values in inputs.items():
            batch = np.asarray(values, np.float32)[None]
            self._interpreter.set_tensor(self._input_indices[name], batch)
        self._interpreter.invoke()
        return np.asarray(self._interpreter.get_tensor(self._output_index)[0])
