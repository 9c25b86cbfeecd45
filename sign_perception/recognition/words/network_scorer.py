"""The word scorer of the project's own keypoint network."""

import math
from collections.abc import Sequence
from pathlib import Path

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.features.posture import BodyNormalizer
from sign_perception.features.segment import Segment
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.recognition.words.word_scorer import ClassifierScorer


class NetworkWordScorer(ClassifierScorer):
    """A `WordScorer` that runs `network`, whose description is in `directory`."""

    needs_crops = False
    supports_boxes = False
    normalizer: type[BodyNormalizer] = BodyNormalizer

    def __init__(self, directory: Path, network: WordNetwork) -> None:
        super().__init__(directory, network.label_count)
        self._network = network

    def add_observation(self, observation: Observation | None, *, is_moving: bool) -> None:
        """Do nothing, because a segment holds all that the network reads."""

    def compute_scores(self, segment: Segment) -> FloatArray:
        return self._network.run_all_views(segment).scores

    def compute_evidence(self, segments: Sequence[Segment]) -> list[float]:
        if self._vocabulary is None:
            return [-math.inf] * len(segments)
        return self._vocabulary.compute_evidence(self._network.run_single_views(segments).scores)
