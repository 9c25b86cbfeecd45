"""Questions with the shipped models and the simulated signer's keypoints, without ROS."""

import json

import pytest

from sign_perception.dialogue.question_manager import QuestionManager
from sign_perception.pipeline.loader import load_recognizer
from support.visitor import FRAME_PERIOD_S, add_stamps, leave_room, sign_text, stand_still

STAFF = ["Ruiz, Fátima", "Léo", "Marco"]


class Conversation:
    """A manager whose clock advances with the frames."""

    def __init__(self, language="ase", **settings):
        self.time_s = 100.0
        self.manager = QuestionManager(lambda: self.time_s)
        self.recognizer = self.manager.recognizer = load_recognizer(language, **settings)

    def ask(self, question_id="q", **fields):
        self.manager.handle_request(json.dumps({"id": question_id, **fields}))

    def play(self, observations):
        """Return the words that the recognizer reports for `observations`."""
        words = []
        for observation, time_s in add_stamps(observations, self.time_s + FRAME_PERIOD_S):
            self.time_s = time_s
            self.manager.presence.add_observation(observation, self.time_s)
            events = self.recognizer.add_observation(observation, self.time_s)
            self.manager.add_events(events)
            words += [event.word for event in events if event.word]
        return words

    def advance_clock(self, duration_s):
        self.time_s += duration_s
        self.manager.add_events()

    def take_outcomes(self):
        return [(a.id, a.status, a.text or a.reason) for a in self.manager.take_answers()]


@pytest.fixture
def conversation():
    return Conversation(mode="words", vocabulary="help,please,sorry")


@pytest.mark.parametrize(
    ("fields", "signed_text", "expected_text", "expected_by"),
    [
        ({"choices": ["Yes", "No"]}, "yes", "Yes", "sign"),
        ({"choices": ["Yes, please", "No, thanks"]}, "yes", "Yes, please", "sign"),
        ({"choices": ["Yes", "No"]}, "y-e-s", "Yes", "spelled"),
        ({"choices": ["Yes", "No"]}, "n-o", "No", "spelled"),
        ({"choices": STAFF}, "leo", "Léo", "spelled"),
        ({"choices": [*STAFF, "Help"]}, "ruiz", "Ruiz, Fátima", "spelled"),
        ({"choices": ["101", "214", "Help"]}, "214", "214", "spelled"),
        ({"mode": "digits"}, "214", "214", "spelled"),
        ({"mode": "letters"}, "leo", "leo", "spelled"),
        ({}, "sorry", "sorry", "sign"),
    ],
)
def test_an_answer_is_returned_as_listed(
    conversation, fields, signed_text, expected_text, expected_by
):
    conversation.ask(**fields)
    conversation.play(sign_text(signed_text, signer_id=3) + stand_still(2, signer_id=3))
    (answer,) = conversation.manager.take_answers()
    assert (answer.status, answer.text, answer.by) == ("answered", expected_text, expected_by)
    assert (answer.signer_id, answer.reason) == (3, "")
    assert answer.alternatives[0] == (expected_text, answer.confidence)


def test_an_unrelated_sign_is_no_answer_and_is_the_reason_of_the_timeout(conversation):
    conversation.ask(choices=["yes", "no"], timeout_s=8)
    conversation.play(sign_text("sorry") + stand_still(8))
    (answer,) = conversation.manager.take_answers()
    assert (answer.status, answer.text, answer.by) == ("timeout", "", "")
    assert answer.reason in ("out_of_vocabulary", "low_confidence")


@pytest.mark.parametrize("outcome", ["answered", "timeout", "left", "cancelled"])
def test_the_recognizers_own_settings_hold_after_every_outcome(conversation, outcome):
    conversation.play(stand_still(1))
    conversation.ask(choices=["yes", "no"], timeout_s=5)
    endings = {"answered": sign_text("yes"), "timeout": stand_still(6), "left": leave_room(2)}
    conversation.play(endings.get(outcome, []))
    conversation.ask(cancel=True)
    assert [answer.status for answer in conversation.manager.take_answers()] == [outcome]
    assert conversation.play(sign_text("yes") + sign_text("leo") + sign_text("sorry")) == ["sorry"]


@pytest.mark.parametrize(
    ("user_threshold", "choices", "is_lowered"),
    [(0, ["yes", "no"], True), (0, ["yes", "Marco"], False), (0.9, ["yes", "no"], False)],
)
def test_the_threshold_is_lowered_only_during_a_question_with_signed_choices(
    user_threshold, choices, is_lowered
):
    conversation = Conversation(threshold=user_threshold)
    reader = conversation.recognizer.models.word_reader
    threshold = reader.threshold
    conversation.ask(choices=choices)
    assert (reader.threshold < threshold) == is_lowered
    conversation.ask(cancel=True)
    assert reader.threshold == threshold


def test_a_newer_question_cancels_the_open_one_and_an_invalid_one_does_not():
    conversation = Conversation("ssp")
    conversation.ask("first")
    conversation.ask("second", mode="letters")
    conversation.ask("third", mode="words")
    conversation.ask("first", cancel=True)
    conversation.manager.handle_request("{")
    conversation.advance_clock(21)
    outcomes = conversation.take_outcomes()
    assert [outcome[:2] for outcome in outcomes] == [
        ("first", "cancelled"),
        ("third", "invalid"),
        ("", "invalid"),
        ("second", "timeout"),
    ]
    assert outcomes[-1][2] == "no_camera"


def test_a_timeout_waits_for_the_word_in_progress(conversation):
    conversation.ask(choices=STAFF, timeout_s=2)
    conversation.play(sign_text("ruiz") + stand_still(2))
    assert conversation.take_outcomes() == [("q", "answered", "Ruiz, Fátima")]


def test_a_timeout_does_not_wait_for_endless_signing(conversation):
    observations = sign_text("sorry")
    conversation.ask(choices=["yes", "no"], timeout_s=2)
    middle = len(observations) // 2
    conversation.play(observations[:middle] + observations[middle - 3 : middle + 3] * 25)
    assert [outcome[1] for outcome in conversation.take_outcomes()] == ["timeout"]


def test_a_timeout_starts_with_simulated_time_and_survives_a_step_backward(conversation):
    conversation.time_s = 0.0
    conversation.ask(timeout_s=5)
    for step_s in (1000, 3, -500, 1):
        conversation.advance_clock(step_s)
    assert conversation.take_outcomes() == []
    conversation.advance_clock(1.5)
    assert conversation.take_outcomes() == [("q", "timeout", "no_camera")]


@pytest.mark.parametrize("text", ["yes", "y-e-s"])
def test_what_began_before_the_question_does_not_answer_it(conversation, text):
    observations = sign_text(text)
    conversation.ask("earlier", mode="auto")
    conversation.play(observations[: len(observations) // 2])
    conversation.ask(choices=["yes", "no"])
    conversation.play(observations[len(observations) // 2 :] + stand_still(2))
    assert [outcome[:2] for outcome in conversation.take_outcomes()] == [("earlier", "cancelled")]
    conversation.play(observations + stand_still(1))
    assert conversation.take_outcomes() == [("q", "answered", "yes")]


def test_another_person_does_not_answer(conversation):
    conversation.play(stand_still(1))
    conversation.ask(choices=["yes", "no"])
    conversation.play(sign_text("yes", signer_id=2)[8:])
    (answer,) = conversation.manager.take_answers()
    assert (answer.status, answer.signer_id) == ("left", 1)


def test_a_camera_failure_is_no_departure(conversation):
    conversation.play(stand_still(1))
    conversation.ask(choices=["yes", "no"])
    conversation.manager.presence.reset_stream()
    conversation.advance_clock(5)
    conversation.play(sign_text("yes"))
    assert conversation.take_outcomes() == [("q", "answered", "yes")]


def test_an_answer_is_not_saved_by_an_earlier_teach_request(conversation):
    conversation.recognizer.start_teaching("coffee")
    conversation.ask(choices=["yes", "no"])
    conversation.play(sign_text("yes"))
    assert conversation.take_outcomes() == [("q", "answered", "yes")]
    assert conversation.recognizer.list_taught() == {}


def test_a_touch_answers_only_its_question_and_only_with_a_choice(conversation):
    conversation.ask(choices=[*STAFF, "王"])
    for question_id, text in (("old", "Marco"), ("q", "Peter"), ("q", "王"), ("q", "Marco")):
        conversation.manager.handle_touch(json.dumps({"id": question_id, "text": text}))
    (answer,) = conversation.manager.take_answers()
    assert (answer.status, answer.text, answer.by) == ("answered", "王", "touch")


def test_a_setting_that_changes_during_a_question_takes_effect_afterwards(conversation):
    conversation.ask(choices=["yes", "no"])
    with conversation.manager.suspend_question():
        conversation.recognizer.update_settings(mode="letters")
    assert conversation.play(sign_text("yes") + sign_text("leo") + stand_still(1)) == ["yes", "leo"]
    assert conversation.take_outcomes() == [("q", "answered", "yes")]


def test_the_status_reports_signing_and_the_letters_so_far(conversation):
    conversation.ask(mode="letters")
    statuses = []
    for observation in sign_text("leo") + stand_still(1):
        conversation.play([observation])
        statuses.append(conversation.manager.status)
    assert any(status.signing and status.partial_text == "le" for status in statuses)
    assert (statuses[-1].present, statuses[-1].signing, statuses[-1].partial_text) == (
        True,
        False,
        "",
    )
