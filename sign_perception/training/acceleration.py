"""Mixed precision and batch prefetching for the training loop."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np

BatchSampler = Callable[[np.random.Generator], tuple[Any, ...]]

CPU_INFO = Path("/proc/cpuinfo")
BFLOAT16_CPU_FLAGS = {"avx512_bf16", "amx_bf16"}
MIN_BFLOAT16_COMPUTE_CAPABILITY = 8
DEPTHWISE_LAYERS = (keras.layers.DepthwiseConv2D, keras.layers.SeparableConv2D)
"""On a CPU, a network with these layers trains slower in bfloat16 than in float32."""


def is_bfloat16_faster(layers: Sequence[keras.Layer]) -> bool:
    """Return whether the device that Keras trains on has bfloat16 instructions for `layers`."""
    if keras.backend.backend() == "jax":
        import jax

        capabilities = [getattr(device, "compute_capability", "") for device in jax.devices()]
        major_versions = [int(float(capability)) for capability in capabilities if capability]
    else:
        from tensorflow import config

        details = map(config.experimental.get_device_details, config.list_physical_devices("GPU"))
        major_versions = [gpu.get("compute_capability", (0,))[0] for gpu in details]
    if major_versions:
        return min(major_versions) >= MIN_BFLOAT16_COMPUTE_CAPABILITY
    if any(isinstance(layer, DEPTHWISE_LAYERS) for layer in layers):
        return False
    return CPU_INFO.exists() and not BFLOAT16_CPU_FLAGS.isdisjoint(CPU_INFO.read_text().split())


@contextmanager
def use_mixed_precision(network: keras.Model) -> Iterator[None]:
    """Compute Keras's own layers in bfloat16 inside the context, if that is faster.

    The weights, the inputs and custom layers, which compute geometry, stay in float32.
    """
    layers = network._flatten_layers()
    policies = [
        (layer, layer.dtype_policy)
        for layer in (layers if is_bfloat16_faster(layers) else [])
        if type(layer).__module__.startswith("keras.") and not isinstance(layer, keras.Model)
    ]
    for layer, _ in policies:
        layer.dtype_policy = "mixed_bfloat16"
    try:
        yield
    finally:
        for layer, policy in policies:
            layer.dtype_policy = policy
        network.make_predict_function(force=True)


def prefetch_batches(
    sample_batch: BatchSampler, seed: int, steps: range, thread_count: int
) -> Generator[tuple[Any, ...], None, None]:
    """Yield the batch of each of `steps`, while `thread_count` threads draw the next ones.

    A batch's generator depends only on `seed` and its step.
    """
    pending: deque[Future[tuple[Any, ...]]] = deque()
    with ThreadPoolExecutor(thread_count) as pool:
        for step in steps:
            pending.append(pool.submit(sample_batch, np.random.default_rng([seed, step])))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
