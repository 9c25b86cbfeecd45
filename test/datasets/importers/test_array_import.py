import numpy as np
import pytest

from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.pipeline.loader import load_recognizer
from support.takes import run_cli


def write_subset(source, directory, is_selected):
    """Link the arrays of a public set, with only the index rows that `is_selected` accepts."""
    header, *rows = (source / "index.csv").read_text().splitlines()
    directory.mkdir()
    (directory / "index.csv").write_text("\n".join([header, *filter(is_selected, rows)]))
    for path in source.glob("*.npz"):
        (directory / path.name).symlink_to(path)
    return directory


def compute_top_1(dataset, recognizer):
    takes, results = read_takes(dataset), []
    for take, track in zip(takes, track_files([take.path for take in takes]), strict=True):
        events = recognizer.recognize_track(track)
        best = max(events, key=lambda event: event.confidence, default=None)
        results.append(bool(best and best.alternatives) and best.alternatives[0][0] == take.label)
    return np.mean(results)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "patterns", "language"),
    [
        ("asl_words_hands", (",drink,", ",computer,", ",father,"), "ase"),
        ("alphabets_keypoints", (",ssp,a,", ",ssp,b,", ",ssp,c,", ",ssp,l,", ",ssp,ñ,"), "ssp"),
    ],
)
def test_imported_arrays_are_recognised_by_the_shipped_models(
    data, tmp_path, capsys, name, patterns, language
):
    source = write_subset(
        data / name, tmp_path / "subset", lambda row: any(pattern in row for pattern in patterns)
    )
    assert run_cli(capsys, "dataset", "import", source, "--out", tmp_path / "dataset")[0] == 0
    assert compute_top_1(tmp_path / "dataset", load_recognizer(language)) >= 0.75


@pytest.mark.data
def test_imported_words_are_taught_from_one_group_and_recognised_in_another(data, tmp_path, capsys):
    _, *rows = (data / "isl_words_keypoints" / "index.csv").read_text().splitlines()
    for name, ordered_rows in (("taught", rows[:200]), ("test", rows[199::-1])):
        groups = {row.split(",")[2]: row.split(",")[3] for row in ordered_rows}.values()
        source = write_subset(
            data / "isl_words_keypoints",
            tmp_path / f"{name}_source",
            lambda row, groups=groups: row.split(",")[3] in groups,
        )
        run_cli(capsys, "dataset", "import", source, "--out", tmp_path / name)
    run_cli(capsys, "teach", "--language", "ins", "--out", tmp_path / "model", tmp_path / "taught")
    assert compute_top_1(tmp_path / "test", load_recognizer(model=tmp_path / "model")) >= 0.8


def test_single_hands_become_photos_and_an_unknown_layout_is_refused(tmp_path, capsys):
    (source := tmp_path / "arrays").mkdir()
    command = ["dataset", "import", source, "--out", tmp_path / "dataset"]
    hands = np.random.default_rng(0).random((2, 21, 2))
    np.savez(source / "lab.npz", hands=hands, label=["a", "ll"])
    run_cli(capsys, *command)
    takes = read_takes(tmp_path / "dataset")
    expected = [("a", "lab", True), ("ll", "lab", True)]
    assert [(take.label, take.signer, take.is_letter(())) for take in takes] == expected
    assert track_files([takes[0].path])[0].is_photo
    np.savez(source / "lab.npz", label=["a"])
    assert "known layouts" in run_cli(capsys, *command)[2]
