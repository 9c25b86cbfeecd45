"""Taught words beside the shipped model."""

import pytest

from sign_perception.core.labels import NO_SIGN
from sign_perception.model_store.taught_examples import extract_word
from sign_perception.pipeline.loader import load_recognizer
from support.takes import make_sign_track


def make_segment(word, seed=0):
    return extract_word(make_sign_track(word, seed))


@pytest.fixture
def reader():
    return load_recognizer().models.word_reader


def test_a_taught_word_outside_the_vocabulary_does_not_suppress_one_inside_it(reader):
    reader.add_example("xyzzy", make_segment("yes"))
    assert reader.classify_segment(make_segment("yes", 1)).text == "xyzzy"
    reader.set_vocabulary(["yes", "no"])
    assert reader.classify_segment(make_segment("yes", 1)).text == "yes"


def test_a_known_sign_conflicts_with_another_label_whatever_the_active_vocabulary(reader):
    reader.set_vocabulary(["help"])
    assert [word for word, _ in reader.find_conflict("coffee", make_segment("yes"))] == ["yes"]
    assert reader.find_conflict("yes", make_segment("yes")) == []
    assert reader.find_conflict("food", make_segment("eat")) == []
    assert reader.words == ["help"]


def test_a_negative_example_removes_a_false_accept_and_keeps_the_taught_word(reader):
    reader.add_example("hola", make_segment("please"))
    reader.set_vocabulary(["hola"])
    reader.add_example(NO_SIGN, make_segment("sorry"))
    event = reader.classify_segment(make_segment("sorry", 1))
    assert (event.reason, event.confidence < 0.01) == ("not_a_sign", True)
    assert reader.classify_segment(make_segment("please", 1)).text == "hola"
    assert reader.words == ["hola"]
