"""The files of a word model, and the description of one that a user trains."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.features.segment import Segment
from sign_perception.model_store.directories import WORDS_NETWORK_FILE, WORDS_WEIGHTS_FILE
from sign_perception.model_store.words import Calibration, WordsDescription
from sign_perception.recognition.words.vocabulary import Vocabulary
from sign_perception.training.calibrate import find_lowest_threshold
from sign_perception.training.weights import save_weights
from sign_perception.training.words.calibration import ScoredExamples, fit_calibration
from sign_perception.training.words.examples import Sign
from sign_perception.training.words.export import export_word_networks

VERIFIED_SEGMENT_COUNT = 10
PRECISION = 0.98
"""Required on a small held-out sample, so that 95% is likely to hold for other people."""
GRIDS = {
    "temperature": (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.3, 1.7, 2.2),
    "no_sign_prior": (0.3, 1.0, 3.0, 10.0),
}


def write_word_networks(
    networks: Sequence[keras.Model],
    signs: Sequence[Sign],
    labels: Sequence[str],
    segments: Sequence[Segment],
    directory: Path,
) -> FloatArray:
    """Export the ensemble, and return its scores (N, labels + 1) for `segments`.

    The weights of the first network are saved too, for fine-tuning.
    """
    save_weights(networks[0], directory / WORDS_WEIGHTS_FILE)
    exported = export_word_networks(
        networks, signs, labels, directory / WORDS_NETWORK_FILE, segments[:VERIFIED_SEGMENT_COUNT]
    )
    return np.stack([exported.run_all_views(segment).scores for segment in segments])


def describe_words(
    language: str,
    vocabulary: list[str],
    labels: list[str],
    synonyms: list[list[str]],
    true_words: Sequence[Collection[str]],
    scores: FloatArray,
    min_threshold: float,
    *,
    unknown_score: float | None = None,
) -> WordsDescription:
    """Return a description that is calibrated on the `scores` of held-out takes."""
    initial = Calibration(
        1, other_word_prior=0.1, no_sign_prior=1, threshold=0, unknown_score=unknown_score
    )
    description = WordsDescription(language, initial, vocabulary, labels, synonyms)
    examples = ScoredExamples(scores, true_words, [""] * len(scores), np.ones(len(scores)))
    calibration = fit_calibration(description, examples, [[vocabulary]], GRIDS)
    ranker = Vocabulary(replace(description, calibration=calibration), vocabulary)
    outcomes = [
        (word in words, confidence)
        for row, words in zip(scores, true_words, strict=True)
        if words
        for word, confidence in ranker.rank_words(row).ranking[:1]
    ]
    threshold = find_lowest_threshold(outcomes, PRECISION, min_threshold)
    return replace(description, calibration=replace(calibration, threshold=threshold))
