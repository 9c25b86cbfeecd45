"""The choice between signs and spelling, on synthetic events."""

import numpy as np
import pytest

from sign_perception.core.config.arbiter import ArbiterConfig
from sign_perception.core.event import make_event
from sign_perception.features.segment import Segment
from sign_perception.recognition.arbiter import EventArbiter
from sign_perception.recognition.letters.live_letters import HeldLetter
from sign_perception.recognition.letters.word_decoder import DecodedLetters


def make_sign(*, hand_count=1):
    """Return an accepted sign whose hands rise beside the body during the first 0.6 s."""
    times_s = np.linspace(0, 0.6, 10)
    limbs = np.full((10, 2, 22, 2), np.nan)
    limbs[:, 2 - hand_count :] = np.linspace((-0.8, 0.9), (-0.8, 0.7), 10)[:, None, None]
    return make_event("sign", [("yes", 0.9)], 0, 0.6), Segment(0, 0.6, times_s, limbs)


def hold_letters(text, hold_s):
    starts_s = 0.4 + hold_s * np.arange(len(text))
    return [
        HeldLetter(make_event("letter", [(name, 0.95)], start_s, start_s + 0.1), hold_s)
        for name, start_s in zip(text, starts_s.tolist(), strict=True)
    ]


def decide(arbiter, stamp_s, held, *, signs=(), new_count=0, word=""):
    """Return the texts published for one frame, in which the last `new_count` letters are new."""
    decoded = DecodedLetters([letter.event for letter in held[len(held) - new_count :]], held)
    if word:
        decoded.ended, decoded.word = True, make_event("spelled", [(word, 0.95)], 0.4, stamp_s)
    decision = arbiter.decide_events(
        list(signs), decoded, stamp_s=stamp_s, is_close_up=False, has_open_segment=False
    )
    return [event.text for event in decision.events]


@pytest.fixture
def arbiter():
    return EventArbiter(ArbiterConfig())


def test_a_beginners_first_letter_is_not_published_as_a_sign(arbiter):
    assert decide(arbiter, 1, hold_letters("a", 0.6), signs=[make_sign()], new_count=1) == []
    assert decide(arbiter, 3.4, hold_letters("a", 3)) == []
    assert decide(arbiter, 6, hold_letters("as", 3), new_count=1) == ["a", "s"]
    assert decide(arbiter, 7, hold_letters("as", 3), word="as") == ["as"]


def test_a_sign_that_ends_in_a_letter_shape_is_published_when_the_hand_drops(arbiter):
    held = hold_letters("s", 0.6)
    assert decide(arbiter, 1, held, signs=[make_sign()], new_count=1) == []
    assert decide(arbiter, 1.3, held, word="s") == ["yes"]


def test_a_sign_whose_hand_stays_raised_is_published_after_the_timeout(arbiter):
    assert decide(arbiter, 1, hold_letters("s", 0.6), signs=[make_sign()], new_count=1) == []
    assert decide(arbiter, 6, hold_letters("s", 5.6)) == ["yes"]


def test_a_two_handed_sign_excludes_spelling_at_once(arbiter):
    signs = [make_sign(hand_count=2)]
    assert decide(arbiter, 1, hold_letters("th", 0.3), signs=signs, new_count=2) == ["yes"]


@pytest.mark.parametrize(("signs", "expected"), [([], ["t", "h", "th"]), ([make_sign()], ["yes"])])
def test_two_quick_letters_are_a_word_unless_they_are_a_sign(arbiter, signs, expected):
    held = hold_letters("th", 0.3)
    assert decide(arbiter, 1, held, signs=signs, new_count=2, word="th") == expected


@pytest.mark.parametrize(("end_s", "expected_words"), [(1.5, ["drill"]), (6, [])])
def test_brief_letter_shapes_in_a_long_movement_are_not_a_word(arbiter, end_s, expected_words):
    texts = decide(arbiter, end_s, hold_letters("drill", 0.2), new_count=5, word="drill")
    assert [text for text in texts if len(text) > 1] == expected_words
