"""Taught words: a segment is compared with their takes, and nothing is trained."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.taught import TaughtConfig
from sign_perception.core.event import Ranking, rank_candidates
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.observation import Observation
from sign_perception.features.hand_imputation import ImputingNormalizer
from sign_perception.features.posture import BodyNormalizer
from sign_perception.features.segment import Segment
from sign_perception.recognition.taught.take_index import TakeFeatures, TakeIndex
from sign_perception.recognition.taught.trajectory import compute_hand_weight, compute_trajectories
from sign_perception.recognition.words.vocabulary import RankedWords
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.recognition.words.word_scorer import WordScorer

EMBEDDING_LANGUAGE = "ase"
REFERENCE_WORD_COUNT = 25
MIN_DOUBTED_ODDS = 0.2
"""With lower odds for the taught words, a rejected segment is not one of them."""
FEATURES_VERSION = 2
"""Increase it when the features of a take change, so that cached ones are computed again."""


class TaughtWordEncoder:
    """Computes the features by which a segment is compared with taught takes."""

    def __init__(self, network: WordNetwork) -> None:
        self._network = network

    @property
    def cache_key(self) -> str:
        """A text that differs between any two encoders that give different features."""
        return f"{self._network.content_hash[:16]}-{FEATURES_VERSION}"

    def encode_segment(self, segment: Segment) -> dict[str, FloatArray]:
        """Return float32 arrays whose names and shapes do not depend on `segment`."""
        return {
            "embedding": self._network.run_all_views(segment).embedding.astype(np.float32),
            "trajectories": compute_trajectories(segment),
            "hand_weight": np.array([compute_hand_weight(segment)], np.float32),
        }


class TaughtWordScorer:
    """A `WordScorer` for the taught words together with those of `model_scorer`, if any.

    Taught words outside the active vocabulary take no probability from those inside it.
    """

    needs_crops = False
    supports_boxes = False
    normalizer: type[BodyNormalizer] = ImputingNormalizer

    def __init__(
        self, embedding_network: WordNetwork, model_scorer: WordScorer | None, config: TaughtConfig
    ) -> None:
        self._network, self._model_scorer, self._config = embedding_network, model_scorer, config
        self._encoder, self._index = TaughtWordEncoder(embedding_network), TakeIndex(config)
        self.labels = list(model_scorer.labels) if model_scorer else []
        self.default_vocabulary = list(model_scorer.default_vocabulary) if model_scorer else []
        self.synonyms = model_scorer.synonyms if model_scorer else {}
        self.threshold = model_scorer.threshold if model_scorer else config.threshold
        self.takes: dict[str, list[Segment]] = {}
        """The takes of each taught word, without the negative examples."""
        self._words: list[str] = []
        self._confusions: dict[str, dict[str, float]] = {}

    def add_example(
        self, label: str, segment: Segment, features: TakeFeatures | None = None
    ) -> None:
        """Add a take of `label`, or a negative example if `label` is `NO_SIGN`."""
        self._index.add_take(label, features or self._encoder.encode_segment(segment))
        if label == NO_SIGN:
            return
        if label not in self.takes:
            for labels in (self.labels, self.default_vocabulary, self._words):
                if label not in labels:
                    labels.append(label)
        self.takes.setdefault(label, []).append(segment)

    def set_vocabulary(self, words: Sequence[str]) -> None:
        self._words = list(words)
        self._confusions.clear()
        if self._model_scorer:
            self._model_scorer.set_vocabulary(words)

    def add_observation(self, observation: Observation | None, *, is_moving: bool) -> None:
        if self._model_scorer:
            self._model_scorer.add_observation(observation, is_moving=is_moving)

    def rank_labels(self, segment: Segment) -> RankedWords:
        """Rank the taught words, and give the model's words the probability that they leave."""
        config = self._config
        model_ranking, doubt = self._rank_model_labels(segment)
        query = self._encoder.encode_segment(segment)
        active_labels = [word for word in self._words if word in self.takes]
        size_ratio = max(len(active_labels), 1) / REFERENCE_WORD_COUNT
        unknown = config.unknown_similarity + config.size_slope * math.log(size_ratio)
        odds = {}
        for label, similarity in self._index.compute_similarities(query, active_labels).items():
            if model_ranking and similarity > 0:
                word, confidence = model_ranking[0]
                if label != word and self.get_confusions(label).get(word, 0) < config.min_confusion:
                    similarity -= config.disagreement_penalty * confidence
            odds[label] = self._compute_odds(similarity, unknown)
        negative = self._compute_negative_similarity(query)
        total = 1 + sum(odds.values()) + self._compute_odds(negative, unknown)
        # A negative example must be nearly the same movement to overrule the model.
        model_share = 1 / (1 + sum(odds.values()))
        model_share /= 1 + self._compute_odds(negative, config.confusable_similarity)
        probabilities = {label: value / total for label, value in odds.items()}
        for word, confidence in model_ranking:
            probabilities[word] = probabilities.get(word, 0) + confidence * model_share
        if negative > unknown:
            doubt = "not_a_sign"
        elif sum(odds.values()) > MIN_DOUBTED_ODDS:
            doubt = "low_confidence"
        ranking = rank_candidates(list(probabilities), np.array(list(probabilities.values())))
        return RankedWords(ranking, doubt)

    def compute_evidence(self, segments: Sequence[Segment]) -> list[float]:
        config, evidence = self._config, []
        for embedding in self._network.run_single_views(segments).embedding:
            cosines = self._index.compute_cosines(embedding)
            best_cosine = max((cosines[word] for word in self._words if word in cosines), default=0)
            evidence.append(config.evidence_scale * (best_cosine - config.unknown_cosine))
        model_evidence = self._model_scorer and self._model_scorer.compute_evidence(segments)
        return list(map(max, evidence, model_evidence or evidence))

    def find_duplicates(self, segment: Segment) -> Ranking:
        """Return the taught words, active or not, of which `segment` is certainly a take."""
        query = self._encoder.encode_segment(segment)
        similarities = self._index.compute_similarities(query, list(self.takes))
        odds = {
            label: self._compute_odds(similarity, self._config.unknown_similarity)
            for label, similarity in similarities.items()
            if similarity > self._config.duplicate_similarity
        }
        return rank_candidates(
            list(odds), np.array([value / (1 + value) for value in odds.values()])
        )

    def get_confusions(self, label: str) -> dict[str, float]:
        """Return the model's confidence in each word that it ranks for the label's first take."""
        if label not in self._confusions:
            self._confusions[label] = dict(self._rank_model_labels(self.takes[label][0]).ranking)
        return self._confusions[label]

    def find_confusable_pairs(self, labels: Sequence[str]) -> list[tuple[str, str]]:
        """Return the pairs of taught words that are too similar and include one of `labels`."""
        pairs, all_labels = set(), list(self.takes)
        for label in labels:
            takes, totals = self._index.features[label], Counter[str]()
            for take in takes:
                totals.update(self._index.compute_similarities(take, all_labels))
            pairs |= {
                (min(label, other), max(label, other))
                for other, total in totals.items()
                if other != label and total / len(takes) > self._config.confusable_similarity
            }
        return sorted(pairs)

    def _rank_model_labels(self, segment: Segment) -> RankedWords:
        if self._model_scorer is None:
            return RankedWords([], "out_of_vocabulary")
        return self._model_scorer.rank_labels(segment)

    def _compute_negative_similarity(self, query: TakeFeatures) -> float:
        if NO_SIGN not in self._index.features:
            return -math.inf
        return self._index.compute_similarities(query, [NO_SIGN])[NO_SIGN]

    def _compute_odds(self, similarity: float, even_similarity: float) -> float:
        """Return odds that are 1 at `even_similarity`."""
        return math.exp((similarity - even_similarity) / self._config.temperature)
