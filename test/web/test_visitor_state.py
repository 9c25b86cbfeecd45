"""What the visitor's page shows for each sequence of messages."""

from dataclasses import replace

import pytest

from sign_perception.dialogue.messages import Answer
from sign_perception.web.visitor_state import (
    FEEDBACK_DURATION_S,
    MAX_CHOICES_SHOWN,
    Feedback,
    VisitorState,
)
from support.screen import NOBODY, PRESENT, make_question, make_screen_event


@pytest.fixture
def times_s():
    return [0.0]


@pytest.fixture
def state(times_s):
    state = VisitorState(lambda: times_s[-1])
    state.set_status(PRESENT)
    return state


def get_feedback(state):
    fields = state.build_view()["feedback"]
    return fields and Feedback(**fields)


def test_a_recognised_word_is_shown_for_a_limited_time(state, times_s):
    state.add_event(make_screen_event("sign", "help"))
    assert get_feedback(state) == Feedback("recognized", "help")
    times_s.append(FEEDBACK_DURATION_S)
    assert get_feedback(state) is None


@pytest.mark.parametrize("next_status", [NOBODY, replace(PRESENT, signer_id=2), None])
def test_the_texts_of_a_visitor_are_erased_when_they_leave(state, next_status):
    state.set_statement("Welcome, Julia.")
    state.add_event(make_screen_event("spelled", "julia"))
    state.set_status(next_status)
    state.add_event(make_screen_event("spelled", "julia"))
    assert "julia" not in str(state.build_view()).lower()


@pytest.mark.parametrize("event_comes_first", [True, False])
def test_the_answer_is_shown_as_listed_whichever_topic_arrives_first(state, event_comes_first):
    event = make_screen_event("spelled", "fatima")
    state.set_question(make_question())
    if event_comes_first:
        state.add_event(event)
    state.set_question(make_question("Correct?", ["Yes", "No"], question_id="q2"))
    state.add_answer(Answer("q1", "answered", "Fátima"))
    if not event_comes_first:
        state.add_event(event)
    assert get_feedback(state) == Feedback("answered", "Fátima")


def test_an_answer_to_a_question_that_was_never_shown_is_ignored(state):
    state.add_answer(Answer("other", "answered", "secret"))
    assert get_feedback(state) is None


def test_a_word_that_is_no_choice_is_not_shown_as_understood(state):
    state.set_question(make_question(choices=["Marco"]))
    state.add_event(make_screen_event("spelled", "bob"))
    assert get_feedback(state) == Feedback("unmatched", "bob")


def test_a_movement_that_is_no_sign_gets_advice_only_during_a_question(state):
    rejection = make_screen_event("rejected", reason="not_a_sign")
    state.add_event(rejection)
    assert get_feedback(state) is None
    state.set_question(make_question())
    state.add_event(rejection)
    assert get_feedback(state) == Feedback("rejected", reason="not_a_sign")


def test_a_closed_question_does_not_remain_as_a_statement(state):
    state.set_question(make_question("Who?"))
    state.set_statement("Who?")
    state.set_question(None)
    assert state.build_view()["statement"] == ""


def test_a_question_keeps_its_key_while_its_time_runs_down(state):
    state.set_question(make_question())
    before = state.build_view()["question"]
    state.set_question(replace(make_question(), remaining_s=5))
    assert state.build_view()["question"] == before | {"remaining_s": 5}


def test_a_long_list_is_cut_and_is_searched_without_case_or_accents():
    question = make_question(choices=[*(f"Room {n}" for n in range(9999)), "Fátima Ruiz"])
    result = question.find_choices()
    assert (len(result["choices"]), result["count"]) == (MAX_CHOICES_SHOWN, 10_000)
    assert question.find_choices("ruiz FATI")["choices"] == [{"index": 9999, "text": "Fátima Ruiz"}]
