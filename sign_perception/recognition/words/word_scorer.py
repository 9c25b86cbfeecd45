"""The interface of word scorers, and the part that all trained classifiers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.observation import Observation
from sign_perception.features.posture import BodyNormalizer
from sign_perception.features.segment import Segment
from sign_perception.model_store.words import WordsDescription
from sign_perception.recognition.words.vocabulary import RankedWords, Vocabulary

CACHED_VOCABULARY_COUNT = 4
"""Each question, and each check of a taught take, changes the vocabulary and restores it."""


class WordScorer(Protocol):
    """Ranks the words that a segment may be: a word network, taught words or a paper's model."""

    needs_crops: bool
    """Whether observations must carry the crops of the face and the hands."""
    supports_boxes: bool
    """Whether boxes without keypoints are enough."""
    normalizer: type[BodyNormalizer]
    """The class that must make the postures of the segments."""
    labels: list[str]
    default_vocabulary: list[str]
    synonyms: dict[str, list[str]]
    """For each label that has any, the other labels of the same sign."""
    threshold: float
    """The default confidence threshold."""

    def set_vocabulary(self, words: Sequence[str]) -> None:
        """Rank only `words` from now on. Those that are not in `labels` are ignored."""

    def add_observation(self, observation: Observation | None, *, is_moving: bool) -> None:
        """Process one frame, for a scorer that needs more than the keypoints of a segment."""

    def rank_labels(self, segment: Segment) -> RankedWords:
        """Return the most probable words of the vocabulary, and the reason to doubt them."""

    def compute_evidence(self, segments: Sequence[Segment]) -> list[float] | None:
        """Return each segment's log-odds of being one whole sign, or None if none can be split."""


class ClassifierScorer(ABC):
    """A trained classifier, whose logits are calibrated by the `words.json` in its directory."""

    def __init__(self, directory: Path, label_count: int) -> None:
        self._description = WordsDescription.read_directory(directory)
        if label_count != len(self._description.labels):
            raise SignPerceptionError(f"{directory}: its network and its labels do not match")
        self.labels = self._description.labels
        self.default_vocabulary = self._description.vocabulary
        self.synonyms = self._description.group_synonyms()
        self.threshold = self._description.calibration.threshold
        self._vocabulary: Vocabulary | None = None
        self._get_vocabulary = lru_cache(CACHED_VOCABULARY_COUNT)(self._build_vocabulary)

    def set_vocabulary(self, words: Sequence[str]) -> None:
        self._vocabulary = self._get_vocabulary(tuple(words))

    def _build_vocabulary(self, words: Sequence[str]) -> Vocabulary | None:
        labels = set(self.labels)
        known_words = [word for word in words if word in labels]
        return Vocabulary(self._description, known_words) if known_words else None

    def rank_labels(self, segment: Segment) -> RankedWords:
        if segment.is_hold and not self._description.static_words:
            return RankedWords([], "not_a_sign")
        if self._vocabulary is None or (scores := self.compute_scores(segment)) is None:
            return RankedWords([], "not_a_sign" if self._vocabulary else "out_of_vocabulary")
        ranked = self._vocabulary.rank_words(scores)
        if segment.is_hold and ranked.ranking[0][0] not in self._description.static_words:
            return RankedWords([], "not_a_sign")
        return ranked

    @abstractmethod
    def compute_scores(self, segment: Segment) -> FloatArray | None:
        """Return a logit for each label and one for "not a sign", or None to discard `segment`."""
