"""The taught takes of words, and the similarity of a segment to each taught label."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.taught import TaughtConfig
from sign_perception.core.labels import NO_SIGN
from sign_perception.recognition.taught.trajectory import compute_dtw_distances

TakeFeatures: TypeAlias = Mapping[str, FloatArray]
"""The arrays that `TaughtWordEncoder` computes for a take."""

SHORTLIST_SIZE = 12
"""Only this many labels, the nearest by embedding, get the slower trajectory comparison."""


class TakeIndex:
    """Holds the features of the takes by label."""

    def __init__(self, config: TaughtConfig) -> None:
        self._config = config
        self.features: dict[str, list[TakeFeatures]] = {}
        self._embeddings: FloatArray | None = None

    def add_take(self, label: str, features: TakeFeatures) -> None:
        self.features.setdefault(label, []).append(features)
        self._embeddings = None

    def compute_cosines(self, embedding: FloatArray) -> dict[str, float]:
        """Return the cosine between `embedding` and the nearest take of each label."""
        if not self.features:
            return {}
        if self._embeddings is None:
            takes = (take for takes in self.features.values() for take in takes)
            self._embeddings = np.stack([take["embedding"] for take in takes])
        counts = np.array([len(takes) for takes in self.features.values()])
        maxima = np.maximum.reduceat(self._embeddings @ embedding, counts.cumsum() - counts)
        return dict(zip(self.features, maxima.tolist(), strict=True))

    def compute_similarities(
        self, query: TakeFeatures, labels: Sequence[str] | None = None
    ) -> dict[str, float]:
        """Return the similarity of `query` to the nearest of `labels`, by default of all labels.

        It is 1 for a label's only take, and below 0 for most unrelated signs.
        """
        cosines = self.compute_cosines(query["embedding"])
        candidates = cosines if labels is None else labels
        shortlist = sorted(candidates, key=cosines.__getitem__)[-SHORTLIST_SIZE:]
        if not shortlist:
            return {}
        takes = [take for label in shortlist for take in self.features[label]]
        trajectories = np.stack([take["trajectories"][0] for take in takes])
        distances = compute_dtw_distances(query["trajectories"], trajectories).min(axis=0)
        weights = np.concatenate([take["hand_weight"] for take in takes])
        distances /= (weights + query["hand_weight"]) / 2
        by_take = np.stack([take["embedding"] for take in takes]) @ query["embedding"]
        by_take -= self._config.trajectory_weight * distances
        boundaries = np.cumsum([len(self.features[label]) for label in shortlist])[:-1]
        # The takes of a word are one sign, whereas each negative example is a different movement.
        return {
            label: float(values.max() if label == NO_SIGN else (values.max() + values.mean()) / 2)
            for label, values in zip(shortlist, np.split(by_take, boundaries), strict=True)
        }
