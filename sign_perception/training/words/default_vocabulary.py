"""The default vocabulary of `models/ase`: its candidates, and their selection by measurement."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.training.words.examples import Example

SEPARATOR = ", "
REQUIRED_WORDS = (
    "hello, bye, please, thank you, sorry, i love you, yes, no, again, stop, wait, help, "
    "emergency, appointment, interpreter, meeting, name, bathroom, elevator, where, what, when"
).split(SEPARATOR)
"""A reception dialogue cannot do without these."""
OTHER_CANDIDATES = (
    "morning, night, welcome, nice, meet, how, fine, excuse, good, bad, ok, maybe, slow, fast, "
    "understand, know, forget, right, wrong, same, more, finish, ready, can, all, but, many, "
    "who, why, which, accident, doctor, nurse, hospital, medicine, sick, hurt, "
    "police, fire, danger, stairs, door, room, office, home, school, restaurant, here, left, "
    "library, city, table, chair, visit, phone, email, paper, write, money, pay, key, computer, "
    "book, secretary, deaf, hearing, sign, language, work, robot, want, need, like, go, come, "
    "start, follow, find, show, give, bring, open, close, tell, walk, change, eat, drink, water, "
    "coffee, tea, sleep, play, music, light, family, friend, mother, father, man, woman, son, "
    "happy, sad, tired, hungry, hot, cold, time, now, today, later, before, tomorrow, yesterday, "
    "year"
).split(SEPARATOR)
"""Bare pointing (me, you, there) is not among them, since everyday gestures would trigger it."""
CANDIDATE_WORDS = REQUIRED_WORDS + OTHER_CANDIDATES
STATIC_WORDS = ["i love you"]
LISTED_SYNONYMS = [["bye", "goodbye"], ["eat", "food"], ["now", "today"]]
"""Words that have one sign, though the dictionaries filmed them separately."""
MIN_SUCCESS_RATE = 0.6
"""Of a word's held-out signers, counting one more who succeeds, because most words have few."""


def find_synonyms(examples: Sequence[Example]) -> list[list[str]]:
    """Return the pairs of words that share at least half of the rarer word's dictionary clips."""
    clips = [
        sorted(example.words)
        for example in examples
        if example.source == "dictionary" and max(example.signs.values()) == 1  # Not a wave.
    ]
    counts = Counter(word for words in clips for word in words)
    shared_counts = Counter(pair for words in clips for pair in combinations(words, 2))
    return [
        [first, second]
        for (first, second), count in sorted(shared_counts.items())
        if 2 * count >= min(counts[first], counts[second])
    ]


def measure_words(
    words: Sequence[str], examples: Sequence[Example], scores: FloatArray
) -> dict[str, list[float]]:
    """Return each word's top-1 rate for each signer of `examples`, from `scores` (N, words)."""
    outcomes = defaultdict(list)
    for example, best in zip(examples, scores.argmax(axis=1), strict=True):
        for word in example.words.intersection(words):
            outcomes[word, example.signer].append(words[best] in example.words)
    rates: dict[str, list[float]] = {word: [] for word in words}
    for (word, _), hits in outcomes.items():
        rates[word].append(float(np.mean(hits)))
    return rates


def select_words(rates: dict[str, list[float]], synonyms: Sequence[Sequence[str]]) -> list[str]:
    """Return the words of `rates` that are required or reach `MIN_SUCCESS_RATE`.

    Of two synonyms, the one that comes first stays.
    """
    pairs = {frozenset(pair) for pair in synonyms}
    selected: list[str] = []
    for word, by_signer in rates.items():
        works = (sum(by_signer) + 1) / (len(by_signer) + 1) >= MIN_SUCCESS_RATE
        if (works or word in REQUIRED_WORDS) and not any(
            {word, other} in pairs for other in selected
        ):
            selected.append(word)
    return sorted(selected)
