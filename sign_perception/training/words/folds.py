"""Cross-validation over signers: each member of the ensemble holds out one fold."""

from collections import Counter
from collections.abc import Collection, Sequence

from sign_perception.training.words.examples import Example

TRAIN_FOLD_COUNT = 4
MAX_HELD_OUT_FRACTION = 0.06
"""A signer with more of the examples than this is never held out, or many words would vanish."""


def assign_folds(examples: Sequence[Example], val_signers: Collection[str]) -> dict[str, int]:
    """Return each signer's fold: 0 for `val_signers`, and 1 to 4 evenly within each source."""
    counts = Counter(example.signer for example in examples)
    sources = {example.signer: example.source for example in reversed(examples)}
    signers = [
        signer
        for signer in sorted(counts, key=lambda name: (sources[name], -counts[name], name))
        if signer not in val_signers and counts[signer] <= MAX_HELD_OUT_FRACTION * len(examples)
    ]
    folds = {signer: 1 + index % TRAIN_FOLD_COUNT for index, signer in enumerate(signers)}
    return folds | dict.fromkeys(val_signers, 0)
