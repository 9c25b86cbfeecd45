import json
import shutil

import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.track import Track
from sign_perception.model_store import taught_store
from sign_perception.model_store.taught_cache import CACHE_FILE
from sign_perception.model_store.taught_examples import list_example_files
from sign_perception.model_store.taught_store import TaughtExampleStore
from sign_perception.pipeline.loader import load_recognizer
from support.takes import make_sign_track
from support.teaching import make_spanish_takes, save_words


class CountingEncoder:
    def __init__(self, cache_key):
        self.cache_key, self.call_count = cache_key, 0

    def encode_segment(self, segment):
        self.call_count += 1
        return {"duration": np.float32([segment.times_s[-1]])}


def count_encodings(directory, cache_key="first"):
    encoder = CountingEncoder(cache_key)
    for example in TaughtExampleStore(directory, lambda: encoder).read_examples():
        assert example.features["duration"] == np.float32(example.sign.times_s[-1])
    return encoder.call_count


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(taught_store, "MIN_UNCACHED_EXAMPLES", 2)
    return save_words(tmp_path / "model", "csn", make_spanish_takes())


def test_features_are_cached_for_one_encoder_and_survive_a_copy(model, tmp_path):
    assert [count_encodings(model), count_encodings(model)] == [3, 0]
    copy = shutil.copytree(model, tmp_path / "copy", copy_function=shutil.copyfile)
    assert count_encodings(copy) == 0
    assert [count_encodings(model, "second"), count_encodings(model, "second")] == [3, 0]
    save_words(model, "csn", [("no", make_sign_track("no"))])
    assert count_encodings(model, "second") == 1


def test_a_damaged_cache_is_rebuilt(model):
    (model / CACHE_FILE).write_bytes(b"PK")
    assert [count_encodings(model), count_encodings(model)] == [3, 0]


def test_the_cache_does_not_change_the_events(model):
    uncached = load_recognizer(model=model)
    assert (model / CACHE_FILE).exists()
    track = make_sign_track("sorry")
    assert load_recognizer(model=model).recognize_track(track) == uncached.recognize_track(track)


def test_a_removed_take_leaves_the_cache(model):
    count_encodings(model)
    assert b"ayuda" in (model / CACHE_FILE).read_bytes()
    store = TaughtExampleStore(model)
    store.remove_examples(store.select_label("ayuda"))
    assert b"ayuda" not in (model / CACHE_FILE).read_bytes()
    assert count_encodings(model) == 0


def test_labels_that_differ_in_punctuation_have_their_own_directories(tmp_path):
    labels = ["x", "../x", "$x^$", "a b", "a_b"]
    save_words(tmp_path, "csn", [(label, make_sign_track("yes")) for label in labels])
    assert len({path.parent for path in list_example_files(tmp_path)}) == len(labels)


def test_a_file_holds_the_keypoints_and_is_refused_if_newer_or_damaged(model):
    load_recognizer(model=model)
    path = next(model.glob("takes/sí/*.npz"))
    assert np.array_equal(Track.read_file(path).tables, make_sign_track("yes").tables, True)
    assert json.loads((model / "taught.json").read_text())["format"] == 1
    np.savez(path, **dict(np.load(path)) | {"format": 2})
    with pytest.raises(SignPerceptionError, match="upgrade"):
        load_recognizer(model=model)
    path.write_bytes(b"PK")
    with pytest.raises(SignPerceptionError, match="damaged"):
        load_recognizer(model=model)
