"""Fitting of a word model's calibration, so that a confidence is the probability of being right."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.model_store.words import Calibration, WordsDescription
from sign_perception.recognition.words.vocabulary import Vocabulary

GROUP_SHARES = {"active": 0.6, "inactive": 0.15, "foreign": 0.15, "non-sign": 0.1}
"""What a robot is assumed to see, whatever the size of its vocabulary."""
MAX_ROWS_PER_GROUP = 400
ROUND_COUNT = 3


class ScoredExamples(NamedTuple):
    """The scores (N, labels + 1) of a network for examples that it was not trained on."""

    scores: FloatArray
    words: Sequence[Collection[str]]
    """The correct words of each example."""
    sources: Sequence[str]
    weights: FloatArray


class _Trial(NamedTuple):
    vocabulary: Sequence[str]
    scores: FloatArray
    is_correct: FloatArray
    weights: FloatArray


def fit_calibration(
    description: WordsDescription,
    examples: ScoredExamples,
    vocabularies: Sequence[Sequence[Sequence[str]]],
    grids: Mapping[str, Sequence[float]],
) -> Calibration:
    """Return the calibration with the lowest log loss, by coordinate descent from the present one.

    `grids` has the candidate values of each field to fit. Each list in `vocabularies` has the same
    total weight, so that many small vocabularies count as much as one large one.
    """
    rng = np.random.default_rng(0)
    trials = [
        _make_trial(examples, vocabulary, 1 / len(group), rng)
        for group in vocabularies
        for vocabulary in group
    ]
    losses: dict[Calibration, float] = {}

    def get_loss(calibration: Calibration) -> float:
        if calibration not in losses:
            candidate = replace(description, calibration=calibration)
            losses[calibration] = sum(_compute_loss(candidate, trial) for trial in trials)
        return losses[calibration]

    best = description.calibration
    for _ in range(ROUND_COUNT):
        for name, values in grids.items():
            best = min((replace(best, **{name: value}) for value in values), key=get_loss)
    return best


def _make_trial(
    examples: ScoredExamples, vocabulary: Sequence[str], weight: float, rng: np.random.Generator
) -> _Trial:
    """Sample the rows of each group in `GROUP_SHARES`, and weight them by its share."""
    active = set(vocabulary)
    groups = np.array(
        [
            ("inactive" if active.isdisjoint(words) else "active")
            if words
            else ("foreign" if source == "foreign" else "non-sign")
            for words, source in zip(examples.words, examples.sources, strict=True)
        ]
    )
    row_count = round(MAX_ROWS_PER_GROUP * weight**0.5)
    rows, weights = [], []
    for group, share in GROUP_SHARES.items():
        members = rng.permutation(np.flatnonzero(groups == group))[:row_count]
        rows += members.tolist()
        weights += list(
            weight * share * examples.weights[members] / examples.weights[members].sum()
        )
    is_correct = np.array([[word in examples.words[row] for word in vocabulary] for row in rows])
    return _Trial(vocabulary, examples.scores[rows], is_correct, np.array(weights))


def _compute_loss(description: WordsDescription, trial: _Trial) -> float:
    """Return the log loss of the best word's confidence, as a prediction of its being right."""
    probabilities = Vocabulary(description, trial.vocabulary).compute_probabilities(trial.scores)
    rows, best = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    likelihoods = np.where(
        trial.is_correct[rows, best],
        (probabilities * trial.is_correct).sum(axis=1),
        1 - probabilities[rows, best],
    )
    return float(-trial.weights @ np.log(likelihoods + 1e-3))
