"""Arbitrary input gives a valid result or a clear error, and what is written can be read back."""

import csv
import io
import json
import pickle
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sign_perception import Event, Observation, SignPerceptionError
from sign_perception.core.keypoint_layout import TABLE_ROWS, decode_table, encode_table
from sign_perception.core.labels import normalize_label, parse_label, parse_word_list
from sign_perception.datasets.takes import add_takes, read_takes
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from support.takes import make_sign_track, run_cli, track_simulated_signer, write_dataset

SYNTAX_PIECES = [*",;\t\"\n\r\\/@='\0 #~", "\ufeff", "path", "no", "007", "ñ", "n\u0303", "a.mp4"]
TRICKY_LABELS = ["../x", "=1+1", "<b>", "a/b", "no", "007", "na"]

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
syntax_texts = st.lists(st.sampled_from(SYNTAX_PIECES), max_size=20).map("".join)
printable_texts = st.text(
    st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" ,;\"'=@-#"), max_size=8
)
labels = printable_texts.map(normalize_label).map(normalize_label).filter(bool)
coordinates = st.floats(-1e4, 1e4, width=32)


def make_points_strategy(count):
    return st.none() | arrays(float, (count, 3), elements=coordinates)


@pytest.fixture(scope="module")
def recognizer():
    return load_recognizer()


@pytest.mark.parametrize("seed", range(4))
def test_arbitrary_observations_and_stamps_give_well_formed_events(seed):
    generator, recognizer = np.random.default_rng(seed), load_recognizer()
    frames = track_simulated_signer("please")
    templates = [observation for observation, _ in frames if observation.right_hand is not None]
    events, stamp_s = [], 0.0
    for _ in range(500):
        stamp_s += generator.choice([0.03, 0.1, 0, -0.1, 2, -5], p=[0.7, 0.22, *[0.02] * 4])
        template = generator.choice(templates)
        scale = generator.choice([1, 0, 1e4], p=[0.96, 0.02, 0.02])
        hands = [template.right_hand * scale + generator.normal(0, 30, 3) for _ in range(2)]
        body, *hands = (
            points if generator.random() < 0.9 else None
            for points in (template.body * scale, *hands)
        )
        observation = Observation(stamp_s, (640, 480), body, tuple(hands))
        is_visible = generator.random() < 0.97
        events += recognizer.add_observation(observation if is_visible else None, stamp_s)
    assert events
    for event in events + recognizer.flush_stream():
        assert 0 <= event.confidence <= 1
        assert event.start <= event.end
        assert (event.kind == "rejected") == (event.text == "") == (event.reason != "")
        assert Event.from_json(event.to_json()) == event  # NaN would differ from itself.


@seeded
@given(make_points_strategy(25), make_points_strategy(21), make_points_strategy(21))
def test_an_observation_survives_the_keypoint_table(body, left_hand, right_hand):
    observation = Observation(1.5, (640, 480), body, (left_hand, right_hand), signer_id=7)
    decoded = decode_table(encode_table(observation), 1.5)
    assert (decoded.size_px, decoded.signer_id) == ((640, 480), 7)
    np.testing.assert_equal([decoded.body, *decoded.hands], [body, left_hand, right_hand])


@seeded
@given(arrays(np.float32, (TABLE_ROWS - 1, 4), elements=st.floats(width=32)))
def test_an_arbitrary_table_gives_finite_keypoints(rows):
    header = encode_table(Observation(0, (640, 480), None, (None, None)))[:1]
    with np.errstate(invalid="ignore"):
        observation = decode_table(np.concatenate([header, rows]), 0)
    parts = (observation.body, *observation.hands)
    assert all(points is None or np.isfinite(points).all() for points in parts)


@seeded
@given(st.lists(labels, min_size=1, max_size=4))
def test_labels_survive_the_index(expected):
    rows = [{"path": f"{index}.mp4", "label": label} for index, label in enumerate(expected)]
    with tempfile.TemporaryDirectory() as name:
        add_takes(Path(name), rows)
        assert [take.label for take in read_takes(Path(name))] == expected


@seeded
@given(text=syntax_texts)
def test_an_arbitrary_row_gives_valid_labels_or_an_error_that_names_the_index(tmp_path, text):
    (tmp_path / "index.csv").write_text(f"path,label\na.mp4,x{text}", newline="")
    try:
        takes = read_takes(tmp_path)
    except SignPerceptionError as error:
        assert "index.csv" in str(error)
    else:
        assert all(take.label == parse_label(take.label) for take in takes)


@seeded
@given(expected=st.lists(labels, min_size=1, max_size=4), separator=st.sampled_from(",;\t"))
def test_quoted_entries_survive_a_word_list(tmp_path, expected, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerow(expected)
    (tmp_path / "words.csv").write_text(text.getvalue(), encoding="utf-8-sig")
    for value in (text.getvalue(), f"@{tmp_path}/words.csv"):
        assert parse_word_list("vocabulary", value) == expected


@seeded
@given(name=st.sampled_from(["vocabulary", "expected_words"]), text=syntax_texts)
def test_a_refused_word_list_names_its_setting_and_changes_nothing(
    recognizer, tmp_path, monkeypatch, name, text
):
    monkeypatch.chdir(tmp_path)
    previous_settings = recognizer.save_settings()
    try:
        recognizer.update_settings(**{name: text})
    except SignPerceptionError as error:
        assert name in str(error) or "not a valid path" in str(error)
        assert recognizer.save_settings() == previous_settings


def test_a_refusal_at_run_time_does_not_quote_a_word_file(recognizer, tmp_path):
    (path := tmp_path / "notes.txt").write_text("yes\nPlese Note\n")
    with pytest.raises(SignPerceptionError, match=r"notes\.txt line 2") as refusal:
        recognizer.update_settings(vocabulary=f"@{path}")
    assert "plese" not in str(refusal.value).lower()
    with pytest.raises(SignPerceptionError, match=r"(?i)plese note"):
        load_recognizer(vocabulary=f"@{path}")


def test_a_tricky_label_stays_text_in_paths_tables_and_pages(tmp_path, capsys):
    takes = [
        (label, "<i>", make_sign_track("yes", seed)) for seed, label in enumerate(TRICKY_LABELS)
    ]
    dataset, model, report = (tmp_path / "in" / name for name in ("takes", "model", "report"))
    write_dataset(dataset, takes)
    assert [take.label for take in read_takes(dataset)] == TRICKY_LABELS
    assert ",=1+1" not in (dataset / "index.csv").read_text()
    assert run_cli(capsys, "teach", "--out", model, dataset)[0] == 0
    assert set(TRICKY_LABELS) <= set(load_recognizer(model=model).models.active_words)
    assert len(list(model.glob("takes/*/*.npz"))) == len(TRICKY_LABELS)
    assert run_cli(capsys, "evaluate", "--model", model, "--out", report, dataset)[0] == 0
    page = (report / "report.html").read_text()
    assert ("&lt;b&gt;" in page, "<b>" in page, "<i>" in page) == (True, False, False)
    assert set(json.loads((report / "report.json").read_text())["by_label"]) == set(TRICKY_LABELS)
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["model", "report", "takes"]


class FileCreatingPickle:
    """Creates the file `path` if it is unpickled."""

    def __init__(self, path):
        self._path = path

    def __reduce__(self):
        return open, (str(self._path), "w")


@pytest.mark.parametrize("name", ["words.tflite", "words.json", "shapes.tflite", "takes/a/1.npz"])
def test_loading_a_model_directory_runs_no_code(tmp_path, name):
    directory = shutil.copytree(get_model_directory("words", "ase"), tmp_path / "model")
    (directory / "taught.json").write_text('{"format": 1, "language": "ase", "alone": false}')
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    (directory / name).write_bytes(pickle.dumps(FileCreatingPickle(tmp_path / "marker")))
    with pytest.raises(SignPerceptionError, match=name):
        load_recognizer(model=directory)
    assert not (tmp_path / "marker").exists()
