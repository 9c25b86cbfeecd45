"""The takes that a recording session still has to request."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sign_perception.core.labels import is_single_letter
from sign_perception.datasets.takes import Take

OTHER_HAND = {"right": "left", "left": "right"}


class Prompt(NamedTuple):
    label: str
    hand: str
    take_number: int
    take_count: int
    is_letter: bool


def list_remaining_prompts(
    labels: Sequence[str],
    takes: Sequence[Take],
    signer: str,
    take_counts: dict[str, int],
    alphabet: Collection[str],
) -> list[Prompt]:
    """Return the prompts that `takes` do not satisfy. `take_counts` is by hand.

    All labels are requested with one hand and then with the other, as in the LSE paper.
    """
    recorded_counts = Counter(
        (take.label, take.columns.get("hand"))
        for take in takes
        if take.signer.casefold() == signer.casefold()
        and not take.is_excluded
        and take.path.exists()
    )
    return [
        Prompt(label, hand, index + 1, count, is_single_letter(label) or label in alphabet)
        for hand, count in take_counts.items()
        for label in labels
        for index in range(recorded_counts[label, hand], count)
    ]
