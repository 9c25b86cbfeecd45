"""A label-synchronous beam search over a lattice, guided by a prior over letter sequences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.recognition.letters.lattice import NO_LETTER, Lattice

NextScorer = Callable[[str], FloatArray]
"""Maps a prefix to the log-prior (K + 1,) of each next letter and, last, of the word's end."""


class Hypothesis(NamedTuple):
    text: str
    acoustic: float
    prior: float

    @property
    def score(self) -> float:
        return self.acoustic + self.prior


def search_lattice(
    lattice: Lattice,
    letters: Sequence[str],
    score_next: NextScorer,
    *,
    beam_width: int,
    margin: float,
) -> list[Hypothesis]:
    """Return the non-empty letter sequences that the search completed, best first.

    It stops when no prefix is within `margin` of the best complete sequence.
    """
    texts, priors, last = [""], np.zeros(1), np.array([NO_LETTER])
    forward, next_scores = lattice.make_initial_scores(), score_next("")[None]
    completed: list[Hypothesis] = []
    best_score = -np.inf
    for _ in range(lattice.chunk_count):
        rows, columns = np.nonzero(np.isfinite(next_scores[:, :-1]))
        forward = lattice.extend_prefixes(forward[rows], last[rows], columns)
        priors = priors[rows] + next_scores[rows, columns]
        bounds = forward.max(axis=1) + priors
        kept = np.argsort(-bounds, kind="stable")[:beam_width]
        kept = kept[bounds[kept] > best_score - margin]
        if not len(kept):
            break
        texts = [texts[rows[index]] + letters[columns[index]] for index in kept]
        forward, priors, last = forward[kept], priors[kept], columns[kept]
        next_scores = np.array([score_next(text) for text in texts])
        final_priors = priors + next_scores[:, -1]
        completed += map(Hypothesis, texts, forward[:, -1].tolist(), final_priors.tolist())
        best_score = max(best_score, (forward[:, -1] + final_priors).max())
    completed.sort(key=lambda hypothesis: -hypothesis.score)
    unique: dict[str, Hypothesis] = {}  # A digraph and its two letters give the same text.
    for hypothesis in completed:
        if np.isfinite(hypothesis.score):
            unique.setdefault(hypothesis.text, hypothesis)
    return list(unique.values())
