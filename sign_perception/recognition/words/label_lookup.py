"""The labels of a model that a user's words stand for."""

import difflib
import logging
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import FileEntry, describe_entry, is_single_letter, normalize_label
from sign_perception.model_store.alphabet import fold_accents

MAX_REPORTED_ENTRIES = 5
MAX_COMPARED_LENGTH = 60
PUNCTUATION = re.compile(r"[^\w\s']+")
NUMBER_WORDS = "zero,one,two,three,four,five,six,seven,eight,nine,ten"
WORDS_BY_NUMERAL = {str(number): word for number, word in enumerate(NUMBER_WORDS.split(","))}

log = logging.getLogger(__name__)


class LabelLookup:
    """Finds one of `labels` for a text. A single letter counts only if it is in `default_words`."""

    def __init__(self, labels: Iterable[str], default_words: Collection[str]) -> None:
        self._labels = {label for label in labels if not is_single_letter(label)}
        self._labels.update(default_words)

    @cached_property
    def _labels_by_folded_text(self) -> dict[str, str]:
        return {fold_accents(label): label for label in sorted(self._labels, reverse=True)}

    def find_label(self, text: str) -> str | None:
        """Return the label that equals `text`, or else one that differs only in its accents."""
        text = normalize_label(text)
        return text if text in self._labels else self._labels_by_folded_text.get(fold_accents(text))

    def find_loose_label(self, text: str) -> str | None:
        """Return the label of `text`, also if `text` has punctuation or is a numeral up to 10."""
        bare_text = PUNCTUATION.sub(" ", text).strip()
        variants = dict.fromkeys([text, bare_text, WORDS_BY_NUMERAL.get(bare_text, text)])
        return next(filter(None, map(self.find_label, variants)), None)

    def describe_unknown_entry(self, entry: str) -> str:
        """Return `entry` for an error message, with the nearest labels unless it is from a file."""
        text = normalize_label(entry)[:MAX_COMPARED_LENGTH]
        nearest = (
            [] if isinstance(entry, FileEntry) else difflib.get_close_matches(text, self._labels)
        )
        return describe_entry(entry) + (f" (nearest: {', '.join(nearest)})" if nearest else "")


def resolve_vocabulary(
    entries: Iterable[str], labels: Iterable[str], default_words: Collection[str] = ()
) -> list[str]:
    """Return the label of each of `entries`, in order and without repetitions."""
    lookup, words = LabelLookup(labels, default_words), dict[str, None]()
    letters, unknown_entries = [], []
    for entry in dict.fromkeys(entries):
        if label := lookup.find_label(entry):
            words[label] = None
        elif is_single_letter(text := normalize_label(entry)):
            letters.append(describe_entry(entry))
        elif text:
            unknown_entries.append(entry)
    if letters:
        log.warning("vocabulary: single letters are not read as words: %s", ", ".join(letters))
    if unknown_entries:
        reported = map(lookup.describe_unknown_entry, unknown_entries[:MAX_REPORTED_ENTRIES])
        other_count = len(unknown_entries) - MAX_REPORTED_ENTRIES
        suffix = f" and {other_count} more" if other_count > 0 else ""
        raise SignPerceptionError(
            f"vocabulary: the model does not know {', '.join(reported)}{suffix}. "
            "`sign-perception models --words [--model DIR]` lists its words"
        )
    if not words:
        raise SignPerceptionError("vocabulary: it has no words")
    return list(words)
