"""The mapping from recognised signs and spelled words to the choices of a question."""

import re
from collections.abc import Sequence

from sign_perception.core.event import Event, Ranking
from sign_perception.model_store.alphabet import fold_accents
from sign_perception.recognition.words.word_reader import WordReader


class ChoiceSet:
    """The choices of one question. `labels` are the signs that select exactly one of them."""

    def __init__(self, choices: Sequence[str], reader: WordReader | None) -> None:
        self.choices = list(dict.fromkeys(choices))
        candidates: dict[str, list[str]] = {}
        for choice in self.choices:
            for label in _find_choice_labels(choice, reader) if reader else ():
                candidates.setdefault(label, []).append(choice)
        self._choice_by_label: dict[str, str] = {}
        for label, label_choices in candidates.items():
            exact_choices = [c for c in label_choices if fold_accents(c) == fold_accents(label)]
            if len(matches := exact_choices or label_choices) == 1:
                self._choice_by_label[label] = matches[0]

    @property
    def labels(self) -> list[str]:
        return list(self._choice_by_label)

    @property
    def is_fully_signed(self) -> bool:
        return len(set(self._choice_by_label.values())) == len(self.choices)

    def match_event(self, event: Event) -> str:
        """Return the choice that `event` selects, or an empty string."""
        if event.kind == "sign":
            return self._choice_by_label.get(event.text, "")
        return event.matched if event.kind == "spelled" else ""

    def rank_choices(self, event: Event) -> Ranking:
        """Return the alternatives of `event` that are choices, best first, each choice once."""
        confidences: dict[str, float] = {}
        for text, confidence in event.alternatives:
            if choice := text if text in self.choices else self._choice_by_label.get(text):
                confidences.setdefault(choice, confidence)
        return list(confidences.items())


def _find_choice_labels(choice: str, reader: WordReader) -> list[str]:
    """Return the labels for `choice`, or else for its first clause, as in "Yes, please"."""
    first_clause = re.split(r"[,.!?]", choice, maxsplit=1)[0]
    labels = reader.find_sign_labels(choice)
    return labels if labels or first_clause == choice else reader.find_sign_labels(first_clause)
