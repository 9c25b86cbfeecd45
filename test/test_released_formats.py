"""Files that release 0.3.0 wrote are still read, and give the same words."""

import shutil
from pathlib import Path

import pytest

from sign_perception.core.track import Track
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.pipeline.loader import load_recognizer
from support.spelling import HandScript
from support.takes import make_sign_track, recognize_words


@pytest.fixture
def release(tmp_path):
    """A copy of the fixtures, since loading may write a cache or a migration beside them."""
    return shutil.copytree(Path(__file__).parent / "fixtures" / "release_0_3_0", tmp_path / "old")


def make_spelling_track(letters):
    return Track.from_observations(HandScript("ssp").spell_letters(letters).make_observations())


def test_trained_model_directory_recognizes_its_words_and_letters(release):
    recognizer = load_recognizer(model=release / "model")
    tracks = [make_sign_track(word, 7) for word in ("help", "thank you", "sorry")]
    words = [recognize_words(recognizer, track) for track in tracks]
    assert words == [["ayuda"], ["gracias"], ["perdón"]]
    assert recognize_words(recognizer, make_spelling_track("c l b")) == ["δλω"]


def test_taught_signs_are_recognized_with_the_current_embedding(release):
    recognizer = load_recognizer(model=release / "taught")
    assert recognize_words(recognizer, make_sign_track("please", 1)) == ["por favor"]
    assert recognize_words(recognizer, make_sign_track("yes", 1)) == ["sí"]
    assert recognize_words(recognizer, make_sign_track("help", 1)) == []
    assert recognize_words(recognizer, make_spelling_track("a l c")) == ["aλc"]


def test_dataset_index_and_take_bag_are_read(release):
    (take,) = read_takes(release / "dataset")
    assert (take.label, take.signer) == ("help", "simulated")
    assert recognize_words(load_recognizer(), *track_files([take.path])) == ["help"]


def test_keypoint_file_is_read(release):
    track = Track.read_file(release / "please.npz")
    assert recognize_words(load_recognizer(), track) == ["please"]
