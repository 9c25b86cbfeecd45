"""Accuracy floors on the `val` recordings, whose signers are absent from training."""

import pytest

from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.selection import open_source
from sign_perception.tracking.tracker import Tracker
from support.takes import recognize_words

pytestmark = pytest.mark.data


def count_outcomes(recognizer, clips):
    """Return how many of the (label, track) `clips` give exactly their label, and another text."""
    results = [(label, recognize_words(recognizer, track)) for label, track in clips]
    right_count = sum(words == [label] for label, words in results)
    return right_count, sum(bool({*words} - {label}) for label, words in results)


def test_fluent_words_reach_their_floor(data):
    rows = read_array_tracks(data / "asl_spelled_hands", lambda row: row["split"] == "val")
    clips = [(row["label"], track) for row, track in rows]
    right_count, wrong_count = count_outcomes(load_recognizer(mode="letters"), clips)
    assert (len(clips), right_count >= 6, wrong_count <= 3) == (11, True, True)


def test_a_beginner_is_read_in_auto_mode_from_the_first_frame(data):
    """The videos start with the hand raised. Five frames per second keep this test short."""
    takes = [take for take in read_takes(data / "asl_spelled_video") if take.split == "val"]
    clips = []
    for take in takes[::2]:
        tracker, frames = Tracker(), open_source(str(take.path)).frames
        selected = (frame for index, frame in enumerate(frames) if index % 6 == 0)
        observations = ((tracker.track(*frame), frame.stamp_s) for frame in selected)
        clips.append((take.label, Track.from_observations(observations)))
    right_count, wrong_count = count_outcomes(load_recognizer(), clips)
    assert (len(clips), right_count >= 3, wrong_count <= 1) == (5, True, True)


def test_digit_photos_reach_their_floor(data):
    takes = [take for take in read_takes(data / "asl_digits_photos") if take.split == "val"][::9]
    recognizer, right_count = load_recognizer(mode="digits"), 0
    for take in takes:
        (track,) = track_files([take.path])
        right_count += [event.text for event in recognizer.recognize_track(track)] == [take.label]
    assert right_count >= len(takes) - 1 > 15
