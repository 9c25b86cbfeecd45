"""The whole pipeline on the simulated signer's spelling, on signs beside it, and on photos."""

import cv2
import numpy as np
import pytest

from sign_perception import Pipeline, SignPerceptionError
from sign_perception.datasets.takes import read_takes
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.selection import open_source
from sign_perception.sources.sim.chart import COLUMNS, draw_chart
from sign_perception.sources.sim.figure import Figure
from sign_perception.sources.sim.signer import FPS, build_script, get_rest_limbs, load_tracks
from sign_perception.sources.sim.spelling import LetterPoses
from support.spelling import render_frames, track_script
from support.takes import recognize_words

SIMULATED_LETTERS_PER_S = 1.18


def collect_events(pipeline, frames):
    return [event for frame in frames for event in pipeline.feed(*frame)] + pipeline.flush()


def list_texts(events):
    return [(event.kind, event.text) for event in events if event.text]


def recognize_script(text, language="ase", **settings):
    recognizer = load_recognizer(language, **settings)
    return list_texts(recognizer.recognize_track(track_script(text, language)))


def list_spelling(letters):
    return [*(("letter", letter) for letter in letters), ("spelled", "".join(letters))]


@pytest.fixture(scope="module")
def asl():
    return Pipeline()


@pytest.fixture(scope="module")
def lse():
    return Pipeline("ssp")


@pytest.fixture(scope="module")
def photo_of_l():
    return Figure().draw_frame(build_script("l")[54])


@pytest.mark.parametrize(("language", "count"), [("ase", 26), ("ssp", 30)])
def test_every_letter_of_the_alphabet_is_spelled_and_read(language, count):
    letters = list(load_shipped_alphabet(language).letters)
    assert len(letters) == count
    assert recognize_script("-".join(letters), language, mode="letters") == list_spelling(letters)


def test_every_digit_and_a_repeated_digit_are_signed_and_read():
    assert recognize_script("1223456789 00", mode="digits") == [
        *list_spelling("1223456789"),
        *list_spelling("00"),
    ]


def test_a_left_hand_spells_text_with_accents_digraphs_and_spaces(lse):
    frames = open_source("sim:Iñaki Chillón", language="ssp").frames
    events = collect_events(lse, ((rgb[:, ::-1], stamp_s) for rgb, stamp_s in frames))
    assert list_texts(events) == [*list_spelling("iñaki"), *list_spelling(["ch", "i", "ll", *"on"])]


def test_signs_and_spelling_share_a_stream_and_nothing_is_reported_as_both():
    assert recognize_script("please,anna,yes,o-k,sorry", expected_words="ok") == [
        ("sign", "please"),
        *list_spelling("anna"),
        ("sign", "yes"),
        *list_spelling("ok"),
        ("sign", "sorry"),
    ]


def test_each_mode_keeps_to_its_kind():
    script = "please,anna,yes,o-k,sorry"
    assert {kind for kind, _ in recognize_script(script, mode="words")} == {"sign"}
    texts = recognize_script(script, mode="letters")
    assert {kind for kind, _ in texts} == {"letter", "spelled"}
    assert {("spelled", "anna"), ("spelled", "ok")} <= set(texts)


@pytest.mark.parametrize("mode", ["auto", "letters"])
def test_an_entry_of_two_words_matches_across_the_drop_of_the_hand(mode):
    recognizer = load_recognizer(mode=mode, expected_words=["Li Wei", "Li Na"])
    events = recognizer.recognize_track(track_script("Li Wei"))
    assert [(event.text, event.matched) for event in events if event.word] == [("li wei", "Li Wei")]


@pytest.mark.parametrize("letters_per_s", [0.6, 2.2, 3.4, 4.5])
def test_a_listed_name_is_read_at_any_pace_by_peppers_camera(letters_per_s):
    pipeline = Pipeline(mode="letters", expected_words="García,López,Rossi,Garza")
    frames = render_frames(build_script("garcia"), letters_per_s / SIMULATED_LETTERS_PER_S)
    events = collect_events(pipeline, ((cv2.pyrDown(rgb), stamp_s) for rgb, stamp_s in frames))
    assert [event.matched for event in events if event.kind != "letter"] == ["García"]


def test_a_sign_directly_after_a_spelled_word_is_read(asl):
    poses = LetterPoses(get_model_directory("letters", "ase"))
    word = poses.animate_letters("bob", get_rest_limbs(), FPS)[:-14]
    sign, rest = load_tracks()["please"][16:], [get_rest_limbs()] * 20
    transition = np.linspace(word[-1], sign[0], 10)
    events = collect_events(asl, render_frames([*rest, *word, *transition, *sign, *rest]))
    assert list_texts(events) == [*list_spelling("bob"), ("sign", "please")]


def test_in_auto_mode_a_single_letter_is_a_word_only_if_it_is_expected():
    track = track_script("s,d")
    assert recognize_words(load_recognizer(), track) == []
    assert recognize_words(load_recognizer(expected_words="S,T"), track) == ["s"]


def test_hanging_hands_are_no_letter(lse, please):
    assert collect_events(lse, ((please[0].rgb, index / 10) for index in range(30))) == []
    assert [event.kind for event in collect_events(lse, please[:1])] == ["rejected"]


def test_a_wide_close_mirrored_or_large_photo_gives_one_letter(asl, photo_of_l):
    close_up = photo_of_l[70:270, 90:270]
    for rgb in (photo_of_l, close_up, close_up[:, ::-1], cv2.resize(photo_of_l, (4000, 3000))):
        assert list_texts(collect_events(asl, [(rgb, 0)])) == [("letter", "l")]


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (480, 640)])
def test_a_photo_with_no_hand_gives_one_rejection(lse, size):
    (event,) = collect_events(lse, [(np.full((*size, 3), 128, np.uint8), 0)])
    assert (event.kind, event.text, event.alternatives) == ("rejected", "", [])


def test_a_phone_photo_is_rotated_upright(asl, photo_of_l, tmp_path):
    jpeg = cv2.imencode(".jpg", np.rot90(photo_of_l[..., ::-1]))[1].tobytes()
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    marker = b"\xff\xe1" + (len(exif) + 2).to_bytes(2, "big") + exif
    (path := tmp_path / "señal 1.JPG").write_bytes(jpeg[:2] + marker + jpeg[2:])
    assert list_texts(collect_events(asl, open_source(str(path)).frames)) == [("letter", "l")]


def test_the_simulated_signer_names_what_it_cannot_spell():
    with pytest.raises(SignPerceptionError, match='"2" is not in the alphabet'):
        build_script("r2d2", "ssp")


def test_the_chart_has_a_different_tile_for_each_letter():
    image = draw_chart(LetterPoses(get_model_directory("letters", "ssp")))
    tiles = [tile for row in np.vsplit(image, 30 // COLUMNS) for tile in np.hsplit(row, COLUMNS)]
    assert len({tile[40:].tobytes() for tile in tiles}) == 30


@pytest.mark.data
def test_real_photos_shown_in_sequence_spell_their_word(lse, data):
    """These photos were trained on: this checks the path from real pixels, and is no score."""
    paths = {take.label: take.path for take in read_takes(data / "lse_letters_photos")}
    photos = [next(open_source(str(paths[letter])).frames).rgb for letter in "carlos"]
    frames = ((rgb, index / 10) for index, rgb in enumerate(np.repeat(photos, 8, axis=0)))
    assert list_texts(collect_events(lse, frames)) == list_spelling("carlos")
