"""Precision, recall and false accepts at other thresholds, estimated from one run's events."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sign_perception.core.event import Event
from sign_perception.core.labels import NO_SIGN
from sign_perception.evaluation.results import TakeResult

THRESHOLDS = [step / 20 for step in range(1, 20)]
THRESHOLD_REASONS = ("low_confidence", "out_of_vocabulary", "not_a_sign")
"""A rejection for any other reason does not depend on the threshold."""


class LabelSet(NamedTuple):
    """The active words, or letters, and the threshold that they were recognised with."""

    labels: Collection[str]
    threshold: float


def compute_threshold_curve(
    results: Sequence[TakeResult], words: LabelSet, letters: LabelSet
) -> list[dict[str, Any]]:
    """Return the scores at each of `THRESHOLDS`. A score without takes is None.

    It is an estimate: the threshold also influences how a stream is split into signs and
    letters, and the recorded events keep the splits of this run.
    """
    candidates = [
        (result.take.label, _list_candidates(result, letters if result.is_letter else words))
        for result in results
    ]
    negative_count = sum(label == NO_SIGN for label, _ in candidates)
    curve = []
    for threshold in THRESHOLDS:
        published = [
            (label, [text for text, confidence in ranking if confidence >= threshold])
            for label, ranking in candidates
        ]
        hit_count = sum(label in texts for label, texts in published)
        false_accept_count = sum(label == NO_SIGN and bool(texts) for label, texts in published)
        curve.append(
            {
                "threshold": threshold,
                "precision": _divide_counts(hit_count, sum(len(texts) for _, texts in published)),
                "recall": _divide_counts(hit_count, len(results) - negative_count),
                "false_accept_rate": _divide_counts(false_accept_count, negative_count),
            }
        )
    return curve


def _list_candidates(result: TakeResult, active: LabelSet) -> list[tuple[str, float]]:
    """Return each text that some threshold publishes, with the highest threshold that does."""
    candidates = []
    for event in result.events:
        if event.word:
            is_thresholded = event.kind == "sign" or result.is_letter
            candidates.append((event.word, event.confidence if is_thresholded else 1.0))
        elif _is_below_threshold(event, active.threshold):
            text = event.alternatives[0][0]
            if text in active.labels or (result.is_active and text == result.take.label):
                candidates.append((text, event.confidence))
    return candidates


def _is_below_threshold(event: Event, threshold: float) -> bool:
    return event.reason in THRESHOLD_REASONS and 0 < event.confidence < threshold


def _divide_counts(count: int, total: int) -> float | None:
    return round(count / total, 4) if total else None
