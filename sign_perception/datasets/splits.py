"""Selection of the takes for training and for validation."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.takes import Take

VALIDATION_FRACTION = 0.2


def select_trainable_takes(takes: Sequence[Take]) -> list[Take]:
    """Return the takes that may be used for training or calibration."""
    if not (trainable := [take for take in takes if take.split != "test" and not take.is_excluded]):
        raise SignPerceptionError(
            "no take can be used for training: in index.csv, every take has the split test, or "
            "the status recovered or faulty"
        )
    return trainable


def assign_validation_split(
    takes: Sequence[Take], seed: int, *, by_signer: bool = True
) -> list[Take]:
    """Return `takes`, each with the split `train` or `val`.

    Existing `val` takes are kept. Without any, whole signers are held out, up to a fifth of the
    takes. If no signer can be held out, a fifth of each label's takes are.
    """
    generator = random.Random(seed)
    validation_indices = (
        {index for index, take in enumerate(takes) if take.split == "val"}
        or (_hold_out_signers(takes, generator) if by_signer else set())
        or _hold_out_takes(takes, generator)
    )
    return [
        replace(take, split="val" if index in validation_indices else "train")
        for index, take in enumerate(takes)
    ]


def has_disjoint_signers(takes: Sequence[Take]) -> bool:
    """Return whether every `val` take has a named signer who has no `train` take."""
    train_signers, val_signers = (
        {take.signer.casefold() for take in takes if take.split == split}
        for split in ("train", "val")
    )
    return bool(val_signers) and "" not in val_signers and train_signers.isdisjoint(val_signers)


def limit_takes_per_label(takes: Sequence[Take], count: int) -> list[Take]:
    """Return at most `count` takes of each label, chosen round-robin from its signers."""
    groups: dict[str, dict[str, list[Take]]] = defaultdict(lambda: defaultdict(list))
    for take in takes:
        groups[take.label][take.signer].append(take)
    return [
        take
        for by_signer in groups.values()
        for take in islice(filter(None, chain(*zip_longest(*by_signer.values()))), count)
    ]


def _hold_out_signers(takes: Sequence[Take], generator: random.Random) -> set[int]:
    """Return the indices of signers' takes, such that each label keeps a training take."""
    indices_by_signer = defaultdict(list)
    for index, take in enumerate(takes):
        indices_by_signer[take.signer.casefold()].append(index)
    groups = [indices for signer, indices in sorted(indices_by_signer.items()) if signer]
    groups = generator.sample(groups, len(groups))
    remaining_counts, held_out = Counter(take.label for take in takes), set[int]()
    for group in sorted(groups, key=lambda indices: len(indices) > len(takes) / 2):
        label_counts = Counter(takes[index].label for index in group)
        fits = not held_out or len(held_out) + len(group) / 2 <= VALIDATION_FRACTION * len(takes)
        if fits and all(count < remaining_counts[label] for label, count in label_counts.items()):
            held_out.update(group)
            remaining_counts -= label_counts
    return held_out


def _hold_out_takes(takes: Sequence[Take], generator: random.Random) -> set[int]:
    indices_by_label = defaultdict(list)
    for index, take in enumerate(takes):
        indices_by_label[take.label].append(index)
    return {
        index
        for indices in indices_by_label.values()
        if len(indices) > 1
        for index in generator.sample(indices, max(round(VALIDATION_FRACTION * len(indices)), 1))
    }
