"""The reading of one finished word: free spelling against the entries of `expected_words`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import SearchConfig
from sign_perception.core.event import MAX_ALTERNATIVES, Ranking
from sign_perception.model_store.alphabet import Alphabet, fold_accents
from sign_perception.recognition.letters.beam_search import Hypothesis, search_lattice
from sign_perception.recognition.letters.character_model import CharacterPrior
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.lattice import Lattice


class WordReading(NamedTuple):
    text: str
    """The text for `sign_text`. It is empty if the steps most probably hold no letter."""
    confidence: float
    """The posterior probability of `text`."""
    alternatives: Ranking
    spelled: str
    """The letters that were made, which may be only a part of a matched entry."""
    matched: str = ""


class WordSearch:
    def __init__(self, alphabet: Alphabet, config: SearchConfig) -> None:
        self._alphabet, self._config = alphabet, config
        self._letters = list(alphabet.letters)
        self._key_letters = [fold_accents(letter) for letter in self._letters]
        self._prior = CharacterPrior(self._letters, alphabet.language, config)

    def read_word(
        self, states: FloatArray, expected: ExpectedWords, live_letters: Sequence[str] = ()
    ) -> WordReading:
        """Return the most probable reading of `states` (T, K + 3).

        `live_letters` are those that the same steps gave.
        """
        config = self._config
        lattice = Lattice(states, self._alphabet, config)
        free = search_lattice(
            lattice,
            self._letters,
            self._prior.score_next,
            beam_width=config.beam_width,
            margin=config.search_margin,
        )
        free = self._merge_twin_readings(lattice, free, live_letters)
        free.append(Hypothesis("", lattice.empty_score, config.empty_prior))
        free.sort(key=lambda hypothesis: -hypothesis.score)
        odds = np.exp([hypothesis.score - free[0].score for hypothesis in free])
        posteriors = dict(
            zip([item.text for item in free], (odds / odds.sum()).tolist(), strict=True)
        )
        if expected.entries:
            return self._match_entries(lattice, free, posteriors, expected)
        text = free[0].text
        return WordReading(text, round(posteriors[text], 4), _rank_texts(posteriors), text)

    def _merge_twin_readings(
        self, lattice: Lattice, free: list[Hypothesis], live_letters: Sequence[str]
    ) -> list[Hypothesis]:
        """Merge into `live_letters` the readings that differ from them only in static twins.

        A dynamic letter starts in its twin's shape, so the lattice hardly separates ñ from nñ.
        The live letters do, by the transition between the two.
        """
        live_text = "".join(live_letters)
        key = self._remove_twins(live_text)
        variants = [item for item in free if self._remove_twins(item.text) == key]
        if not variants:
            return free
        best = max(variants, key=lambda item: item.score)
        acoustic = lattice.score_sequence([self._letters.index(name) for name in live_letters])
        if best.acoustic - acoustic > self._config.twin_margin:
            return free
        score = float(np.logaddexp.reduce([item.score for item in variants]))
        merged = Hypothesis(live_text, score - best.prior, best.prior)
        return [merged, *(item for item in free if item not in variants)]

    def _remove_twins(self, text: str) -> str:
        """Return `text` without each static twin that directly precedes its dynamic letter."""
        for name, letter in self._alphabet.letters.items():
            if letter.twin:
                text = text.replace(letter.twin + name, name)
        return text

    def _match_entries(
        self,
        lattice: Lattice,
        free: list[Hypothesis],
        free_posteriors: dict[str, float],
        expected: ExpectedWords,
    ) -> WordReading:
        """Weigh every entry against "none of these", which is the sum of the `free` readings."""
        config, best = self._config, free[0]
        keys = search_lattice(
            lattice,
            self._key_letters,
            partial(expected.score_next, self._key_letters),
            beam_width=config.entry_beam_width,
            margin=config.entry_search_margin,
        )
        # Odds are relative to the best free reading as an unlisted word.
        entry_prior = config.entry_prior - math.log(
            len(expected.entries) + config.entry_count_offset
        )
        is_clear = free_posteriors[best.text] >= config.clear_confidence
        entry_odds: dict[int, float] = defaultdict(float)
        key_odds: dict[str, float] = defaultdict(float)
        best_keys: dict[int, str] = {}
        for key in keys:
            is_read = key.text == fold_accents(best.text)
            if not is_read and not expected.is_key(key.text):
                continue  # A prefix must be read without the help of the list.
            log_odds = entry_prior - best.prior
            if not is_read:
                is_indel = is_clear and len(key.text) != len(best.text)
                limit = config.max_indel_advantage if is_indel else config.max_entry_advantage
                log_odds = min(log_odds, limit) + key.acoustic - best.acoustic
            for index, weight in expected.find_entries(key.text).items():
                odds = weight * math.exp(min(log_odds, 50))
                entry_odds[index] += odds
                key_odds[key.text] += odds
                best_keys.setdefault(index, key.text)
        unlisted_odds = {
            text: posterior / free_posteriors[best.text]
            for text, posterior in free_posteriors.items()
            if fold_accents(text) not in key_odds or not expected.is_key(fold_accents(text))
        }
        total = sum(entry_odds.values()) + sum(unlisted_odds.values())
        order = sorted(entry_odds, key=lambda index: -entry_odds[index])[:MAX_ALTERNATIVES]
        entries = [
            (expected.entries[index], round(entry_odds[index] / total, 4)) for index in order
        ]
        if entries and entries[0][1] >= config.min_match_confidence:
            (matched, confidence), index = entries[0], order[0]
            return WordReading(
                expected.words[index], confidence, entries, best_keys[index], matched
            )
        for text, odds in unlisted_odds.items():
            key_odds[text] += odds
        text = max(key_odds, key=key_odds.__getitem__)
        confidence = round(key_odds[text] / total, 4)
        ranking = sorted([(text, confidence)] * bool(text) + entries, key=lambda item: -item[1])
        return WordReading(text, confidence, ranking[:MAX_ALTERNATIVES], text)


def _rank_texts(posteriors: dict[str, float]) -> Ranking:
    ranking = [(text, round(posterior, 4)) for text, posterior in posteriors.items() if text]
    return ranking[:MAX_ALTERNATIVES]
