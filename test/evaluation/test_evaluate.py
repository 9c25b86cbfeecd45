import base64
import json
import re
import shutil

import pytest

from sign_perception.evaluation import results
from sign_perception.model_store.directories import get_model_directory
from support.takes import make_empty_track, make_sign_track, run_cli, write_dataset
from support.teaching import make_letter_track


@pytest.fixture
def run_evaluate(tmp_path, capsys):
    """Evaluate the takes, and return the exit status, the report, the page and stderr."""

    def run_evaluate(takes, *options, name="report"):
        dataset, output = write_dataset(tmp_path / "dataset", takes), tmp_path / name
        status, stdout, stderr = run_cli(
            capsys, "evaluate", dataset, "--out", output, "--json", *options
        )
        assert json.loads(stdout) == json.loads((output / "report.json").read_text())
        return status, json.loads(stdout), (output / "report.html").read_text(), stderr

    return run_evaluate


def get_counts(scores, names=("top_1", "precision", "recall")):
    return [(scores[name]["hits"], scores[name]["total"]) for name in names]


def decode_plots(page):
    return [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]


def test_scores_count_correct_wrong_missed_and_spurious_takes(run_evaluate):
    takes = [
        ("yes", "ana", make_sign_track("yes")),
        ("help", "ana", make_sign_track("no")),
        ("help", "bea", make_empty_track()),
        ("(none)", "bea", make_sign_track("please")),
        ("(none)", "bea", make_empty_track()),
        ("l", "bea", make_letter_track("ase", "l")),
    ]
    status, report, page, stderr = run_evaluate(takes)
    assert (status, report["warnings"], "warning" in stderr) == (0, [], False)
    assert get_counts(report) == [(2, 4), (2, 4), (2, 4)]
    assert get_counts(report, ["rejected", "false_accept_rate"]) == [(1, 4), (1, 2)]
    assert report["top_1"]["interval"] == pytest.approx([0.15, 0.85], abs=0.001)
    assert get_counts(report["by_signer"]["ana"]) == [(1, 2), (1, 2), (1, 2)]
    assert get_counts(report["by_label"]["help"]) == [(0, 2), (0, 1), (0, 2)]
    for label, outcome in (("help", "no"), ("help", "(nothing)"), ("(none)", "please")):
        assert {"label": label, "guess": outcome, "takes": 1} in report["confusion"]
    assert "50.0% (2 of 4; 15% to 85%)" in page
    assert "Missed or wrong: 3" in page
    assert page.count('class="body"') == 2 * 4  # Two of the three takes show a person.


def test_a_rejected_take_has_its_own_column_and_returns_on_the_threshold_curve(run_evaluate):
    takes = [(word, "ana", make_sign_track(word)) for word in ("yes", "help")]
    _, report, page, _ = run_evaluate(takes, "--mode", "words", "--threshold", "1")
    assert get_counts(report, ["top_1", "recall", "rejected"]) == [(2, 2), (0, 2), (2, 2)]
    assert {cell["guess"] for cell in report["confusion"]} == {"(rejected)"}
    assert all(result["confidence"] > 0.5 and result["reason"] for result in report["results"])
    curve = {point["threshold"]: point for point in report["threshold_curve"]}
    assert (curve[0.5]["recall"], curve[0.5]["precision"]) == (1, 1)
    confusion_plot, curve_plot = decode_plots(page)
    assert ("(rejected)" in confusion_plot, "Recall" in curve_plot) == (True, True)


def test_a_synonym_counts_as_correct(run_evaluate, tmp_path):
    model = shutil.copytree(get_model_directory("words", "ase"), tmp_path / "model")
    description = json.loads((model / "words.json").read_text())
    description["synonyms"].append(["help", "rescue"])
    (model / "words.json").write_text(json.dumps(description))
    takes = [("rescue", "ana", make_sign_track("help"))]
    _, report, _, _ = run_evaluate(takes, "--model", model, "--vocabulary", "help,no")
    assert (get_counts(report), report["warnings"]) == ([(1, 1)] * 3, [])


def test_a_signer_or_a_take_that_was_taught_is_reported(run_evaluate, tmp_path, capsys):
    label = "<b>$x^$</b>"
    taught = write_dataset(tmp_path / "taught", [(label, "Ana", make_sign_track("yes"))])
    run_cli(capsys, "teach", "--out", tmp_path / "model", taught)
    takes = [
        (label, "ana", make_sign_track("yes", 1)),
        (label, "bea", make_sign_track("yes")),
        (label, "eva", make_sign_track("yes", 2)),
    ]
    _, report, page, stderr = run_evaluate(takes, "--model", tmp_path / "model")
    assert (report["signers_in_training"], report["takes_in_training"]) == (["ana"], 1)
    assert 'TEST SIGNERS WERE IN TRAINING: "ana"' in stderr
    assert "TEST SIGNERS WERE IN TRAINING" in page
    for text in (page, decode_plots(page)[0]):
        assert ("<b>" in text, "&lt;b&gt;$x^$" in text) == (False, True)


def test_only_the_test_split_is_scored_and_no_report_is_overwritten(run_evaluate, tmp_path, capsys):
    splits = {"no": "train", "yes": "test"}
    takes = [(word, "ana", make_sign_track(word), {"split": splits[word]}) for word in splits]
    assert list(run_evaluate(takes)[1]["by_label"]) == ["yes"]
    assert (tmp_path / "report").stat().st_mode & 0o077 == 0
    dataset, output = tmp_path / "dataset", tmp_path / "report"
    status, _, stderr = run_cli(capsys, "evaluate", dataset, "--out", output)
    assert (status, "exists already" in stderr) == (1, True)


def test_the_report_does_not_depend_on_the_number_of_processes(run_evaluate, monkeypatch):
    takes = [(word, "ana", make_sign_track(word, 3)) for word in ("yes", "help", "no", "please")]
    expected = run_evaluate(takes)[1]
    monkeypatch.setattr(results, "MIN_TAKES_PER_WORKER", 1)
    monkeypatch.setattr(results, "cpu_count", lambda: 2)
    assert run_evaluate(takes, name="parallel")[1] == expected
