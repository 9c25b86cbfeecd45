import time
from dataclasses import replace

import pytest

from sign_perception import SignPerceptionError
from sign_perception.model_store import taught_store
from sign_perception.model_store.taught_examples import (
    get_default_taught_directory,
    list_example_files,
)
from sign_perception.pipeline.loader import load_recognizer
from support.spelling import HandScript, read_spelling
from support.takes import make_sign_track, recognize_words, track_simulated_signer
from support.teaching import make_letter_track, make_spanish_takes, save_words


def feed_frames(recognizer, frames, start_s=0):
    """Return each event as (kind, text), or as (kind, reason) for a rejection."""
    events = []
    for observation, offset_s in frames:
        stamp_s = start_s + offset_s
        observation = observation and replace(observation, stamp_s=stamp_s)
        events += recognizer.add_observation(observation, stamp_s)
    return [(event.kind, event.text or event.reason) for event in events]


def teach_track(recognizer, label, track):
    recognizer.start_teaching(label)
    return recognizer.recognize_track(track)[0]


def make_idle_frames(duration_s):
    return [(None, index / 2) for index in range(2 * duration_s)]


def test_the_next_sign_is_saved_and_every_later_recognizer_loads_it():
    recognizer = load_recognizer("ssp")
    recognizer.start_teaching("  Por  Favor ")
    assert feed_frames(recognizer, track_simulated_signer("please")) == [("taught", "por favor")]
    for other in (recognizer, load_recognizer("ssp")):
        assert recognize_words(other, make_sign_track("please", 1)) == ["por favor"]
        assert other.list_taught() == {"por favor": 1}


def test_the_end_of_a_stream_closes_the_sign_that_is_being_taught_but_a_pause_does_not():
    recognizer = load_recognizer("ssp")
    recognizer.start_teaching("gracias")
    assert not feed_frames(recognizer, track_simulated_signer("please")[:75])
    assert not recognizer.pause_stream()
    events = recognizer.flush_stream()
    assert [(event.kind, event.text) for event in events] == [("taught", "gracias")]


def test_a_letter_is_taught():
    recognizer = load_recognizer("ase")
    recognizer.start_teaching("ç")
    script = HandScript("ssp").form_letter("e", 1).hide_hand(1)
    assert feed_frames(recognizer, script.make_observations()) == [("taught", "ç")]
    assert read_spelling(recognizer, script.make_observations(start_s=9))[0] == "ç"


def test_a_cancelled_request_teaches_nothing():
    recognizer = load_recognizer()
    recognizer.start_teaching("tarde")
    recognizer.start_teaching("")
    assert feed_frames(recognizer, track_simulated_signer("yes")) == [("sign", "yes")]
    assert not get_default_taught_directory("ase").exists()


@pytest.mark.parametrize(("idle_s", "next_start_s"), [(31, 32), (0, 3600)])
def test_a_request_expires_by_the_stamps_with_or_without_frames(idle_s, next_start_s):
    recognizer = load_recognizer()
    feed_frames(recognizer, make_idle_frames(1))
    recognizer.start_teaching("tarde")
    events = feed_frames(recognizer, make_idle_frames(idle_s), 1)
    events += feed_frames(recognizer, track_simulated_signer("yes"), next_start_s)
    assert events == [("rejected", "timeout"), ("sign", "yes")]


def test_a_request_expires_by_its_clock_when_no_frame_arrives():
    recognizer, times_s = load_recognizer(), [100.0]
    recognizer.start_teaching("tarde", clock=lambda: times_s[-1])
    times_s.append(129.0)
    assert (recognizer.expire_teaching(), recognizer.is_teaching) == ([], True)
    times_s.append(131.0)
    assert [event.reason for event in recognizer.expire_teaching()] == ["timeout"]
    assert (recognizer.expire_teaching(), recognizer.is_teaching) == ([], False)


def test_real_time_counts_from_the_request_and_not_from_the_last_frame(monkeypatch):
    recognizer, times_s = load_recognizer("ssp"), [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: times_s[-1])
    feed_frames(recognizer, make_idle_frames(1))
    times_s.append(600.0)
    recognizer.start_teaching("sí")
    assert feed_frames(recognizer, track_simulated_signer("yes"), 601) == [("taught", "sí")]
    recognizer.flush_stream()
    recognizer.start_teaching("tarde")
    times_s.append(640.0)
    assert feed_frames(recognizer, make_idle_frames(1)) == [("rejected", "timeout")]


def test_the_rest_of_a_sign_that_outlasts_the_request_gives_no_text():
    recognizer, frames = load_recognizer(), track_simulated_signer("please")
    recognizer.start_teaching("tarde")
    start_s = 30 - frames[len(frames) // 3][1]
    events = feed_frames(recognizer, make_idle_frames(int(start_s) + 1)[:-1])
    assert events + feed_frames(recognizer, frames, start_s) == [("rejected", "timeout")]


@pytest.mark.parametrize("vocabulary", ["", "help,no"])
def test_a_take_of_a_shipped_word_is_a_conflict_whatever_the_vocabulary(vocabulary):
    recognizer = load_recognizer(vocabulary=vocabulary)
    event = teach_track(recognizer, "coffee", make_sign_track("yes"))
    assert (event.kind, event.reason, event.alternatives[0][0]) == ("rejected", "conflict", "yes")
    assert not recognizer.is_teaching
    assert not get_default_taught_directory("ase").exists()
    assert teach_track(recognizer, "yes", make_sign_track("yes")).kind == "taught"


def test_a_take_of_a_taught_word_or_of_a_shipped_letter_is_a_conflict(tmp_path):
    recognizer = load_recognizer(model=save_words(tmp_path, "ssp", make_spanish_takes()))
    for label, track, rival in (
        ("otra vez", make_sign_track("yes", 1), "sí"),
        ("ç", make_letter_track("ssp", "l"), "l"),
    ):
        event = teach_track(recognizer, label, track)
        assert (event.reason, event.alternatives[0][0]) == ("conflict", rival)
    assert len(list_example_files(tmp_path)) == 3


def test_a_taught_word_outside_the_vocabulary_does_not_suppress_one_inside():
    save_words(get_default_taught_directory("ase"), "ase", [("coffee", make_sign_track("yes"))])
    recognizer = load_recognizer(vocabulary="yes,no")
    assert recognize_words(recognizer, make_sign_track("yes", 1)) == ["yes"]


def test_a_word_that_is_taught_under_a_vocabulary_survives_a_change_of_mode(tmp_path):
    model = save_words(tmp_path, "ssp", make_spanish_takes())
    recognizer = load_recognizer(model=model, vocabulary="sí")
    teach_track(recognizer, "no", make_sign_track("no"))
    saved_settings = recognizer.save_settings()
    recognizer.update_settings(vocabulary="ayuda")
    recognizer.restore_settings(saved_settings)
    recognizer.update_settings(mode="words")
    assert recognizer.models.active_words == ["sí", "no"]
    assert recognize_words(recognizer, make_sign_track("no", 1)) == ["no"]


def test_undo_removes_the_takes_in_reverse_order_also_after_a_restart():
    recognizer = load_recognizer("ssp")
    for label, word, seed in (("sí", "yes", 0), ("ayuda", "help", 0), ("sí", "yes", 1)):
        teach_track(recognizer, label, make_sign_track(word, seed))
    assert recognizer.undo_teaching() == "sí"
    recognizer = load_recognizer("ssp")
    assert recognizer.list_taught() == {"ayuda": 1, "sí": 1}
    assert recognizer.undo_teaching() == "ayuda"
    assert not recognize_words(recognizer, make_sign_track("help", 1))
    assert recognizer.undo_teaching() == "sí"
    with pytest.raises(SignPerceptionError, match="no taught take"):
        recognizer.undo_teaching()


def test_forgetting_a_label_restores_the_shipped_word(tmp_path):
    model = save_words(tmp_path, "ase", [("coffee", make_sign_track("yes", n)) for n in (0, 1)])
    recognizer = load_recognizer(model=model)
    assert recognizer.forget_label(" Coffee") == 2
    assert recognize_words(recognizer, make_sign_track("yes")) == ["yes"]
    with pytest.raises(SignPerceptionError, match="not a taught label"):
        recognizer.forget_label("coffee")


def test_forgetting_the_whole_vocabulary_does_not_activate_other_words(tmp_path):
    model = save_words(tmp_path, "csn", make_spanish_takes())
    recognizer = load_recognizer(model=model, vocabulary="sí")
    saved_settings = recognizer.save_settings()
    for label in ("sí", "por favor", "ayuda"):
        recognizer.forget_label(label)
        recognizer.restore_settings(saved_settings)
        assert not recognize_words(recognizer, make_sign_track("help"))


def test_a_request_beyond_the_limit_is_refused_before_the_sign(tmp_path, monkeypatch):
    monkeypatch.setattr(taught_store, "MAX_TAUGHT_EXAMPLES", 3)
    recognizer = load_recognizer(model=save_words(tmp_path, "ssp", make_spanish_takes()))
    with pytest.raises(SignPerceptionError, match=r"limit of 3 .* taught forget"):
        recognizer.start_teaching("no")
    assert not recognizer.is_teaching


def test_with_teaching_off_the_signs_load_and_cannot_be_changed(tmp_path):
    model = save_words(tmp_path, "ssp", make_spanish_takes())
    recognizer = load_recognizer(model=model, teaching=False)
    for change in (recognizer.start_teaching, recognizer.forget_label):
        with pytest.raises(SignPerceptionError, match="teaching is false"):
            change("sí")
    with pytest.raises(SignPerceptionError, match="teaching is false"):
        recognizer.undo_teaching()
    assert len(recognizer.list_taught()) == 3
