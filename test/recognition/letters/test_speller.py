"""The speller and the shipped networks, on keypoints."""

import json
import shutil

import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.observation import Observation
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from support.spelling import HandScript, collect_timed_events, read_spelling

TWINS = [("l", "ll"), ("n", "ñ"), ("r", "rr"), ("u", "v"), ("i", "j"), ("i", "y"), ("i", "z")]


@pytest.fixture(scope="module")
def lse():
    return load_recognizer("ssp")


@pytest.mark.parametrize("name", ["a", "l", "ñ"])
def test_a_letter_is_reported_once_however_long_it_is_held(lse, name):
    assert read_spelling(lse, HandScript("ssp").form_letter(name, 8).make_observations()) == (
        name,
        [name],
    )


@pytest.mark.parametrize(("static", "dynamic"), TWINS)
@pytest.mark.parametrize(
    "view",
    [{}, {"every": 3, "start_s": 1.8e9}, {"left": True, "palm_px": 18, "place_px": (40, 400)}],
    ids=["plain", "10 fps", "left, small and low"],
)
def test_twins_differ_by_motion_wherever_the_hand_is(lse, static, dynamic, view):
    for name in (static, dynamic):
        letters, _ = read_spelling(
            lse, HandScript("ssp").spell_letters(f"a {name} o").make_observations(**view)
        )
        assert letters == f"a {name} o"


@pytest.mark.parametrize(("static", "dynamic"), TWINS[:4])
def test_a_moving_letter_that_is_slow_to_start_never_reports_its_twin(lse, static, dynamic):
    hand = HandScript("ssp").form_letter(static, 0.7).shake_hand().hold_pose(3)
    assert read_spelling(lse, hand.make_observations()) == (dynamic, [dynamic])


def test_a_twin_that_was_reported_before_the_motion_began_is_removed_from_the_word(lse):
    hand = HandScript("ssp").form_letter("a").form_letter("n", 0.9).shake_hand().form_letter("o")
    assert read_spelling(lse, hand.make_observations()) == ("a n ñ o", ["año"])


def test_a_held_twin_and_then_its_motion_are_two_letters_if_a_word_has_them(lse):
    hand = HandScript("ssp").form_letter("h").form_letter("i", 0.7).form_letter("j", 0.1)
    assert read_spelling(lse, hand.form_letter("o").make_observations())[1] == ["hijo"]
    hand = HandScript("ssp").form_letter("t").form_letter("u", 0.7).shake_hand().form_letter("o")
    recognizer = load_recognizer("ssp", expected_words="tuvo,tubo")
    assert read_spelling(recognizer, hand.make_observations()) == ("t u v o", ["tuvo"])


@pytest.mark.parametrize("name", ["a", "e", "n"])
def test_a_bounce_or_a_release_doubles_a_letter_and_a_drift_does_not(lse, name):
    bounced = (
        HandScript("ssp")
        .form_letter(name)
        .move_hand(0, 0.7, 0.17)
        .move_hand(0, -0.7, 0.17)
        .hold_pose(0.5)
    )
    released = HandScript("ssp").form_letter(name).form_letter("release", 0.1).form_letter(name)
    drifted = HandScript("ssp").form_letter(name).move_hand(0.7, -0.3, 2.5).hold_pose(0.5)
    actual = [
        read_spelling(lse, hand.make_observations())[0] for hand in (bounced, released, drifted)
    ]
    assert actual == [f"{name} {name}", f"{name} {name}", name]


def test_a_few_lost_frames_double_no_letter(lse):
    hand = (
        HandScript("ssp")
        .form_letter("a", 0.4)
        .hide_hand(0.14)
        .form_letter("a", 0.4)
        .form_letter("c")
    )
    assert read_spelling(lse, hand.make_observations()) == ("a c", ["ac"])


def test_an_open_hand_gives_no_text_static_or_waving(lse):
    assert read_spelling(
        lse,
        HandScript("ssp").form_letter("release", 2).shake_hand(1).hold_pose(1).make_observations(),
    ) == ("", [])


def test_a_word_ends_when_the_hand_leaves_and_never_while_a_letter_is_held(lse):
    hand = HandScript("ssp").spell_letters("s o l").hold_pose(7).spell_letters("e")
    hand.hide_hand(0.7).spell_letters("m a r")
    assert read_spelling(lse, hand.make_observations(every=3))[1] == ["sole", "mar"]


def test_word_pause_s_is_the_time_for_which_an_open_hand_ends_a_word(lse):
    hand = HandScript("ssp").spell_letters("s o").form_letter("release", 2).spell_letters("l a")
    assert read_spelling(lse, hand.make_observations())[1] == ["so", "la"]
    tolerant = load_recognizer("ssp", word_pause_s=3)
    assert read_spelling(tolerant, hand.make_observations())[1] == ["sola"]


def test_a_hand_that_rests_in_view_below_its_letters_ends_the_word(lse):
    hand = HandScript("ssp").spell_letters("s o l").move_hand(0, 3.5, 0.4).form_letter("m", 0)
    hand.frames[-8:] = np.add(hand.frames[-8:], (0, 3.5, 0))
    timed = collect_timed_events(lse, hand.hold_pose(3).make_observations())
    assert [(event.word, stamp_s < 3.2) for event, stamp_s in timed if event.word] == [
        ("sol", True)
    ]


@pytest.mark.parametrize("every", [1, 3])
def test_letters_are_live_and_the_word_follows_the_hand_by_half_a_second(lse, every):
    hand, formed_s = HandScript("ssp"), []
    for name in "casa":
        formed_s.append(hand.form_letter(name, 0).now_s)
        hand.hold_pose(0.65)
    left_s = hand.now_s
    frames = hand.hide_hand(1).make_observations(every=every)
    *letters, (word, word_s) = collect_timed_events(lse, frames)
    assert (word.kind, word.text) == ("spelled", "casa")
    assert all(
        stamp_s - start_s <= 0.5 for (_, stamp_s), start_s in zip(letters, formed_s, strict=True)
    )
    assert word_s - left_s <= 0.5
    assert word.start <= letters[0][0].start and letters[-1][0].end <= word.end <= left_s + 0.1


@pytest.mark.parametrize(
    ("mode", "expected_words", "symbols"),
    [("digits", "", "2 1 4"), ("digits", "", "3 5 6 7 8 9 0"), ("letters", "B12,Bob", "b 1 2")],
)
def test_digits_are_joined_into_a_number(mode, expected_words, symbols):
    recognizer = load_recognizer(mode=mode, expected_words=expected_words)
    frames = HandScript("ase").spell_letters(symbols).make_observations()
    assert read_spelling(recognizer, frames)[1] == [symbols.replace(" ", "")]


def test_the_higher_of_two_hands_spells(lse):
    spelling = HandScript("ssp").spell_letters("p a z").make_observations(left=True)
    ((idle, _),) = HandScript("ssp").form_letter("c", 0).make_observations(place_px=(150, 400))
    frames = (
        (
            Observation(
                stamp_s, observation.size_px, None, (observation.left_hand, idle.right_hand)
            ),
            stamp_s,
        )
        for observation, stamp_s in spelling
    )
    assert read_spelling(lse, frames)[1] == ["paz"]


def test_a_word_that_a_camera_failure_cuts_off_is_rejected_as_interrupted(lse):
    frames = HandScript("ssp").spell_letters("c a").make_observations()
    assert [event.text for frame in frames for event in lse.add_observation(*frame)] == [*"ca"]
    assert lse.partial_text == "ca"
    assert lse.pause_stream() == []
    frames = HandScript("ssp").spell_letters("d e").make_observations(start_s=60)
    (rejection, _), *later = collect_timed_events(lse, frames)
    assert (rejection.reason, rejection.alternatives[0][0]) == ("interrupted", "ca")
    assert [event.text for event, _ in later] == ["d", "e", "de"]


def test_the_list_can_change_in_the_middle_of_a_word():
    recognizer = load_recognizer("ssp", expected_words="Marco")
    frames = list(HandScript("ssp").spell_letters("m a r c a").make_observations())
    assert read_spelling(recognizer, frames)[1] == ["marca"]
    for frame in frames[:40]:
        recognizer.add_observation(*frame)
    recognizer.update_settings(expected_words=["Marcas", "Toledo"])
    assert read_spelling(recognizer, frames[40:])[1] == ["marcas"]


def test_arbitrary_keypoints_and_stamps_give_only_well_formed_events(lse):
    generator = np.random.default_rng(0)
    stamps_s = np.cumsum(
        generator.choice([0, 0.001, 0.03, 0.1, 0.5, -0.2, 3], 600, p=[0.1, 0.1, 0.6] + [0.05] * 4)
    )
    frames = [
        (Observation(stamp_s, (9, 9), None, (None, generator.normal(size=(21, 3)) * size)), stamp_s)
        for stamp_s, size in zip(stamps_s.tolist(), generator.choice([0, 1, 1e6], 600), strict=True)
    ]
    frames += HandScript("ssp").spell_letters("s i").make_observations(start_s=1000)
    events = [json.loads(event.to_json()) for event, _ in collect_timed_events(lse, frames)]
    assert all(0 <= event["confidence"] <= 1 and event["start"] <= event["end"] for event in events)
    assert events[-1]["text"] == "si"


def test_an_alphabet_is_only_a_directory_whose_keys_may_be_in_any_order(tmp_path):
    directory = shutil.copytree(get_model_directory("letters", "ssp"), tmp_path / "mine")
    for path in (directory / "alphabet.json", directory / "letters.json"):
        text = path.read_text(encoding="utf-8").replace('"ssp",', '"xyz",').replace('"a"', '"ä"')
        path.write_text(json.dumps(json.loads(text), sort_keys=True), encoding="utf-8-sig")
    assert read_spelling(
        load_recognizer("xyz", model=directory),
        HandScript("ssp").spell_letters("d a").make_observations(),
    )[1] == ["dä"]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (
            "alphabet.json",
            lambda content: content.replace(b'"format": 1', b'"format": 2'),
            "upgrade",
        ),
        (
            "alphabet.json",
            lambda content: content.replace(b'"b": {"shape": "b"},', b""),
            '"b" was added',
        ),
        (
            "alphabet.json",
            lambda content: content.replace(b'"twin": "l"', b'"twin": "?"'),
            '"ll" names',
        ),
        ("letters.tflite", lambda content: content[:100], "not a letter network"),
    ],
)
def test_a_bad_letter_model_is_refused(tmp_path, name, change, cause):
    directory = shutil.copytree(get_model_directory("letters", "ssp"), tmp_path / "model")
    (directory / name).write_bytes(change((directory / name).read_bytes()))
    with pytest.raises(SignPerceptionError, match=cause):
        load_recognizer("ssp", model=directory)
