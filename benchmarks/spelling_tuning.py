"""Fit the weights of `SearchConfig` to the scores of words by signers absent from training."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.spelling_data import FOLDS, list_entries, read_real_words, train_left_out_model
from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import SearchConfig
from sign_perception.core.track import Track
from sign_perception.features.letter_inputs import MISSING_HAND, STEP_S, resample_hands
from sign_perception.features.spelling_hand import SpellingHandSelector
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.letters.word_search import WordSearch

FREE_WEIGHTS = (
    "anchor_weight",
    "absorption_weight",
    "boundary_weight",
    "character_weight",
    "letter_bonus",
    "min_transition",
)
ENTRY_WEIGHTS = ("entry_prior", "max_entry_advantage")
STEP_FACTORS = (1.5, 1.2)
MIN_LIKELIHOOD = 0.01
"""It bounds the loss of a word that no weights can read."""
MIN_GAIN = 0.002


class ScoredWord(NamedTuple):
    label: str
    states: FloatArray


def score_track(scorer: LetterScorer, track: Track, frame_stride: int = 1) -> FloatArray:
    """Return the states (T, K + 3) of every `frame_stride`-th frame of `track`."""
    selector, frames = SpellingHandSelector(), track.decode_observations()[::frame_stride]
    selected = [selector.select_hand(*frame) for frame in frames]
    hands = np.array([MISSING_HAND if hand is None else hand for hand in selected])
    stamps_s = track.stamps_s[::frame_stride]
    steps = resample_hands(stamps_s, hands, np.arange(stamps_s[0], stamps_s[-1], STEP_S))
    scorer.reset_stream()
    padded = [*steps, *[MISSING_HAND] * scorer.lookahead_steps]
    states = [scorer.score_step(hand).to_states() for hand in padded]
    return np.array(states[scorer.lookahead_steps :])


def compute_loss(
    words: Sequence[ScoredWord], alphabet: Alphabet, config: SearchConfig, *, with_entries: bool
) -> float:
    """Return the mean negative log-posterior of the right text or, for entries, of no wrong one."""
    search, likelihoods = WordSearch(alphabet, config), []
    for label, states in words:
        entries = list_entries(label, is_listed=True) if with_entries else []
        reading = search.read_word(states, ExpectedWords(entries))
        likelihoods.append(dict(reading.alternatives).get(label, 0))
        if with_entries:
            entries = list_entries(label, is_listed=False)
            ranking = search.read_word(states, ExpectedWords(entries)).alternatives
            likelihoods.append(1 - sum(value for text, value in ranking if text in entries))
    return float(np.mean([-math.log(value + MIN_LIKELIHOOD) for value in likelihoods]))


def fit_weights(
    words: Sequence[ScoredWord], alphabet: Alphabet, config: SearchConfig, names: Sequence[str]
) -> SearchConfig:
    """Return `config` after a coordinate search over the fields `names`."""
    with_entries = names == ENTRY_WEIGHTS
    best_loss = compute_loss(words, alphabet, config, with_entries=with_entries)
    for name, step in [(name, step) for step in STEP_FACTORS for name in names]:
        for factor in (step, 1 / step):
            while True:
                trial = replace(config, **{name: float(f"{getattr(config, name) * factor:.2g}")})  # type: ignore[arg-type]
                loss = compute_loss(words, alphabet, trial, with_entries=with_entries)
                if loss > best_loss - MIN_GAIN:
                    break
                config, best_loss = trial, loss
        print(f"{name} = {getattr(config, name)}: loss {best_loss:.3f}", flush=True)
    return config


def main() -> None:
    words = []
    for fold in FOLDS:
        scorer = NetworkLetterScorer(train_left_out_model("ase", *fold))
        words += [
            ScoredWord(word.label, score_track(scorer, word.track, frame_stride))
            for word in read_real_words({"val"} if fold == FOLDS[0] else (), fold)
            for frame_stride in (1, 3)
        ]
    config = fit_weights(words, scorer.alphabet, SearchConfig(), FREE_WEIGHTS)
    fit_weights(words, scorer.alphabet, config, ENTRY_WEIGHTS)


if __name__ == "__main__":
    main()
