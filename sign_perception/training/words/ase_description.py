"""The vocabulary and calibration of `models/ase`, from scores on held-out signers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.labels import is_single_letter
from sign_perception.model_store.words import Calibration, WordsDescription
from sign_perception.training.words.calibration import ScoredExamples, fit_calibration
from sign_perception.training.words.default_vocabulary import (
    CANDIDATE_WORDS,
    LISTED_SYNONYMS,
    STATIC_WORDS,
    find_synonyms,
    measure_words,
    select_words,
)
from sign_perception.training.words.examples import Example

THRESHOLD = 0.7
INITIAL_CALIBRATION = Calibration(0.9, 0.04, 0.03, THRESHOLD, unknown_score=6.5, size_exponent=0.65)
GRIDS = {
    "unknown_score": (5.5, 6.0, 6.25, 6.5, 6.75, 7.0, 7.5, 8.0),
    "temperature": (0.6, 0.7, 0.8, 0.9, 1.0, 1.2),
    "size_exponent": (0.35, 0.5, 0.65, 0.8, 1.0),
    "other_word_prior": (0.01, 0.02, 0.04, 0.08, 0.15),
    "no_sign_prior": (0.01, 0.03, 0.1, 0.3),
}
TYPICAL_SIGNER_COUNT = 10
OFFSET_PER_LOG_SIGNERS = -0.4
"""A word with more signers than typical scores higher for every input, which this offsets."""
PAIR_COUNT = 30
SMALL_VOCABULARY_SIZE = 15


def describe_ase_words(
    labels: list[str], examples: Sequence[Example], held_out: Sequence[Example], scores: FloatArray
) -> WordsDescription:
    """Return the description of a model of `examples`, which has `scores` for `held_out`."""
    known = set(labels)
    synonyms = find_synonyms(examples)
    synonyms += [pair for pair in LISTED_SYNONYMS if known >= set(pair) and pair not in synonyms]
    candidates = [word for word in CANDIDATE_WORDS if word in known]
    columns = [labels.index(word) for word in candidates]
    vocabulary = select_words(measure_words(candidates, held_out, scores[:, columns]), synonyms)
    static_words = [word for word in STATIC_WORDS if word in known]
    description = WordsDescription(
        "ase",
        INITIAL_CALIBRATION,
        vocabulary,
        labels,
        synonyms,
        static_words,
        _compute_offsets(examples),
    )

    # All takes of one word by one signer count as one, as in training.
    groups = [(example.signer, example.words) for example in held_out]
    sizes = Counter(groups)
    weights = np.array([1 / sizes[group] if group[1] else 1 for group in groups])
    scored = ScoredExamples(
        scores, [e.words for e in held_out], [e.source for e in held_out], weights
    )
    rng = np.random.default_rng(0)
    tested_words = sorted({word for _, words in groups for word in words}.intersection(vocabulary))
    vocabularies = [
        [rng.permutation(tested_words)[:2].tolist() for _ in range(PAIR_COUNT)],
        [rng.permutation(tested_words)[:SMALL_VOCABULARY_SIZE].tolist() for _ in range(6)],
        [vocabulary],
        [vocabulary],
        [[label for label in labels if not is_single_letter(label)]],
    ]
    return replace(
        description, calibration=fit_calibration(description, scored, vocabularies, GRIDS)
    )


def _compute_offsets(examples: Sequence[Example]) -> dict[str, float]:
    pairs = {(word, example.signer) for example in examples for word in example.words}
    counts = Counter(word for word, _ in pairs)
    return {
        word: round(OFFSET_PER_LOG_SIGNERS * float(np.log(count / TYPICAL_SIGNER_COUNT)), 2)
        for word, count in sorted(counts.items())
        if count > TYPICAL_SIGNER_COUNT
    }
