"""The letter decoder, on synthetic scores."""

import pytest

from sign_perception.core.config.letters import LetterConfig
from sign_perception.recognition.letters.letter_scores import IDLE, TRANSITION
from support.letter_scores import ScriptedDecoder, decode_words, make_steps

UNCLEAR_FIST = {"m": 0.25, "n": 0.25, "s": 0.25, "t": 0.25}


@pytest.mark.parametrize("hold_steps", [2, 8, 70, 400])
def test_a_word_with_a_double_letter_is_read_at_any_pace(hold_steps):
    events = ScriptedDecoder().decode_word(make_steps("hello", hold_steps))
    assert [event.text for event in events] == [*"hello", "hello"]


@pytest.mark.parametrize("word", ["xqzk", "wxyv", "qthp", "bartholomewfitzgerald"])
def test_clear_letters_are_never_overridden_and_stay_confident_at_any_length(word):
    (event,) = decode_words(word)
    assert event.text == word
    assert event.confidence > 0.85


def test_the_character_model_decides_an_unclear_letter():
    (event,) = decode_words(make_steps([*"chri", {"s": 0.4, "m": 0.6}, *"tian"]))
    assert event.text == "christian"


def test_wavering_within_one_hold_gives_one_letter():
    hold = [{"s": 0.9, "e": 0.1}] * 20 + [{"s": 0.3, "e": 0.7}] * 8 + [{"s": 0.9, "e": 0.1}] * 20
    events = ScriptedDecoder().decode_word([*make_steps("a", 50), {TRANSITION: 1}, *hold])
    assert [event.text for event in events] == ["a", "s", "as"]


def test_a_short_shape_is_a_letter_in_fast_spelling_and_a_transient_in_slow_spelling():
    transient = [{TRANSITION: 1}] * 2 + [{"u": 0.9, TRANSITION: 0.1}] * 3
    for hold_steps, word in ((3, "four"), (60, "for")):
        steps = make_steps("fo", hold_steps) + transient + make_steps("r", hold_steps)
        assert [event.text for event in decode_words(steps)] == [word]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (make_steps([UNCLEAR_FIST, "x", UNCLEAR_FIST, "q", UNCLEAR_FIST]), "low_confidence"),
        (make_steps([UNCLEAR_FIST, "x", UNCLEAR_FIST, "q", UNCLEAR_FIST], 2), "too_fast"),
        ([{IDLE: 1}] * 20, "not_a_sign"),
        (
            [*make_steps([UNCLEAR_FIST], 3), *[{IDLE: 1, "missing": 1}] * 8] * 3,
            "hands_not_visible",
        ),
        (make_steps("ac" * LetterConfig.max_letters, 3), "too_long"),
    ],
)
def test_spelling_that_is_seen_but_not_read_is_rejected_with_its_reason(steps, reason):
    (event,) = decode_words(steps)
    assert (event.kind, event.text, event.reason) == ("rejected", "", reason)


def test_the_threshold_applies_to_the_word():
    steps = make_steps(["x", {"m": 0.75, "n": 0.25}, "q"])
    assert [event.text for event in decode_words(steps)] == ["xmq"]
    assert [event.reason for event in decode_words(steps, threshold=0.99)] == ["low_confidence"]


def test_a_hand_that_only_passes_through_gives_no_event():
    assert decode_words([{TRANSITION: 1}] * 5) == []


def test_discard_word_drops_the_letters_so_far():
    decoder = ScriptedDecoder(["Li Wei"])
    assert [event.kind for event in decoder.decode_word(make_steps("li"))] == ["letter"] * 2
    decoder.discard_word()
    assert decoder.release_deferred() == []
