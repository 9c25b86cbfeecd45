"""The scores of a model on a dataset, as the data of `report.json`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from sign_perception.core.labels import NO_SIGN, format_names
from sign_perception.datasets.takes import Take
from sign_perception.evaluation.metrics import (
    Proportion,
    compute_precision,
    compute_recall,
    compute_text_rate,
    compute_top_k,
    get_top_event,
)
from sign_perception.evaluation.results import TakeResult
from sign_perception.evaluation.threshold_curve import LabelSet, compute_threshold_curve
from sign_perception.model_store.provenance import Provenance

REPORT_FORMAT = 1
REJECTED = "(rejected)"
"""The outcome of a take that gave events, but no text."""
NO_EVENT = "(nothing)"
SCORE_TITLES = {
    "top_1": "Top-1",
    "top_5": "Top-5",
    "precision": "Precision",
    "recall": "Recall",
    "rejected": "Rejected",
    "false_accept_rate": "False accepts",
}


def build_report(
    results: Sequence[TakeResult],
    provenances: Sequence[Provenance | None],
    words: LabelSet,
    letters: LabelSet,
) -> dict[str, Any]:
    """Return the report. `provenances` has an entry for each model, None if it is unknown."""
    known = [provenance for provenance in provenances if provenance]
    signers = {result.take.signer for result in results}
    leaked_signers = sorted(
        signer for signer in signers if any(source.has_signer(signer) for source in known)
    )
    leaked_take_count = sum(
        any(source.has_take(result.content_hash) for source in known) for result in results
    )
    outcomes = Counter((result.take.label, _get_outcome(result)) for result in results)
    return {
        "format": REPORT_FORMAT,
        "signers_in_training": leaked_signers,
        "takes_in_training": leaked_take_count,
        "warnings": _list_warnings(results, leaked_signers, leaked_take_count, all(provenances)),
        **_compute_scores(results),
        "by_label": _compute_group_scores(results, lambda take: take.label),
        "by_signer": _compute_group_scores(results, lambda take: take.signer),
        "confusion": [
            {"label": label, "guess": outcome, "takes": count}
            for (label, outcome), count in sorted(outcomes.items())
        ],
        "threshold_curve": compute_threshold_curve(results, words, letters),
        "results": [_describe_result(result) for result in results],
    }


def format_score(score: dict[str, Any]) -> str:
    """Format one score of a report. A score that no take contributes to is a dash."""
    return str(Proportion(score["hits"], score["total"])) if score["total"] else "-"


def _get_outcome(result: TakeResult) -> str:
    """Return the label if it was published, or else the most confident other text."""
    if result.take.label in result.words:
        return result.take.label
    top_event = get_top_event([event for event in result.events if event.word])
    return top_event.word if top_event else REJECTED if result.events else NO_EVENT


def _describe_result(result: TakeResult) -> dict[str, Any]:
    top_event = get_top_event(result.events)
    return {
        "path": result.take.columns["path"],
        "label": result.take.label,
        "signer": result.take.signer,
        "guess": top_event.alternatives[0][0] if top_event and top_event.alternatives else NO_EVENT,
        "confidence": top_event.confidence if top_event else None,
        "reason": top_event.reason if top_event else "",
        "said": result.words,
        "correct": result.is_correct,
    }


def _compute_group_scores(
    results: Sequence[TakeResult], get_group: Callable[[Take], str]
) -> dict[str, Any]:
    groups = defaultdict(list)
    for result in results:
        groups[get_group(result.take)].append(result)
    return {name: _compute_scores(group) for name, group in sorted(groups.items())}


def _compute_scores(results: Sequence[TakeResult]) -> dict[str, Any]:
    takes = [(result.take.label, result.events) for result in results]
    signs = [(label, events) for label, events in takes if label != NO_SIGN]
    negatives = [(label, events) for label, events in takes if label == NO_SIGN]
    scores = {
        "top_1": compute_top_k(signs, 1),
        "top_5": compute_top_k(signs, 5),
        "precision": compute_precision(takes),
        "recall": compute_recall(signs),
        "rejected": Proportion(len(signs) - compute_text_rate(signs).hits, len(signs)),
        "false_accept_rate": compute_text_rate(negatives),
    }
    return {"takes": len(takes)} | {name: _serialize_score(score) for name, score in scores.items()}


def _serialize_score(score: Proportion) -> dict[str, Any]:
    if not score.total:
        return {"value": None, "hits": 0, "total": 0, "interval": None}
    interval = [round(bound, 4) for bound in score.interval]
    return {"value": round(score.hits / score.total, 4), **score._asdict(), "interval": interval}


def _list_warnings(
    results: Sequence[TakeResult],
    leaked_signers: list[str],
    leaked_take_count: int,
    has_provenance: bool,
) -> list[str]:
    consequence = "The scores overestimate the accuracy for new signers."
    warnings = []
    if leaked_signers:
        names = format_names(leaked_signers)
        warnings.append(f"TEST SIGNERS WERE IN TRAINING: {names}. {consequence}")
    if leaked_take_count:
        share = f"{leaked_take_count} of {len(results)}"
        warnings.append(f"TEST TAKES WERE IN TRAINING: {share}. {consequence}")
    if unnamed_count := sum(not result.take.signer for result in results):
        warnings.append(
            f"The signer column is empty for {unnamed_count} takes, so their signers cannot be "
            "checked against the training data."
        )
    if not has_provenance:
        warnings.append("The model does not list its training data, so leakage is unchecked.")
    if labels := {result.take.label for result in results if not result.is_active} - {NO_SIGN}:
        names = format_names(labels)
        warnings.append(f"Labels outside the active vocabulary count as missed: {names}.")
    return warnings
