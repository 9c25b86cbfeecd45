import pytest

from sign_perception.datasets.splits import (
    assign_validation_split,
    has_disjoint_signers,
    limit_takes_per_label,
    select_trainable_takes,
)
from sign_perception.datasets.takes import Take


def make_takes(labels_by_signer):
    pairs = labels_by_signer.items()
    return [Take(None, label, signer, "", {}) for signer, labels in pairs for label in labels]


@pytest.mark.parametrize("seed", range(5))
def test_whole_signers_are_held_out_except_the_only_signer_of_a_label(seed):
    takes = make_takes({**dict.fromkeys("pqrstuvwx", "aabb"), "y": "abc"})
    takes = assign_validation_split(takes, seed)
    assert has_disjoint_signers(takes)
    assert len({take.signer for take in takes if take.split == "val"}) == 2
    assert {take.label for take in takes if take.split == "train"} == set("abc")


def test_takes_are_held_out_if_there_is_one_signer():
    takes = assign_validation_split(make_takes({"ana": "aaabbbc"}), 0)
    assert sorted(take.label for take in takes if take.split == "val") == ["a", "b"]
    assert not has_disjoint_signers(takes)


def test_limit_on_takes_keeps_every_signer():
    takes = limit_takes_per_label(make_takes({"ana": "aaaaa", "bea": "aab"}), 3)
    assert [take.signer[0] + take.label for take in takes] == ["aa", "ba", "aa", "bb"]


def test_recovered_faulty_and_test_takes_are_not_trainable():
    takes = [
        Take(None, status, "", "", {"status": status}) for status in ("Recovered", "faulty", "")
    ]
    assert select_trainable_takes([*takes, Take(None, "a", "", "test", {})]) == takes[2:]
