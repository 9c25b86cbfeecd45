"""Build a character model: python -m sign_perception.training.letters.characters OUTPUT LIST..."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.track import TRACK_FORMAT
from sign_perception.model_store.alphabet import fold_accents
from sign_perception.recognition.letters.character_model import BOUNDARY, CONTEXT_LENGTH, COST_STEP

SYMBOLS = f"abcdefghijklmnopqrstuvwxyzñ{BOUNDARY}"
LIST_MASS = 20_000
"""The total weight of each word list, so that a short list of names counts like a dictionary."""
LENGTH_DECAY = 0.75
"""A word's weight falls by this factor per letter, because spelled words tend to be short."""
SMOOTHING = 4.0
"""The weight of the next shorter context in a context's distribution (Dirichlet smoothing)."""
MIN_CONTEXT_MASS = 2.5
MAX_COST = 8.0


def count_ngrams(word_lists: Sequence[Sequence[str]]) -> dict[str, FloatArray]:
    """Return the weighted counts of the symbol that follows each context."""
    counts: dict[str, FloatArray] = defaultdict(lambda: np.zeros(len(SYMBOLS)))
    for lines in word_lists:
        words = sorted(word for word in set(map(fold_accents, lines)) if _is_spellable(word))
        weights = LENGTH_DECAY ** np.array([max(len(word), 4) for word in words])
        for word, weight in zip(words, weights * LIST_MASS / weights.sum(), strict=True):
            text = BOUNDARY + word + BOUNDARY
            for end in range(1, len(text)):
                for start in range(max(end - CONTEXT_LENGTH, 0), end + 1):
                    counts[text[start:end]][SYMBOLS.index(text[end])] += weight
    return counts


def write_character_model(word_lists: Sequence[Sequence[str]], path: Path) -> None:
    """Write the smoothed and pruned model of `word_lists` to the new file `path`."""
    counts = count_ngrams(word_lists)
    distributions: dict[str, FloatArray] = {}
    for context in sorted(counts, key=lambda context: (len(context), context)):
        if (mass := counts[context].sum()) >= MIN_CONTEXT_MASS:
            backoff = distributions[context[1:]] if context else 1 / len(SYMBOLS)
            distributions[context] = (counts[context] + SMOOTHING * backoff) / (mass + SMOOTHING)
    costs = np.minimum(-np.log(list(distributions.values())), MAX_COST)
    with path.open("xb") as file:
        np.savez_compressed(
            file,
            format=TRACK_FORMAT,
            symbols=SYMBOLS,
            contexts=list(distributions),
            costs=np.rint(costs / COST_STEP).astype(np.uint8),
        )


def _is_spellable(word: str) -> bool:
    return bool(word) and set(word) <= set(SYMBOLS.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the new characters.npz")
    parser.add_argument("lists", type=Path, nargs="+", help="UTF-8 files with one word per line")
    args = parser.parse_args()
    word_lists = [path.read_text(encoding="utf-8-sig").split() for path in args.lists]
    write_character_model(word_lists, args.output)


if __name__ == "__main__":
    main()
