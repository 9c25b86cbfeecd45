"""Conversion of motion segments to sign events."""

import math
from collections.abc import Callable, Iterable

from sign_perception.core.event import Event, Ranking, Reason, make_event
from sign_perception.core.labels import NO_SIGN
from sign_perception.features.segment import Segment
from sign_perception.recognition.taught.take_index import TakeFeatures
from sign_perception.recognition.taught.taught_words import TaughtWordScorer
from sign_perception.recognition.words.label_lookup import LabelLookup, resolve_vocabulary
from sign_perception.recognition.words.word_scorer import WordScorer

CONFLICT_CONFIDENCE = 0.9
"""The model's confidence in another word above which a take cannot be taught."""


class WordReader:
    """Classifies segments with one `WordScorer`, to which taught words can be added."""

    def __init__(
        self,
        model_scorer: WordScorer | None,
        make_taught_scorer: Callable[[WordScorer | None], TaughtWordScorer],
    ) -> None:
        """`make_taught_scorer` wraps `model_scorer` once the first taught word is added."""
        self._model_scorer, self._make_taught_scorer = model_scorer, make_taught_scorer
        self.taught = None if model_scorer else make_taught_scorer(None)
        scorer = model_scorer or self.taught
        assert scorer
        self.scorer: WordScorer = scorer
        self.threshold_override = 0.0
        """The user's confidence threshold, or 0 for the scorer's own."""
        self.words: list[str] = []
        """The active vocabulary."""
        self._lookup: LabelLookup | None = None
        self.set_vocabulary(None)

    @property
    def threshold(self) -> float:
        return self.threshold_override or self.scorer.threshold

    def set_vocabulary(self, words: Iterable[str] | None) -> None:
        """Activate `words`, or with None the default vocabulary. A refused list changes nothing."""
        default_words = self.scorer.default_vocabulary
        if words is None:
            self.words = list(default_words)
        else:
            self.words = resolve_vocabulary(words, self.scorer.labels, default_words)
        self.scorer.set_vocabulary(self.words)

    def add_example(
        self, label: str, segment: Segment, features: TakeFeatures | None = None
    ) -> None:
        """Teach one take of `label`, or a negative example if it is `NO_SIGN`.

        `features` are those of `TaughtWordEncoder`, if they are at hand.
        """
        if self.taught is None:
            self.scorer = self.taught = self._make_taught_scorer(self.scorer)
            self.scorer.set_vocabulary(self.words)
        self.taught.add_example(label, segment, features)
        if label not in self.words and label != NO_SIGN:
            self.words.append(label)
            self._lookup = None

    def get_synonyms(self, label: str) -> list[str]:
        """Return the model's other labels for the sign of `label`."""
        return self.scorer.synonyms.get(label, [])

    def find_sign_labels(self, text: str) -> list[str]:
        """Return the label for `text`, as `LabelLookup.find_loose_label` does, and its synonyms."""
        if self._lookup is None:
            self._lookup = LabelLookup(self.scorer.labels, self.scorer.default_vocabulary)
        label = self._lookup.find_loose_label(text)
        return [label, *self.get_synonyms(label)] if label else []

    def find_conflict(self, label: str, segment: Segment) -> Ranking:
        """Return the known signs other than `label` and its synonyms that `segment` certainly is.

        Known signs are all taught words, and the model's default and active words.
        """
        conflicts = self.taught.find_duplicates(segment) if self.taught else []
        if model := self._model_scorer:
            model.set_vocabulary([*dict.fromkeys([*model.default_vocabulary, *self.words])])
            ranking = model.rank_labels(segment).ranking
            model.set_vocabulary(self.words)
            conflicts += [entry for entry in ranking if entry[1] >= CONFLICT_CONFIDENCE]
        own_labels = {label, *self.get_synonyms(label)}
        return [entry for entry in dict(conflicts).items() if entry[0] not in own_labels]

    def classify_segment(self, segment: Segment, log_prior: float = 0.0) -> Event:
        """Return the `sign` or `rejected` event for `segment` as a whole.

        `log_prior` is added to the log-odds of the best word, and the others are scaled with it.
        """
        ranking, doubt = self.scorer.rank_labels(segment)
        if ranking and log_prior:
            best = ranking[0][1]
            scale = 1 / (best + (1 - best) * math.exp(-log_prior))
            ranking = [(word, round(confidence * scale, 4)) for word, confidence in ranking]
        reason = self._find_rejection_reason(segment, ranking, doubt)
        return make_event("sign", ranking, segment.start_s, segment.end_s, reason=reason)

    def find_shadowed_words(self, label: str) -> list[str]:
        """Return the model's other words that the taught `label` resembles and replaces."""
        confusions = self.taught.get_confusions(label) if self.taught else {}
        return [
            word
            for word, confidence in confusions.items()
            if confidence >= self.threshold and word != label
        ]

    def _find_rejection_reason(self, segment: Segment, ranking: Ranking, doubt: Reason) -> Reason:
        if segment.overlong:
            return "too_long"
        if segment.is_imputed:
            return "hands_not_visible"
        is_taught = self.taught and ranking and ranking[0][0] in self.taught.takes
        if segment.is_jitter_only and not is_taught:
            return "not_a_sign"
        return "" if ranking and ranking[0][1] >= self.threshold else doubt
