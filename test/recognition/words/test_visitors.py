"""What visitors do in front of a robot, with the shipped model."""

import cv2
import numpy as np
import pytest

from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.track_cache import track_files
from sign_perception.evaluation.metrics import compute_precision, compute_recall, compute_text_rate
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.video import open_video
from sign_perception.tracking.tracker import Tracker
from support.takes import recognize_words
from support.visitor import add_stamps, sign_text

RECEPTION_WORDS = "appointment,interpreter,meeting,bathroom,elevator,wait,name,help,emergency"


@pytest.fixture(scope="module")
def recognizer():
    return load_recognizer()


def make_track(observations):
    return Track.from_observations(add_stamps(observations))


def get_raised_part(word):
    """Return the simulated sign's observations without the rests, the rise and the fall."""
    frames = sign_text(word)
    heights = np.array([min(frame.body[15:17, 1]) for frame in frames])
    (raised,) = np.nonzero(heights < heights.min() + 0.25 * np.ptp(heights))
    return frames[raised[0] : raised[-1] + 1]


MANNERS = {
    "slowly": lambda word: [frame for frame in sign_text(word) for _ in range(2)],
    "from the first frame": get_raised_part,
    "three times": lambda word: get_raised_part(word) * 3,
    "with a long hold": lambda word: (part := get_raised_part(word)) + part[-1:] * 40,
    "twice with a hold": lambda word: ((part := get_raised_part(word)) + part[-1:] * 8) * 2,
}


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("word", ["yes", "no", "please"])
def test_a_beginners_manner_gives_the_word_once(recognizer, word, manner):
    assert recognize_words(recognizer, make_track(MANNERS[manner](word))) == [word]


def test_signs_in_a_row_give_each_word(recognizer):
    row = [frame for word in ("please", "no", "sorry") for frame in get_raised_part(word)]
    assert recognize_words(recognizer, make_track(row)) == ["please", "no", "sorry"]


def test_a_signer_frozen_in_a_sign_gives_no_text(recognizer):
    part = get_raised_part("please")
    assert recognize_words(recognizer, make_track([part[len(part) // 2]] * 30)) == []


def test_another_sign_does_not_answer_a_yes_no_question():
    recognizer = load_recognizer(mode="words", vocabulary="yes,no")
    (event,) = recognizer.recognize_track(make_track(sign_text("please")))
    assert (event.kind, event.reason) == ("rejected", "out_of_vocabulary")
    assert {word for word, _ in event.alternatives} == {"yes", "no"}


def test_reception_words_are_active_and_their_synonyms_give_one_text(recognizer):
    reader = recognizer.models.word_reader
    assert set(RECEPTION_WORDS.split(",")) <= set(reader.words)
    for synonym, text in (("toilet", "bathroom"), ("restroom", "bathroom"), ("goodbye", "bye")):
        assert set(reader.find_sign_labels(synonym)) & set(reader.words) == {text}


@pytest.mark.data
def test_a_wave_is_hello(recognizer, data):
    paths = [data / f"robot_gestures_video/{name}/greeting_1_1m_upper.mp4" for name in ("S6", "S7")]
    assert [recognize_words(recognizer, track) for track in track_files(paths)] == [["hello"]] * 2


@pytest.mark.data
@pytest.mark.parametrize("clip", ["yes/64291", "yes/64293", "no/38533"])
def test_an_emphatic_answer_at_peppers_resolution_is_never_the_other_word(data, clip):
    frames, tracker = list(open_video(data / f"asl_words_video/{clip}.mp4").frames)[::3], Tracker()
    track = Track.from_observations(
        (
            tracker.track(cv2.resize(rgb, None, fx=240 / len(rgb), fy=240 / len(rgb)), stamp_s),
            stamp_s,
        )
        for rgb, stamp_s in frames
    )
    words = recognize_words(load_recognizer(mode="words", vocabulary="yes,no"), track)
    assert words in ([], [clip.split("/")[0]])


@pytest.mark.data
def test_unseen_learners_answer_yes_or_no_and_their_other_signs_do_not(data):
    recognizer = load_recognizer(mode="words", vocabulary="yes,no")
    takes = read_array_tracks(
        data / "asl_learners_keypoints",
        lambda row: row["split"] == "test" and row["label"] in ("yes", "no", "please", "help"),
    )
    results = [(row["label"], recognizer.recognize_track(track)) for row, track in takes]
    answers = [result for result in results if result[0] in ("yes", "no")]
    recall, precision = compute_recall(answers), compute_precision(answers)
    false_answers = compute_text_rate([result for result in results if result not in answers])
    assert recall.hits >= 0.85 * recall.total
    assert precision.hits == precision.total
    assert false_answers.hits <= 0.04 * false_answers.total


@pytest.mark.data
def test_a_static_sign_that_is_held_from_the_first_frame_gives_its_word(recognizer, data):
    takes = read_array_tracks(
        data / "asl_learners_keypoints",
        lambda row: (row["split"], row["label"], row["has_pose"]) == ("val", "i love you", "1"),
    )
    _, track = next(takes)
    pose, _ = track.decode_observations()[len(track.stamps_s) // 2]
    assert recognize_words(recognizer, make_track([pose] * 50)) == ["i love you"]
