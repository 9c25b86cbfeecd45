"""A character n-gram model of a language's words and of personal names."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import SearchConfig
from sign_perception.core.track import open_keypoint_file
from sign_perception.model_store.directories import list_shipped_languages

CHARACTERS_FILE = "characters.npz"
BOUNDARY = " "
"""It precedes the first character of a word and follows the last one."""
CONTEXT_LENGTH = 4
COST_STEP = 0.25
"""The stored costs are negative log-probabilities in multiples of this."""
CACHED_CONTEXTS = 20_000


class CharacterModel:
    def __init__(self, symbols: str, contexts: Sequence[str], costs: FloatArray) -> None:
        """`costs` (contexts, symbols) gives the distribution of the symbol after each context."""
        self.columns = {symbol: column for column, symbol in enumerate(symbols)}
        self._rows = {context: row for row, context in enumerate(contexts)}
        self._costs = costs

    def predict_symbol(self, context: str) -> FloatArray:
        """Return the next symbol's probabilities, from the longest stored suffix of `context`."""
        while context not in self._rows:
            context = context[1:]
        return np.asarray(np.exp(self._costs[self._rows[context]] * -COST_STEP))


@cache
def load_character_model(language: str) -> CharacterModel | None:
    """Return the shipped model of the written language that goes with `language`, if any."""
    directory = list_shipped_languages().get(language)
    if directory is None or not (directory / CHARACTERS_FILE).exists():
        return None
    with open_keypoint_file(directory / CHARACTERS_FILE) as stored:
        return CharacterModel(
            stored["symbols"].item(), stored["contexts"].tolist(), stored["costs"]
        )


class CharacterPrior:
    """The prior of free spelling. Letters that the model lacks, and digits, are equiprobable."""

    def __init__(self, letters: Sequence[str], language: str, config: SearchConfig) -> None:
        self._symbols, self._config = [*letters, BOUNDARY], config
        self._is_digit = np.array([letter.isdecimal() for letter in letters])
        self._model = None if self._is_digit.all() else load_character_model(language)
        columns = self._model.columns if self._model else {}
        self._columns = np.array([columns.get(symbol[0], -1) for symbol in self._symbols])
        self._score_context = lru_cache(CACHED_CONTEXTS)(self._compute_scores)

    def score_next(self, prefix: str) -> FloatArray:
        """Return the weighted log-prior of each letter, and of the word's end, after `prefix`."""
        return self._score_context((BOUNDARY + prefix)[-CONTEXT_LENGTH:])

    def _compute_scores(self, context: str) -> FloatArray:
        config, uniform = self._config, 1 / len(self._symbols)
        probabilities = np.full(len(self._symbols), uniform)
        if model := self._model:
            is_known = self._columns >= 0
            probabilities[is_known] = model.predict_symbol(context)[self._columns[is_known]]
        # The uniform share bounds the cost of any letter, so that a clear letter always wins.
        mixed = (1 - config.uniform_share) * probabilities + config.uniform_share * uniform
        scores = config.character_weight * np.log(mixed)
        scores[:-1] += config.letter_bonus
        if context != BOUNDARY:
            scores[:-1] -= config.digit_switch_cost * (self._is_digit != context[-1].isdecimal())
        return np.asarray(scores)
