"""Recognition of the words and letters that `teach` has saved."""

from dataclasses import replace

import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.track import Track
from sign_perception.pipeline.loader import load_recognizer
from support.spelling import HandScript, read_spelling
from support.takes import make_sign_track, recognize_words, run_cli, write_dataset
from support.teaching import SPANISH_WORDS, make_letter_track, make_spanish_takes


@pytest.fixture
def teach_model(tmp_path, capsys):
    """Teach (label, track) pairs, and return the model directory."""

    def teach_model(takes, language):
        rows = [(label, "ana", *rest) for label, *rest in takes]
        dataset, model = write_dataset(tmp_path / "dataset", rows), tmp_path / "model"
        status, _, stderr = run_cli(
            capsys, "teach", "--language", language, "--out", model, dataset
        )
        assert status == 0, stderr
        return model

    return teach_model


def mirror_track(track):
    def mirror_points(points):
        return None if points is None else points * (-1, 1, 1) + (640, 0, 0)

    def mirror_observation(observation):
        body, hands = mirror_points(observation.body)[order], observation.hands[::-1]
        return replace(observation, body=body, hands=tuple(map(mirror_points, hands)))

    order = [0, 4, 5, 6, 1, 2, 3, *(point + (1 if point % 2 else -1) for point in range(7, 25))]
    return Track.from_observations(
        (mirror_observation(observation), stamp_s)
        for observation, stamp_s in track.decode_observations()
    )


def remove_hands(track, indices):
    return Track.from_observations(
        (replace(observation, hands=(None, None)) if index in indices else observation, stamp_s)
        for index, (observation, stamp_s) in enumerate(track.decode_observations())
    )


def test_one_take_teaches_a_word_of_a_new_language_and_other_signs_are_rejected(teach_model):
    recognizer = load_recognizer(model=teach_model(make_spanish_takes(), "csn"))
    for label, word in SPANISH_WORDS.items():
        assert recognize_words(recognizer, make_sign_track(word, 1)) == [label]
        assert recognize_words(recognizer, mirror_track(make_sign_track(word, 2))) == [label]
    for unknown_word in ("no", "thank you"):
        events = recognizer.recognize_track(make_sign_track(unknown_word))
        assert [event.kind for event in events] == ["rejected"]


def test_a_take_without_rests_teaches_a_sign_and_is_recognised(teach_model):
    def trim_track(track):
        middle = slice(len(track.stamps_s) * 2 // 5, len(track.stamps_s) * 2 // 3)
        return Track(track.stamps_s[middle], track.tables[middle])

    takes = [(label, trim_track(track)) for label, track in make_spanish_takes()]
    recognizer = load_recognizer(model=teach_model(takes, "csn"))
    assert recognize_words(recognizer, trim_track(make_sign_track("please", 1))) == ["por favor"]
    assert recognize_words(recognizer, make_sign_track("yes", 1)) == ["sí"]


def test_a_take_without_rests_that_is_too_slow_for_the_gate_is_taught(teach_model):
    def freeze_track(track):
        return Track(track.stamps_s[:20], track.tables[[len(track.stamps_s) // 2] * 20])

    takes = [(label, freeze_track(track)) for label, track in make_spanish_takes()]
    recognizer = load_recognizer(model=teach_model(takes, "csn"))
    assert recognize_words(recognizer, freeze_track(make_sign_track("yes", 1))) == ["sí"]


def test_a_single_letter_is_a_word_if_the_index_says_so(teach_model):
    model = teach_model([("I", make_sign_track("please"), {"kind": "word"})], "ins")
    recognizer = load_recognizer(model=model, vocabulary="i")
    assert recognize_words(recognizer, make_sign_track("please", 1)) == ["i"]


def test_a_sign_is_recognised_although_the_tracker_loses_the_hand_for_half_of_it(teach_model):
    recognizer = load_recognizer(model=teach_model(make_spanish_takes(), "csn"))
    track = make_sign_track("please", 1)
    frame_count = len(track.stamps_s)
    gap = range(frame_count * 9 // 20, frame_count * 3 // 5)
    assert recognize_words(recognizer, remove_hands(track, gap)) == ["por favor"]
    assert not recognize_words(recognizer, remove_hands(track, range(frame_count)))


def test_a_vocabulary_selects_among_taught_and_shipped_words(teach_model):
    model = teach_model([*make_spanish_takes(), ("no, gracias", make_sign_track("sorry"))], "ase")
    recognizer = load_recognizer(model=model, vocabulary='SÍ,no,"No, gracias"')
    outputs = [recognize_words(recognizer, make_sign_track(w, 1)) for w in ("yes", "no", "sorry")]
    assert outputs == [["sí"], ["no"], ["no, gracias"]]
    assert not recognize_words(recognizer, make_sign_track("help", 1))
    with pytest.raises(SignPerceptionError, match="nearest: ayuda"):
        load_recognizer(model=model, vocabulary="ayudar")


def test_a_new_alphabet_of_static_and_dynamic_letters_is_spelled_with_either_hand(teach_model):
    takes = [(label, make_letter_track("ssp", pose)) for label, pose in ("δc", "λl", "ωb")]
    shake = HandScript("ssp").form_letter("l", 0.3).shake_hand().hold_pose(0.3)
    model = teach_model([*takes, ("ψ", Track.from_observations(shake.make_observations()))], "gss")
    script = HandScript("ssp").spell_letters("c l b")
    script.move_hand(0, 0.6, 0.15).move_hand(0, -0.6, 0.15).hold_pose(0.5)
    script.form_letter("l", 0.1).shake_hand(0.5).hold_pose(0.3).spell_letters("m c")
    for left in (False, True):
        frames = script.make_observations(left=left, palm_px=35)
        assert read_spelling(load_recognizer(model=model), frames) == ("δ λ ω ω ψ δ", ["δλωωψδ"])


def test_a_taught_letter_joins_the_shipped_alphabet(teach_model):
    model = teach_model([("ç", make_letter_track("ssp", "s"))], "ase")
    script = HandScript("ase").spell_letters("l a")
    script.frames += HandScript("ssp").form_letter("s").frames
    frames = script.form_letter("y").make_observations()
    assert read_spelling(load_recognizer(model=model), frames)[1] == ["laçy"]
