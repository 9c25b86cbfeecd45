import json
import shutil

import cv2
import numpy as np
import pytest

from sign_perception import Pipeline, SignPerceptionError
from sign_perception.datasets.takes import read_takes
from sign_perception.features.segmenter import Segmenter
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.sources.sim.signer import load_tracks
from sign_perception.sources.video import open_video


def recognize_observations(recognizer, observations):
    return [
        event for frame in observations for event in recognizer.add_observation(*frame)
    ] + recognizer.flush_stream()


def test_every_word_of_the_simulated_signer_is_read_in_one_stream(
    recognize_frames, simulate_frames
):
    words = list(load_tracks())
    assert recognize_frames(simulate_frames(",".join(words))) == words


def test_left_handed_signer_gets_the_same_word(recognize_frames, please):
    assert recognize_frames((rgb[:, ::-1], stamp_s) for rgb, stamp_s in please) == ["please"]


def test_peppers_default_resolution_is_enough(recognize_frames, please):
    small = [(cv2.resize(rgb, (320, 240)), 1.8e9 + stamp_s) for rgb, stamp_s in please[::3]]
    assert recognize_frames(small) == ["please"]


def test_a_person_standing_still_and_an_empty_room_give_nothing(recognize_frames, please):
    rng = np.random.default_rng(0)
    for rgb in (please[0].rgb, np.full_like(please[0].rgb, 128)):
        noisy = (cv2.add(rgb, rng.integers(0, 20, rgb.shape, np.uint8)) for _ in range(40))
        assert recognize_frames((frame, number / 10) for number, frame in enumerate(noisy)) == []


def test_an_event_has_the_documented_fields(please_observations):
    (event,) = recognize_observations(load_recognizer(), please_observations)
    stored = json.loads(event.to_json())
    assert list(stored) == [
        *("source", "kind", "text", "confidence", "start", "end", "alternatives"),
        *("signer_id", "reason", "matched"),
    ]
    assert stored["alternatives"][0] == ["please", stored["confidence"]]
    assert 0.8 < stored["start"] < stored["end"] < please_observations[-1][1] - 0.8


def test_a_sign_cut_off_by_a_jump_in_time_is_dropped_but_by_the_end_of_a_file_is_classified(
    please_observations,
):
    half = please_observations[: len(please_observations) * 3 // 5]
    recognizer = load_recognizer()
    assert [event.text for event in recognize_observations(recognizer, half)] == ["please"]
    assert not [event for frame in half for event in recognizer.add_observation(*frame)]
    assert not recognizer.pause_stream()
    assert [
        event.start < 1.5 for event in recognize_observations(recognizer, please_observations)
    ] == [True]


def test_embeddings_of_one_sign_lie_closer_than_those_of_two(please, simulate_frames):
    pipeline, model = Pipeline(), WordNetwork(get_model_directory("words", "ase") / "words.tflite")

    def compute_embedding(frames):
        segmenter, segments = Segmenter(), []
        for frame in frames:
            pipeline.feed(*frame)
            segments += segmenter.add_observation(pipeline.seen, frame.stamp_s)
        return model.run_all_views(segments[0]).embedding

    first, same, other = (
        compute_embedding(please),
        compute_embedding(please[::3]),
        compute_embedding(simulate_frames("no")),
    )
    assert np.linalg.norm(first) == pytest.approx(1)
    assert first @ same > first @ other + 0.4


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"language": "xyz"}, 'no model for the language "xyz": there is ase, ssp'),
        ({"mode": "sentences"}, "auto, words, letters"),
        ({"language": "ssp", "mode": "words"}, '"ssp" has no model of words'),
        ({"expected_words": "@absent.txt"}, "expected_words absent.txt: No such file"),
        ({"word_pause_s": 0}, "0.5 to 10"),
        ({"model": "nowhere"}, "not a model directory"),
        ({"threshold": 1.5}, "0 to 1"),
        ({"vocabulary": []}, "no words"),
        ({"vocabulary": [True, False]}, "must be text"),
        ({"vocabulary": "yes," * 200_001}, "limit of 200,000 words"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(settings, cause):
    with pytest.raises(SignPerceptionError, match=cause):
        Pipeline(**settings)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("words.json", lambda content: content.replace(b'"format": 1', b'"format": 2'), "upgrade"),
        ("words.json", lambda content: content.replace(b'"ase"', b'"ssp"'), 'model of "ssp"'),
        ("words.json", lambda content: content.replace(b'"abdomen",', b""), "do not match"),
        ("words.json", lambda content: content[:100], "damaged"),
        (
            "words.json",
            lambda content: content.replace(b'"temperature": ', b'"temperature": -'),
            "damaged",
        ),
        (
            "words.json",
            lambda content: content.replace(b'"accident"', b'"akzident"', 1),
            "not among its",
        ),
        (
            "words.tflite",
            lambda _: (get_model_directory("letters", "ase") / "shapes.tflite").read_bytes(),
            "not a word network",
        ),
        ("words.tflite", lambda content: content[:100], "not a word network"),
    ],
)
def test_a_bad_model_directory_is_refused(tmp_path, name, change, cause):
    directory = shutil.copytree(get_model_directory("words", "ase"), tmp_path / "model")
    (directory / name).write_bytes(change((directory / name).read_bytes()))
    with pytest.raises(SignPerceptionError, match=cause):
        load_recognizer("ase", model=directory)


def test_a_directory_of_words_alone_keeps_the_languages_letters(tmp_path):
    for name in ("words.json", "words.tflite"):
        shutil.copy(get_model_directory("words", "ase") / name, tmp_path)
    assert str(load_recognizer(model=tmp_path).models) == str(load_recognizer().models)


@pytest.mark.data
def test_real_webcam_clips_give_their_words_and_no_others(recognize_frames, data):
    takes = read_takes(data / "asl_webcam_video")
    words_by_label = {take.label: recognize_frames(open_video(take.path).frames) for take in takes}
    assert sum(words == [label] for label, words in words_by_label.items()) >= 8
    assert all(words in ([], [label]) for label, words in words_by_label.items())
