import resource
import shutil

import pytest

from sign_perception.datasets.takes import read_takes
from support.datasets import list_public_paths, start_take, write_video
from support.takes import run_cli, run_cli_process


@pytest.fixture
def source(tmp_path):
    for index, name in enumerate(("a.avi", "b.avi")):
        write_video(tmp_path / "source" / name, 50 * index)
    return tmp_path / "source"


@pytest.fixture
def dataset(tmp_path):
    return tmp_path / "dataset"


@pytest.fixture
def import_index(source, dataset, capsys):
    def run_import(*rows, options=()):
        (source / "index.csv").write_text("\n".join(["path,label,signer,split", *rows]))
        return run_cli(capsys, "dataset", "import", source, "--out", dataset, *options)

    return run_import


def list_cells(dataset):
    takes = read_takes(dataset)
    assert {take.path for take in takes} == set(dataset.glob("*/*"))
    return [f"{take.label},{take.signer},{take.split}" for take in takes]


def edit_index(dataset, old, new):
    (dataset / "index.csv").write_text((dataset / "index.csv").read_text().replace(old, new))


def test_label_directories_are_copied_privately_under_a_signer(tmp_path, dataset, capsys):
    names = ("Sí/1.MP4", "Sí/2.mp4", "b/1.avi")
    videos = [write_video(tmp_path / "phone" / name, 50 * n) for n, name in enumerate(names)]
    expected = [(video.parent.name.lower(), "../ana", video.read_bytes()) for video in videos]
    run_cli(capsys, "dataset", "import", tmp_path / "phone", "--out", dataset, "--signer", "../ana")
    shutil.rmtree(tmp_path / "phone")
    takes = read_takes(dataset)
    assert [(take.label, take.signer, take.path.read_bytes()) for take in takes] == expected
    assert not list_public_paths(dataset)


def test_two_datasets_are_joined_with_their_columns(dataset, import_index):
    import_index("a.avi,yes,ana,val")
    import_index("b.avi,no,bea,test")
    assert list_cells(dataset) == ["yes,ana,val", "no,bea,test"]


def test_only_recordings_inside_the_source_are_copied(tmp_path, source, dataset, import_index):
    outside = write_video(tmp_path / "outside.avi", 200)
    (source / "link.avi").symlink_to(outside)
    (source / "fake_bag").mkdir()
    fakes = ["notes.txt", "notes.mp4", "notes.jpg", "notes.npz", "fake_bag/a.mcap"]
    for name in fakes:
        (source / name).write_text("private\n" * 500)
    bag = start_take(source, 3).save_take()
    (bag / "notes.txt").write_text("private")
    refused = ["../outside.avi", outside, "link.avi", "fake_bag", *fakes]
    rows = [f"{path},x" for path in (*refused, bag.relative_to(source))]
    status, stdout, stderr = import_index(*rows)
    assert (status, "Imported 1 takes" in stdout) == (1, True)
    assert (stderr.count("sign-perception: "), stderr.count("outside " + str(source))) == (9, 3)
    assert sorted(path.suffix for path in dataset.glob("*/*/*")) == [".mcap", ".yaml"]
    assert import_index("link.avi,x", options=["--source-root", tmp_path])[0] == 0


@pytest.mark.parametrize("has_import_id", [True, False])
def test_second_import_applies_the_corrections_of_the_source(dataset, import_index, has_import_id):
    import_index("a.avi,libor,ana,", "b.avi,no,ana,train")
    if not has_import_id:  # As release 0.3.0 wrote it.
        edit_index(dataset, "import_id", "other")
    _, stdout, _ = import_index("a.avi,libro,eva,", "b.avi,no,ana,test")
    assert "Imported 0 takes" in stdout
    assert "2 were updated" in stdout
    assert list_cells(dataset) == ["libro,eva,", "no,ana,test"]
    assert not (dataset / "libor").exists()


def test_second_import_keeps_the_edits_of_the_destination(dataset, import_index):
    import_index("a.avi,libor,ana,train", "b.avi,no,ana,test")
    edit_index(dataset, "libor,ana,train", "libro,ana,test")
    import_index("a.avi,libor,ana,train", "b.avi,no,,")
    assert list_cells(dataset) == ["libro,ana,test", "no,ana,"]


def test_recording_with_two_labels_keeps_both(dataset, import_index):
    import_index("a.avi,hello,ana,")
    import_index("a.avi,hi,ana,", "a.avi,hello,ana,")
    assert list_cells(dataset) == ["hello,ana,", "hi,ana,"]


def test_full_disk_is_named_and_leaves_no_partial_copy(tmp_path, source, dataset):
    write_video(source / "long" / "c.avi", frame_count=300)
    result = run_cli_process(
        *("dataset", "import", source, "--out", dataset),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000,) * 2),
    )
    assert (result.returncode, f"{dataset}/long/" in result.stderr) == (1, True)
    assert not list(dataset.glob("*/*"))
