import pytest

from sign_perception.datasets.content_hash import compute_content_hash, get_cache_directory
from sign_perception.datasets.messages import make_header, serialize_keypoints
from sign_perception.datasets.takes import add_takes, read_takes
from sign_perception.model_store.provenance import Provenance
from sign_perception.model_store.taught_examples import get_default_taught_directory
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recording.take_recording import TakeRecording
from support.datasets import start_take, write_video
from support.takes import make_sign_track, recognize_words, run_cli


def record_word(dataset, label, signer, word):
    take = TakeRecording(dataset, label=label, signer=signer, hand="right")
    for observation, stamp_s in make_sign_track(word).decode_observations():
        time_ns = 10**12 + round(stamp_s * 1e9)
        take.write_message(serialize_keypoints(observation, make_header(time_ns), time_ns))
    return take.save_take()


def list_cache_paths(content_hash):
    return list(get_cache_directory().rglob(f"{content_hash}*"))


def test_forget_deletes_one_signers_takes_taught_signs_and_cache(tmp_path, capsys):
    dataset, models = (
        tmp_path / "dataset",
        [tmp_path / "model", get_default_taught_directory("ssp")],
    )
    deleted_hash = compute_content_hash(record_word(dataset, "sí", "Zoë", "yes"))
    kept_hash = compute_content_hash(record_word(dataset, "hola", "bea", "please"))
    start_take(dataset, 3, "zoë").abandon_take()
    for model in models:
        assert run_cli(capsys, "teach", "--language", "ssp", "--out", model, dataset)[0] == 0
    command = ["dataset", "forget", dataset, "--signer", "ZOË", "--model", models[0]]
    paths = set(tmp_path.rglob("*"))
    assert "Nothing was deleted" in run_cli(capsys, *command)[1]
    assert set(tmp_path.rglob("*")) == paths
    assert list_cache_paths(deleted_hash)

    assert run_cli(capsys, *command, "--yes")[0] == 0
    assert [take.signer for take in read_takes(dataset)] == ["bea"]
    assert not [path for path in tmp_path.rglob("*") if "zoë" in path.name.lower()]
    assert (list_cache_paths(deleted_hash), bool(list_cache_paths(kept_hash))) == ([], True)
    for model in models:
        recognizer = load_recognizer(model=model, mode="words")
        words = [recognize_words(recognizer, make_sign_track(word)) for word in ("yes", "please")]
        assert words == [[], ["hola"]]
    assert "found no data" in run_cli(capsys, *command, "--yes")[2]


@pytest.mark.parametrize("cell", ["../outside.avi", ".", "videos", "notes.txt"])
def test_forget_deletes_only_recordings_inside_the_dataset(tmp_path, capsys, cell):
    dataset = tmp_path / "dataset"
    write_video(tmp_path / "outside.avi")
    write_video(dataset / "videos" / "bea.avi")
    (dataset / "notes.txt").touch()
    add_takes(dataset, [{"path": cell, "label": "a", "signer": "ana"}])
    paths = set(tmp_path.rglob("*"))
    status, _, stderr = run_cli(capsys, "dataset", "forget", dataset, "--signer", "ana", "--yes")
    assert (status, "delete it yourself" in stderr) == (1, True)
    assert set(tmp_path.rglob("*")) == paths


def test_forget_reports_a_model_that_was_trained_on_the_signer(tmp_path, capsys):
    Provenance.from_takes(["Ana"]).write_directory(tmp_path, "words")
    status, _, stderr = run_cli(capsys, "dataset", "forget", "--signer", "ana", "--model", tmp_path)
    assert (status, "trained on this signer" in stderr) == (1, True)
