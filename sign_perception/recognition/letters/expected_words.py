"""The entries of `expected_words`, indexed by the letter sequences that select them."""

import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.labels import describe_entry
from sign_perception.model_store.alphabet import PLAIN_LATIN, fold_accents

WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
"""Letters and digits, with the hyphens and apostrophes between them, which are not spelled."""
PART_WEIGHT = 0.3
"""The prior of a first name or a surname, relative to the whole entry."""
PREFIX_WEIGHT = 0.006
"""The prior of a prefix. A common word then abbreviates an entry only of a short list."""
PLAIN_WEIGHT = 0.3
"""The prior of spelling ñ as n, or ø as o."""
MIN_PREFIX_LENGTH = 3
MAX_PART_WORDS = 6
MAX_PREFIX_KEYS = 20

log = logging.getLogger(__name__)


class ExpectedWords:
    """A *key* is a sequence of letters that spells an entry, or some of its words."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries: list[str] = []
        """The entries exactly as listed, without duplicates and without those with no letter."""
        self.words: list[str] = []
        """The text of each entry for `sign_text`, in lower case and without accents."""
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        self._continued_keys: set[str] = set()
        by_text: dict[str, str] = {}
        for entry in entries:
            by_text.setdefault(" ".join(WORD.findall(fold_accents(entry))), entry)
        if (unspellable := by_text.pop("", "")).strip():
            log.warning("expected_words: %s has no letter or digit", describe_entry(unspellable))
        for index, (text, entry) in enumerate(by_text.items()):
            self.entries.append(str(entry))
            self.words.append(text)
            self._add_keys(index, text, 1)
            if not text.isascii():
                self._add_keys(index, text.translate(PLAIN_LATIN), PLAIN_WEIGHT)
        self._keys = sorted(self._weights)
        characters = set("".join(self.words))
        self.has_digits = any(map(str.isdecimal, characters))
        self.has_letters = any(map(str.isalpha, characters))

    def is_key(self, text: str) -> bool:
        return text in self._weights

    def can_continue(self, text: str) -> bool:
        """Return whether `text` is the key of some words of an entry that has further words."""
        return text in self._continued_keys

    def score_next(self, letters: Sequence[str], prefix: str) -> FloatArray:
        """Return 0 for each of `letters` that extends `prefix` toward a key, and else -inf.

        A last value says in the same way whether `prefix` itself selects an entry.
        """
        is_allowed = [self._starts_key(prefix + letter) for letter in letters]
        return np.where([*is_allowed, bool(self.find_entries(prefix))], 0, -np.inf)

    def find_entries(self, text: str) -> dict[int, float]:
        """Return the prior weight of each entry index for which `text` is a key or starts one."""
        if text in self._weights:
            return self._weights[text]
        if len(text) < MIN_PREFIX_LENGTH or not text.isalpha():  # 214 does not abbreviate 2140.
            return {}
        start = bisect_left(self._keys, text)
        keys = [key for key in self._keys[start : start + MAX_PREFIX_KEYS] if key.startswith(text)]
        return {index: PREFIX_WEIGHT for key in keys for index in self._weights[key]}

    def _starts_key(self, text: str) -> bool:
        index = bisect_left(self._keys, text)
        return index < len(self._keys) and self._keys[index].startswith(text)

    def _add_keys(self, index: int, text: str, weight: float) -> None:
        words = re.split("[ -]", text.replace("'", ""))
        self._weights["".join(words)].setdefault(index, weight)
        for key, is_continued in _list_parts(words):
            self._weights[key].setdefault(index, weight * PART_WEIGHT)
            if is_continued:
                self._continued_keys.add(key)


def _list_parts(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield the keys of the proper parts of `words`, each with whether more words follow it."""
    if len(words) > 1:
        for start, stop in combinations(range(min(len(words), MAX_PART_WORDS) + 1), 2):
            yield "".join(words[start:stop]), stop < len(words)
        for middle in range(2, min(len(words), MAX_PART_WORDS)):
            yield words[0] + words[middle], middle < len(words) - 1
