"""Training of the LSE paper's networks. `make test-papers` runs those marked heavy."""

import pytest

pytest.importorskip("tensorflow")

import keras

from sign_perception.core.track import Track
from sign_perception.datasets.takes import read_takes
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.training.papers import tables
from support.spelling import HandScript, read_spelling
from support.takes import run_cli, write_dataset


@pytest.fixture
def letters(tmp_path):
    takes = [
        (name, f"s{px}", HandScript("ssp").form_letter(name, 1).make_observations(palm_px=px))
        for name in "cl"
        for px in (40, 60)
    ]
    return write_dataset(
        tmp_path / "letters",
        [(name, signer, Track.from_observations(frames)) for name, signer, frames in takes],
    )


def test_a_small_lse_network_spells_live(letters, tmp_path, capsys):
    arguments = ["--architecture", "lse-cnn2", "--language", "ssp", "--steps", 80, "--batch", 4]
    assert run_cli(capsys, "train", letters, *arguments, "--out", tmp_path / "model")[0] == 0
    spelled = HandScript("ssp").spell_letters("l c l", 0.7).make_observations(left=True)
    assert read_spelling(load_recognizer(model=tmp_path / "model"), spelled) == ("l c l", ["lcl"])


@pytest.mark.heavy
def test_trails_tell_a_dynamic_letter_from_its_twin(tmp_path, capsys):
    def form_letter(name):
        script = HandScript("ssp").form_letter(name[0], 0.6)
        return (script.shake_hand() if name == "ll" else script).hold_pose(0.4)

    takes = [
        (name, f"s{px}", Track.from_observations(form_letter(name).make_observations(palm_px=px)))
        for name in ("c", "l", "ll")
        for px in (40, 60)
    ]
    arguments = ["--architecture", "lse-cnn1", "--language", "ssp", "--steps", 250, "--batch", 8]
    dataset = write_dataset(tmp_path / "letters", takes)
    assert run_cli(capsys, "train", dataset, *arguments, "--out", tmp_path / "model")[0] == 0
    recognizer = load_recognizer(model=tmp_path / "model")
    for name in ("l", "ll"):
        observations = form_letter(name).make_observations(palm_px=50, left=True)
        assert read_spelling(recognizer, observations)[0] == name


@pytest.mark.heavy
@pytest.mark.parametrize("name", tables.LSE_NETWORKS)
def test_each_lse_network_takes_a_step_exports_and_runs(name, letters, tmp_path, capsys):
    arguments = ["--architecture", name, "--language", "ssp", "--steps", 1, "--batch", 2]
    status, _, error_output = run_cli(
        capsys, "train", letters, *arguments, "--out", model := tmp_path / "model"
    )
    assert status == 0, error_output
    assert NetworkRunner(model / "drawings.tflite", "letter").input_shapes["drawings"][-3:] == (
        224,
        224,
        3,
    )
    photo = Track.read_file(read_takes(letters)[0].path)
    (event,) = load_recognizer(model=model).recognize_track(
        Track(photo.stamps_s[:1], photo.tables[:1])
    )
    assert sum(probability for _, probability in event.alternatives) == pytest.approx(1, abs=0.01)
    keras.backend.clear_session()
