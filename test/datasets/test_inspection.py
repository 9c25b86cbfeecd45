import shutil

import cv2
import pytest

from sign_perception.core.track import Track
from sign_perception.datasets.takes import add_takes, read_takes
from support.datasets import list_public_paths
from support.takes import make_sign_track, run_cli, write_dataset


@pytest.fixture
def mixed_dataset(tmp_path, clip):
    valid = make_sign_track("yes")
    tiny = Track(valid.stamps_s, valid.tables.copy())
    tiny.tables[:, 1:, :3] /= 5
    empty = Track.from_observations((None, index / 30) for index in range(30))
    takes = [("sí", "ana", valid, {"split": "train"}), ("sí", "Ana", valid, {"split": "test"})]
    takes += [("far", "bea", tiny), ("<b>", "bea", empty)]
    directory = write_dataset(tmp_path / "dataset", takes)
    shutil.copy(clip, directory / "clip.mp4")
    (directory / "broken.mp4").write_text("no video")
    names = ("clip.mp4", "broken.mp4", "missing.mp4")
    add_takes(directory, [{"path": name, "label": "please"} for name in names])
    return directory


def test_check_reports_each_problem_and_reads_the_other_takes(mixed_dataset, capsys):
    status, stdout, stderr = run_cli(capsys, "dataset", "check", mixed_dataset)
    assert (status, stdout) == (1, "5 takes read, 6 problems\n")
    for problem in (
        "missing.mp4: no such file",
        "broken.mp4: not a video",
        "2.npz: the hands are too small",
        "3.npz: no hands are seen",
        "1.npz is the same recording as",
        'signer "ana" is in test and train',
    ):
        assert problem in stderr


def test_check_reports_unlisted_files_and_misspelled_columns(tmp_path, capsys):
    for name in ("yes/1.npz", "yes/2.npz"):
        make_sign_track("yes").write_file(tmp_path / name)
    (tmp_path / "index.csv").write_text(
        "path,label,signers,Splits,notes\n./yes/1.npz,yes,a,test,\n"
    )
    (tmp_path / "Index.csv").touch()
    status, stdout, stderr = run_cli(capsys, "dataset", "check", tmp_path)
    assert (status, stdout) == (1, "1 takes read, 4 problems\n")
    for problem in (
        "2.npz: not used",
        "Index.csv: not used",
        '"signers" is not',
        '"splits" is not',
    ):
        assert problem in stderr


def test_summary_counts_takes_and_the_sheet_marks_faulty_ones(mixed_dataset, capsys, tmp_path):
    sheet = tmp_path / "sheet.png"
    _, stdout, _ = run_cli(capsys, "dataset", "summary", mixed_dataset, "--sheet", sheet)
    rows = {line.split()[0]: line.split()[1:] for line in stdout.splitlines() if line}
    assert (rows["sí"][0], rows["sí"][-1], rows["far"][-1]) == ("2", "0", "1")
    assert "signers: (unnamed) (1), ana (2), bea (2)" in stdout
    caption_colours = cv2.imread(str(sheet))[-4, 3::244]
    assert [red > 100 for _, _, red in caption_colours] == [True, True, False, False, False]
    assert not list_public_paths(sheet)


def test_export_draws_the_skeletons_of_the_lse_paper(tmp_path, capsys):
    track, output = make_sign_track("yes"), tmp_path / "output"
    directory = write_dataset(tmp_path / "dataset", [("../sí", "ana", track)])
    command = ["dataset", "export", directory, "--out", output]
    run_cli(capsys, *command)
    takes = read_takes(output)
    assert (len(takes), takes[0].label) == (len(track.stamps_s), "../sí")
    image = cv2.imread(str(takes[len(takes) // 2].path))
    assert image.shape == (240, 320, 3)
    assert image.max(axis=(0, 1)).tolist() == [255, 0, 255]
    assert not list_public_paths(output)
    assert "exists already" in run_cli(capsys, *command)[2]
