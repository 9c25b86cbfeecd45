"""The one place where LiteRT interpreters are created."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

STDERR_DESCRIPTOR = 2

_lock = threading.Lock()
_has_loaded = threading.Event()


def load_interpreter(model: bytes) -> Interpreter:
    """Return a single-threaded interpreter for the flatbuffer `model`, with allocated tensors.

    LiteRT announces its XNNPACK delegate on standard error once per process, and its Python API
    has no log level, so that stream is discarded during the first allocation.
    """
    interpreter = Interpreter(model_content=model, num_threads=1)
    with _lock, nullcontext() if _has_loaded.is_set() else _discard_stderr():
        interpreter.allocate_tensors()
        _has_loaded.set()
    return interpreter


@contextmanager
def _discard_stderr() -> Iterator[None]:
    with Path(os.devnull).open("wb") as null_device:
        original_descriptor = os.dup(STDERR_DESCRIPTOR)
        os.dup2(null_device.fileno(), STDERR_DESCRIPTOR)
        try:
            yield
        finally:
            os.dup2(original_descriptor, STDERR_DESCRIPTOR)
            os.close(original_descriptor)
