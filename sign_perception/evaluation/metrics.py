"""Top-k accuracy, precision and recall over takes, each with its label and its events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

from tabulate import tabulate

from sign_perception.core.event import Event, Ranking

LabelledEvents = tuple[str, Sequence[Event]]

Z_95 = NormalDist().inv_cdf(0.975)


class Proportion(NamedTuple):
    hits: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval."""
        spread = Z_95 * (self.hits * (self.total - self.hits) / self.total + Z_95**2 / 4) ** 0.5
        centre, weight = self.hits + Z_95**2 / 2, self.total + Z_95**2
        return max(centre - spread, 0) / weight, (centre + spread) / weight

    def __str__(self) -> str:
        if not self.total:
            return "0 of 0"
        low, high = self.interval
        return (
            f"{self.hits / self.total:.1%} ({self.hits} of {self.total}; {low:.0%} to {high:.0%})"
        )


def get_top_event(events: Sequence[Event]) -> Event | None:
    """Return the most confident of a take's `events`, or None if it has none."""
    return max(events, key=lambda event: event.confidence, default=None)


def get_top_ranking(events: Sequence[Event]) -> Ranking:
    """Return the alternatives of a take's most confident event."""
    top_event = get_top_event(events)
    return top_event.alternatives if top_event else []


def compute_top_k(takes: Sequence[LabelledEvents], k: int) -> Proportion:
    """Return the share of takes whose label is among the first `k` of `get_top_ranking`."""
    hits = sum(label in dict(get_top_ranking(events)[:k]) for label, events in takes)
    return Proportion(hits, len(takes))


def compute_recall(takes: Sequence[LabelledEvents]) -> Proportion:
    """Return the share of takes whose label was published."""
    hits = sum(any(event.word == label for event in events) for label, events in takes)
    return Proportion(hits, len(takes))


def compute_precision(takes: Sequence[LabelledEvents]) -> Proportion:
    """Return the share of published words that are correct, counting one per take at most."""
    word_count = sum(bool(event.word) for _, events in takes for event in events)
    return Proportion(compute_recall(takes).hits, word_count)


def compute_text_rate(takes: Sequence[LabelledEvents]) -> Proportion:
    """Return the share of takes for which any word was published."""
    return Proportion(sum(any(event.word for event in events) for _, events in takes), len(takes))


def compute_edit_distance(expected: Sequence[str], actual: Sequence[str]) -> int:
    """Return the Levenshtein distance between two sequences of letters."""
    row = list(range(len(actual) + 1))
    for expected_letter in expected:
        previous_row, row = row, [row[0] + 1]
        for index, actual_letter in enumerate(actual):
            substitution = previous_row[index] + (expected_letter != actual_letter)
            row.append(min(substitution, previous_row[index + 1] + 1, row[-1] + 1))
    return row[-1]


def format_confusion_table(pairs: Iterable[tuple[str, str]]) -> str:
    """Format (label, prediction) pairs with a row per label and a column per prediction."""
    counts = Counter(pairs)
    labels = sorted({label for label, _ in counts})
    predictions = [*labels, *sorted({prediction for _, prediction in counts} - set(labels))]
    rows = [
        [label, *(str(counts[label, prediction] or ".") for prediction in predictions)]
        for label in labels
    ]
    # As a row, the header adds no padding, which keeps an alphabet within 100 columns.
    header = ["", *predictions]
    return tabulate([header, *rows], tablefmt="plain", stralign="right", disable_numparse=True)
