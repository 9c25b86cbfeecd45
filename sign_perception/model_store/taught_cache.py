"""One file with the segments and features of a directory's taught words, for a fast start."""

import json
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically
from sign_perception.core.track import TRACK_FORMAT, open_keypoint_file
from sign_perception.features.segment import Segment
from sign_perception.model_store.taught_examples import TaughtExample

CACHE_FILE = "takes-cache.npz"
FINGERPRINT_BYTES = 1024


def compute_fingerprint(path: Path) -> str:
    """Return a key that changes with the content of the example file `path`, but not on copying.

    The end of an `.npz` file is its ZIP directory, which holds a checksum of every array.
    """
    with path.open("rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - FINGERPRINT_BYTES, 0))
        return f"{path.parts[-2]}/{path.name}:{size}:{zlib.crc32(file.read())}"


def read_cache(directory: Path) -> tuple[str, dict[str, TaughtExample]]:
    """Return the encoder's key and the examples by fingerprint. A damaged cache is empty."""
    examples = {}
    with suppress(SignPerceptionError), open_keypoint_file(directory / CACHE_FILE) as stored:
        header = json.loads(stored["header"].tobytes())
        times_s, limbs, bounds = stored["times_s"], stored["limbs"], stored["bounds"].tolist()
        features = {name: stored[f"feature_{name}"] for name in header["features"]}
        for index, (fingerprint, metadata) in enumerate(header["examples"].items()):
            frames = slice(bounds[index], bounds[index + 1])
            examples[fingerprint] = TaughtExample(
                sign=Segment(0, 0, times_s[frames], limbs[frames]),
                features={name: values[index] for name, values in features.items()},
                **metadata,
            )
        return header["encoder_key"], examples
    return "", {}


def write_cache(directory: Path, encoder_key: str, examples: Mapping[str, TaughtExample]) -> None:
    """Replace the cache by those of `examples`, given by fingerprint, that have features.

    If it cannot be written, the directory works without one.
    """
    path = directory / CACHE_FILE
    metadata, segments, features = {}, [], []
    for fingerprint, example in examples.items():
        if example.features and isinstance(example.sign, Segment):
            metadata[fingerprint] = example.metadata
            segments.append(example.sign)
            features.append(example.features)
    with suppress(OSError):
        path.unlink(missing_ok=True)  # Removed takes must not survive here if the disk is full.
        if not segments:
            return
        header = {"encoder_key": encoder_key, "features": [*features[0]], "examples": metadata}
        arrays: dict[str, Any] = {
            f"feature_{name}": [row[name] for row in features] for name in features[0]
        }
        with write_atomically(path, durable=False, private=True) as file:
            np.savez(
                file,
                format=TRACK_FORMAT,
                header=np.frombuffer(json.dumps(header).encode(), np.uint8),
                bounds=np.cumsum([0, *(len(segment.times_s) for segment in segments)]),
                times_s=np.concatenate([segment.times_s for segment in segments]),
                limbs=np.concatenate([segment.limbs for segment in segments]),
                **arrays,
            )
