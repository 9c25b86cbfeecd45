from dataclasses import replace

import numpy as np
import pytest

from sign_perception.model_store.directories import get_model_directory
from sign_perception.model_store.words import Calibration, WordsDescription
from sign_perception.recognition.words.vocabulary import Vocabulary

LABELS = ["a", "eat", "food", "no", "thank you", "yes"]
MODEL = WordsDescription("ase", Calibration(1, 0.1, 1, 0.5), [], LABELS, [["eat", "food"]])


def rank_words(words, model=MODEL, **logits):
    scores = np.array([logits.get(label, 0.0) for label in [*LABELS, "no_sign"]])
    return Vocabulary(model, words).rank_words(scores)


@pytest.mark.parametrize("words", [["eat", "yes"], ["eat", "food", "yes"], ["food", "eat"]])
@pytest.mark.parametrize("food_score", [9.5, 10.5])
def test_synonyms_are_one_candidate_named_by_the_first_listed(words, food_score):
    word, confidence = rank_words(words, eat=10, food=food_score).ranking[0]
    assert word == words[0]
    assert confidence > 0.99


@pytest.mark.parametrize(
    ("rival", "reason"), [("eat", "out_of_vocabulary"), ("no_sign", "not_a_sign")]
)
def test_an_inactive_class_takes_confidence_and_gives_the_reason(rival, reason):
    ranking, doubt = rank_words(["yes", "no"], yes=4, **{rival: 10})
    assert [word for word, _ in ranking] == ["yes", "no"]
    assert ranking[0][1] < 0.05
    assert doubt == reason


def test_two_active_words_with_equal_scores_have_low_confidence():
    ranking, doubt = rank_words(["yes", "no"], yes=10, no=10)
    assert (ranking[0][1], doubt) == (pytest.approx(0.5, abs=0.01), "low_confidence")


def test_a_word_that_beats_all_labels_must_still_reach_the_unknown_score():
    model = replace(MODEL, calibration=replace(MODEL.calibration, unknown_score=9))
    assert rank_words(["yes", "no"], yes=6).ranking[0][1] > 0.99
    assert rank_words(["yes", "no"], model, yes=6).ranking[0][1] < 0.05
    assert rank_words(["yes", "no"], model, yes=13).ranking[0][1] > 0.95


@pytest.mark.parametrize("score", [-1e4, 1e4])
def test_extreme_scores_give_finite_confidences(score):
    ranking, _ = rank_words(["yes", "no"], yes=score, no_sign=-score)
    assert all(0 <= confidence <= 1 for _, confidence in ranking)


def test_the_default_vocabulary_has_conversation_words_and_no_two_synonyms():
    shipped = WordsDescription.read_directory(get_model_directory("words", "ase"))
    words = set(shipped.vocabulary)
    assert {"hello", "thank you", "please", "sorry", "yes", "no", "help", "i love you"} < words
    assert {"appointment", "interpreter", "bathroom", "again", "stop", "where"} < words
    assert {"africa", "bowling"} < set(shipped.labels) - words
    assert not [pair for pair in shipped.synonyms if words.issuperset(pair)]
