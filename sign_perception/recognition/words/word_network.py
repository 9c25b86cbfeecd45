"""The word network on LiteRT."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.litert import load_interpreter
from sign_perception.features.posture import ELBOW
from sign_perception.features.segment import Segment
from sign_perception.features.word_inputs import FRAME_COUNT, build_word_inputs, sample_views


class NetworkOutput(NamedTuple):
    scores: FloatArray
    """The logits (labels + 1,). The last is for "not a sign"."""
    embedding: FloatArray
    """A unit vector (D,). Takes of one sign, by either hand, have a high cosine."""


class WordNetwork:
    """Scores and embeds segments with the network in the file `path`."""

    def __init__(self, path: Path) -> None:
        try:
            self._content = path.read_bytes()
            self._run = load_interpreter(self._content).get_signature_runner()
            # A network with other inputs or outputs fails here.
            output = self._run_views(np.ones((1, FRAME_COUNT, 2, ELBOW + 1, 2)))
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise SignPerceptionError(f"{path}: not a word network ({error})") from error
        self.label_count = output.scores.shape[1] - 1
        self._last_run: tuple[Segment | None, NetworkOutput] = (None, output)
        self._last_batch: tuple[Sequence[Segment], NetworkOutput] = ((), output)

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def run_single_views(self, segments: Sequence[Segment]) -> NetworkOutput:
        """Return one row for each of `segments`. The last result is cached.

        One view is faster and less accurate than all views.
        """
        if self._last_batch[0] is not segments:
            limbs = np.array([segment.sample_limbs(FRAME_COUNT) for segment in segments])
            self._last_batch = segments, self._run_views(limbs)
        return self._last_batch[1]

    def run_all_views(self, segment: Segment) -> NetworkOutput:
        """Return the mean output over the views of `segment`. The last result is cached."""
        if self._last_run[0] is not segment:
            limbs, weights = sample_views(segment)
            scores, embeddings = self._run_views(limbs)
            either_hand = embeddings[:-1].mean(axis=0) + embeddings[-1]
            output = NetworkOutput(weights @ scores, either_hand / np.linalg.norm(either_hand))
            self._last_run = segment, output
        return self._last_run[1]

    def _run_views(self, limbs: FloatArray) -> NetworkOutput:
        inputs = build_word_inputs(limbs).items()
        outputs = [
            self._run(**{name: values[view : view + 1] for name, values in inputs})
            for view in range(len(limbs))
        ]
        scores = np.concatenate([output["scores"] for output in outputs])
        return NetworkOutput(scores, np.concatenate([output["embedding"] for output in outputs]))
