"""The commands that add, list and remove taught signs."""

import shutil

import pytest

from sign_perception.model_store.taught_examples import (
    get_default_taught_directory,
    list_example_files,
)
from sign_perception.pipeline.loader import load_recognizer
from support.takes import make_empty_track, make_sign_track, recognize_words, run_cli, write_dataset
from support.teaching import make_spanish_takes, save_words


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def run_teach(tmp_path, model, capsys):
    """Write (label, track) pairs as a dataset and teach it. Return the status and all output."""

    def run_teach(takes, *options, name="dataset"):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        dataset = write_dataset(tmp_path / name, [(label, "ana", *rest) for label, *rest in takes])
        status, stdout, stderr = run_cli(capsys, "teach", "--out", model, *options, dataset)
        return status, stdout + stderr

    return run_teach


def recognize_signs(model, *words):
    recognizer = load_recognizer(model=model)
    return [recognize_words(recognizer, make_sign_track(word, 1)) for word in words]


def list_taught(model):
    return load_recognizer(model=model).list_taught()


def test_a_dataset_can_rename_a_shipped_word(run_teach, model):
    status, output = run_teach(make_spanish_takes()[:1])
    assert status == 0
    assert '"por favor" looks like the model\'s word "please"' in output
    assert recognize_signs(model, "please", "no") == [["por favor"], ["no"]]


def test_alone_excludes_the_shipped_models_until_teach_runs_without_it(run_teach, model):
    assert "now recognises 3 words." in run_teach(make_spanish_takes(), "--alone")[1]
    assert recognize_signs(model, "please", "no") == [["por favor"], []]
    assert "and 26 letters." in run_teach(make_spanish_takes())[1]
    assert recognize_signs(model, "please", "no") == [["por favor"], ["no"]]


def test_two_labels_for_one_sign_get_a_warning_and_no_text(run_teach, model):
    takes = [(label, make_sign_track("help")) for label in ("uno", "dos")]
    status, output = run_teach([*takes, ("sí", make_sign_track("yes"))], "--language", "csn")
    assert (status, output.count("cannot be told apart")) == (0, 1)
    assert '"dos" and "uno"' in output
    assert recognize_signs(model, "help") == [[]]


def test_a_mistaken_take_of_a_shipped_word_is_not_saved(run_teach, model):
    takes = [("help", make_sign_track(word, n)) for n, word in enumerate(["help", "help", "yes"])]
    status, output = run_teach(takes)
    assert (status, list_taught(model)) == (0, {"help": 2})
    assert '2.npz: conflict: not saved as "help", because it is the known sign "yes"' in output
    assert recognize_signs(model, "yes") == [["yes"]]


def test_a_new_label_for_a_taught_sign_is_refused_unless_forced(run_teach, model):
    run_teach(make_spanish_takes(), "--language", "csn")
    takes = [("otra vez", make_sign_track("yes", 2))]
    status, output = run_teach(takes, name="other")
    assert (status, '"otra vez" was not taught' in output) == (1, True)
    assert recognize_signs(model, "yes") == [["sí"]]
    assert run_teach(takes, "--force", name="other")[0] == 0
    assert "otra vez" in list_taught(model)


@pytest.mark.parametrize("name", ["dataset", "copy"])
def test_a_corrected_label_replaces_the_old_one(run_teach, model, name):
    run_teach([("libor", make_sign_track("help")), ("sí", make_sign_track("yes"))], "--alone")
    takes = [("libro", make_sign_track("help")), ("sí", make_sign_track("yes"))]
    status, output = run_teach(takes, "--alone", name=name)
    assert (status, list_taught(model)) == (0, {"libro": 1, "sí": 1})
    assert 'Replaced or removed 1 earlier takes, of "libor"' in output
    assert recognize_signs(model, "help") == [["libro"]]


def test_a_take_that_is_dropped_or_held_out_is_removed_from_the_model(run_teach, model):
    please, yes, _ = make_spanish_takes()
    run_teach(make_spanish_takes(), "--language", "csn")
    run_teach([please, (*yes, {"split": "test"})])
    assert list_taught(model) == {"por favor": 1}


def test_other_recordings_in_the_same_directory_are_added(run_teach, model):
    for take in make_spanish_takes():
        run_teach([take], "--language", "csn")
    assert len(list_taught(model)) == 3


def test_an_unreadable_recording_keeps_its_taught_take(run_teach, model, tmp_path, capsys):
    run_teach(make_spanish_takes(), "--language", "csn")
    (tmp_path / "dataset" / "0.npz").unlink()
    assert run_cli(capsys, "teach", "--out", model, tmp_path / "dataset")[0] == 1
    assert len(list_taught(model)) == 3


def test_a_negative_example_corrects_a_false_accept(run_teach, model):
    run_teach([("hola", make_sign_track("please"))], "--language", "csn")
    recognizer = load_recognizer(model=model, threshold=0.3)
    assert recognize_words(recognizer, make_sign_track("sorry", 1)) == ["hola"]
    status, output = run_teach([("(none)", make_sign_track("sorry"))], name="negatives")
    assert (status, "1 movements that are no sign" in output) == (0, True)
    recognizer = load_recognizer(model=model, threshold=0.3)
    assert not recognize_words(recognizer, make_sign_track("sorry", 1))
    assert recognize_signs(model, "please") == [["hola"]]


def test_bad_and_skipped_takes_are_named_and_a_repeat_adds_nothing(run_teach, model):
    takes = [
        *make_spanish_takes(),
        ("nadie", make_empty_track()),
        ("no", make_sign_track("no"), {"split": "test"}),
        ("yo", make_sign_track("no"), {"status": "recovered"}),
    ]
    status, output = run_teach(takes, "--language", "csn")
    assert status == 1
    assert "3.npz: no sign is seen" in output
    assert '"nadie" was not taught' in output
    assert 'of the split test: "4.npz"' in output
    assert 'with the status recovered: "5.npz"' in output
    run_teach(make_spanish_takes())
    assert len(list_example_files(model)) == 3


def test_an_unrelated_directory_or_a_model_of_another_language_is_refused(run_teach, model):
    model.mkdir()
    (model / "thesis.tex").write_text("mine")
    assert "exists already" in run_teach(make_spanish_takes())[1]
    (model / "thesis.tex").unlink()
    run_teach(make_spanish_takes(), "--language", "ssp")
    assert 'a model of "ssp"' in run_teach(make_spanish_takes(), "--language", "ase")[1]


def test_undo_removes_what_the_last_command_added(run_teach, model, capsys):
    run_teach(make_spanish_takes()[:1], "--language", "csn")
    run_teach(make_spanish_takes())
    status, stdout, _ = run_cli(capsys, "taught", "undo", "--model", model)
    assert (status, "2 takes" in stdout, list_taught(model)) == (0, True, {"por favor": 1})


def test_the_default_directory_is_listed_and_a_label_is_forgotten(capsys):
    takes = [("007", make_sign_track("yes")), ("café solo", make_sign_track("no"))]
    save_words(get_default_taught_directory("ase"), "ase", takes)
    rows = run_cli(capsys, "taught", "list")[1].splitlines()[2:]
    assert [row.rsplit(maxsplit=1) for row in rows] == [["007", "1"], ["café solo", "1"]]
    assert '2 taught takes of "007", "café solo"' in run_cli(capsys, "models")[1]
    status, _, stderr = run_cli(capsys, "taught", "forget", "007", "typo")
    assert (status, "not a taught label" in stderr, len(list_taught(""))) == (1, True, 2)
    assert run_cli(capsys, "taught", "forget", "007")[0] == 0
    assert list_taught("") == {"café solo": 1}


def test_models_lists_the_words_of_a_taught_model(model, capsys):
    save_words(model, "ssp", make_spanish_takes())
    stdout = run_cli(capsys, "models", "--words", "--model", model)[1]
    assert sorted(stdout.splitlines()) == ["ayuda", "por favor", "sí"]
