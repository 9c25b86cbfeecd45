import pytest

from sign_perception import Event
from sign_perception.evaluation.metrics import (
    Proportion,
    compute_edit_distance,
    compute_precision,
    compute_recall,
    compute_text_rate,
    compute_top_k,
    format_confusion_table,
)


def make_sign_event(confidence, *words, is_accepted=True):
    return Event(
        kind="sign" if is_accepted else "rejected",
        text=words[0] if is_accepted else "",
        confidence=confidence,
        start=0,
        end=1,
        alternatives=[(word, confidence) for word in words],
    )


@pytest.mark.parametrize(
    ("actual", "expected"), [("a ll i", 0), ("a l i", 1), ("a i", 1), ("a a ll i o", 2), ("", 3)]
)
def test_edit_distance_counts_wrong_missing_and_extra_letters(actual, expected):
    assert compute_edit_distance(["a", "ll", "i"], actual.split()) == expected


def test_the_confusion_table_has_a_column_for_predictions_that_are_not_labels():
    table = format_confusion_table([("f", "t"), ("f", "f"), ("t", "t"), ("t", "t"), ("t", "-")])
    assert [row.split() for row in table.splitlines()] == [[*"ft-"], [*"f11."], [*"t.21"]]


def test_scores_follow_their_definitions():
    takes = [
        ("yes", [make_sign_event(0.9, "yes"), make_sign_event(0.8, "yes")]),
        ("no", [make_sign_event(0.7, "no"), make_sign_event(0.9, "yes", "no")]),
        ("help", [make_sign_event(0.3, "help", is_accepted=False)]),
        ("stop", []),
    ]
    assert (compute_top_k(takes, 1), compute_top_k(takes, 5)) == ((2, 4), (3, 4))
    assert (compute_recall(takes), compute_precision(takes), compute_text_rate(takes)) == (
        (2, 4),
        (2, 4),
        (2, 4),
    )


def test_the_interval_is_wilsons():
    assert Proportion(8, 10).interval == pytest.approx((0.490, 0.943), abs=0.001)
