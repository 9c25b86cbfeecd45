"""The calibrated probability of each word of the active vocabulary."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.event import Ranking, Reason, rank_candidates
from sign_perception.model_store.words import WordsDescription

REFERENCE_SIZE = 100
"""The number of active words at which the priors of a `Calibration` hold as they are stored."""
INACTIVE_SYNONYM_WEIGHT = 0.25
"""An inactive label adds this fraction of its odds to an active synonym."""
MIN_SYNONYM_RATIO = 0.1
"""An active synonym with this fraction of the best word's probability is the same sign."""
MAX_LOG_ODDS = 60.0


class RankedWords(NamedTuple):
    ranking: Ranking
    """The most probable words of the active vocabulary, best first."""
    doubt: Reason
    """The reason to report if the first of them is under the threshold."""


class Vocabulary:
    """A softmax over the active `words`, the model's other labels, non-signs and unknown signs.

    Unknown signs have a constant score, so a segment must reach an absolute score as well as beat
    the other labels. A short list such as yes,no therefore does not force a choice.
    """

    def __init__(self, description: WordsDescription, words: Iterable[str]) -> None:
        self.words = list(words)
        calibration = description.calibration
        indices = {label: index for index, label in enumerate(description.labels)}
        self._active = np.array([indices[word] for word in self.words])
        self._temperature = calibration.temperature
        self._offsets = np.zeros(len(indices) + 1, np.float32)
        for label, offset in description.score_offsets.items():
            self._offsets[indices[label]] = offset

        size_factor = (len(self.words) / REFERENCE_SIZE) ** calibration.size_exponent
        self._priors = np.full(len(indices) + 1, calibration.other_word_prior * size_factor)
        self._priors[:-1] = self._priors[:-1].clip(max=1)
        self._priors[-1] = calibration.no_sign_prior * size_factor
        self._priors[self._active] = 1
        self._unknown_logit = -math.inf
        if calibration.unknown_score is not None:
            self._unknown_logit = calibration.unknown_score / self._temperature + math.log(
                size_factor
            )

        positions = {word: position for position, word in enumerate(self.words)}
        self._active_synonyms: dict[int, list[int]] = {}
        self._inactive_synonyms: dict[int, int] = {}
        synonyms = description.group_synonyms()
        for position, word in enumerate(self.words):
            for synonym in synonyms.get(word, ()):
                if synonym in positions:
                    self._active_synonyms.setdefault(position, []).append(positions[synonym])
                else:
                    self._inactive_synonyms.setdefault(indices[synonym], indices[word])
        self._priors[list(self._inactive_synonyms)] = INACTIVE_SYNONYM_WEIGHT

    def compute_probabilities(self, scores: FloatArray) -> FloatArray:
        """Return (..., active words) for the network's `scores` (..., labels + 1)."""
        odds = self._compute_odds(scores)
        for synonym, word in self._inactive_synonyms.items():
            odds[..., word] += odds[..., synonym]
            odds[..., synonym] = 0
        return np.asarray(odds[..., self._active] / odds.sum(axis=-1, keepdims=True))

    def compute_evidence(self, scores: FloatArray) -> list[float]:
        """Return the log-odds that each row of `scores` is that of one whole sign of the model."""
        odds = self._compute_odds(scores)
        return list(np.log(odds[:, :-1].sum(axis=1) / odds[:, -1]).tolist())

    def rank_words(self, scores: FloatArray) -> RankedWords:
        """Rank the active words. Synonyms are one candidate, named by the one listed first."""
        probabilities = self.compute_probabilities(scores)
        best = int(probabilities.argmax())
        group = [best, *self._active_synonyms.get(best, ())]
        total, minimum = probabilities[group].sum(), MIN_SYNONYM_RATIO * probabilities[best]
        first_listed = min(position for position in group if probabilities[position] >= minimum)
        probabilities[group], probabilities[first_listed] = 0, total
        return RankedWords(rank_candidates(self.words, probabilities), self._find_doubt(scores))

    def _find_doubt(self, scores: FloatArray) -> Reason:
        best = int(scores.argmax())
        if best == len(scores) - 1:
            return "not_a_sign"
        is_active = best in self._active or best in self._inactive_synonyms
        return "low_confidence" if is_active else "out_of_vocabulary"

    def _compute_odds(self, scores: FloatArray) -> FloatArray:
        """Return unnormalised probabilities. The last is that of non-signs and unknown signs."""
        logits = (scores + self._offsets) / self._temperature
        largest = logits.max(axis=-1, keepdims=True).astype(float)
        odds = (
            np.exp(np.maximum(logits - largest.astype(logits.dtype), -MAX_LOG_ODDS)) * self._priors
        )
        unknown_logit = np.minimum(self._unknown_logit - largest, MAX_LOG_ODDS)
        odds[..., -1:] += np.exp(np.maximum(unknown_logit, -MAX_LOG_ODDS))
        return np.asarray(odds)
