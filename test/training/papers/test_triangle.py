"""Training of the triangle paper's models. `make test-papers` runs those marked heavy."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("tensorflow")


from sign_perception import Pipeline, SignPerceptionError
from sign_perception.core.formats import read_description
from sign_perception.core.track import Track
from sign_perception.datasets.takes import read_takes
from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.selection import open_source
from sign_perception.training.papers import tables
from support.takes import make_sign_track, recognize_words, run_cli, run_cli_process, write_dataset

WORDS = ("please", "yes", "help")


@pytest.fixture
def tracks(tmp_path):
    return write_dataset(
        tmp_path / "set",
        [(word, f"s{n}", make_sign_track(word, n)) for word in WORDS for n in range(4)],
    )


def test_the_triangle_model_trains_on_keypoints_and_reads_a_new_signer(tracks, tmp_path, capsys):
    arguments = [
        "train",
        tracks,
        "--architecture",
        "triangle",
        "--out",
        model := tmp_path / "model",
    ]
    assert "--letters does not apply" in run_cli(capsys, *arguments, "--letters", "all")[2]
    status, _, error_output = run_cli(capsys, *arguments, "--epochs", 40)
    assert (status, "stream preprocessing discarded 0 of 12" in error_output) == (0, True)
    assert (model / "words-curve.csv").read_text().splitlines()[-1].startswith("40,")
    recognizer = load_recognizer(model=model)
    assert [recognize_words(recognizer, make_sign_track(word, 9)) for word in WORDS] == [
        [word] for word in WORDS
    ]
    with pytest.raises(SignPerceptionError, match="cannot join"):
        recognizer.start_teaching("hola")


def test_a_preprocessing_that_discards_many_takes_warns_before_training(tracks, tmp_path, capsys):
    arguments = ["--architecture", "triangle", "--preprocessing", "paper", "--out", tmp_path / "m"]
    assert "without 67% of the takes" in run_cli(capsys, "train", tracks, *arguments)[2]
    assert not (tmp_path / "m").exists()


@pytest.mark.heavy
def test_the_papers_own_preprocessing_counts_its_discards_and_runs_live(tmp_path, capsys):
    def add_left_hand(track):
        """Add a resting left hand, because the paper's preprocessing needs both hands."""
        resting = np.tile([400.0, 460, 0], (21, 1)) + np.arange(21)[:, None]
        return Track.from_observations(
            (
                observation
                if observation.left_hand is not None
                else replace(
                    observation, hands=(resting, observation.right_hand), hand_scores=(1, 1)
                ),
                stamp_s,
            )
            for observation, stamp_s in track.decode_observations()
        )

    takes = [
        (word, f"s{n}", add_left_hand(make_sign_track(word, n))) for word in WORDS for n in range(4)
    ]
    directory = write_dataset(tmp_path / "set", [*takes, ("yes", "s0", make_sign_track("yes"))])
    arguments = [
        "--architecture",
        "triangle",
        "--preprocessing",
        "paper",
        "--out",
        tmp_path / "model",
    ]
    error_output = run_cli(capsys, "train", directory, *arguments)[2]
    assert ("discarded 1 of 13" in error_output, "both hands" in error_output) == (True, False)
    recognizer = load_recognizer(model=tmp_path / "model", mode="words")
    events = [
        recognizer.recognize_track(add_left_hand(make_sign_track(word, 9)))[0] for word in WORDS
    ]
    assert tuple(event.alternatives[0][0] for event in events) == WORDS
    assert [
        (event.kind, event.alternatives)
        for event in recognizer.recognize_track(make_sign_track("yes"))
    ] == [("rejected", [])]


@pytest.fixture(scope="module")
def autsl(tmp_path_factory, simulate_frames):
    """Import a miniature in AUTSL's layout. Its signers differ only in brightness."""
    directory, signers = tmp_path_factory.mktemp("autsl"), ("train", "train", "val", "test")
    (directory / "SignList_ClassId_TR_EN.csv").write_text(
        "ClassId,TR,EN\n0,lutfen,please\n1,evet,yes\n"
    )
    for signer, split in enumerate(signers):
        for number, word in enumerate(WORDS[:2]):
            video = VideoWriter(directory / split / f"signer{signer}_sample{number}_color.mp4")
            for rgb, stamp_s in simulate_frames(word)[15:-15]:
                video.write_frame(cv2.convertScaleAbs(rgb, alpha=1 - signer / 20), stamp_s)
            video.close()
            with (directory / f"{split}_labels.csv").open("a") as labels:
                print(f"signer{signer}_sample{number},{number}", file=labels)
    run_cli_process(
        "dataset", "import", directory, "--out", out := tmp_path_factory.mktemp("set"), check=True
    )
    return out


@pytest.mark.heavy
def test_the_recipe_for_autsl_runs_on_its_miniature_and_through_the_nodes(
    autsl, tmp_path, capsys, graph
):
    common = [autsl, "--language", "tsm", "--batch", 4, "--copies", 1]
    tuning = ["--architecture", "hands+triangle", "--epochs", 2, "--out", tmp_path / "tuned"]
    assert run_cli(capsys, "tune", *common, *tuning)[0] == 0
    design = read_description(tmp_path / "tuned" / "design.json", tables.Design)
    assert all(32 <= units <= 512 for stack in design.stacks.values() for units in stack.units)

    hands = ["--architecture", "hands", "--epochs", 20, "--fine-tune", 0.01, "--batch", 2]
    assert run_cli(capsys, "train", *common, *hands, "--out", tmp_path / "hands")[0] == 0
    combined = ["--architecture", "hands+face+triangle+figure", "--cnns-from", tmp_path / "hands"]
    combined += [
        "--design",
        tmp_path / "tuned" / "design.json",
        "--out",
        model := tmp_path / "model",
    ]
    assert run_cli(capsys, "train", *common, *combined, "--epochs", 30)[0] == 0
    assert (model / "hands.tflite").read_bytes() == (
        tmp_path / "hands" / "hands.tflite"
    ).read_bytes()
    _, output, _ = run_cli(
        capsys, "evaluate", autsl, "--model", model, "--json", "--out", tmp_path / "report"
    )
    assert json.loads(output)["top_1"]["hits"] == 2

    graph.start_node("recognizer", model=tmp_path / "hands", threshold=0.5)
    graph.start_node("tracker")
    graph.start_node("camera", source="sim:yes,please")
    graph.wait_until(lambda: len(graph.words) == 2, 60)
    assert graph.words == ["evet", "lutfen"]


@pytest.mark.heavy
def test_a_trained_detector_tracks_for_a_model_of_boxes(autsl, tmp_path, capsys):
    arguments = ["--architecture", "centernet", "--steps", 250, "--batch", 8]
    run_cli(capsys, "train", autsl, *arguments, "--out", detector := tmp_path / "detector")
    with pytest.raises(SignPerceptionError, match="gives no keypoints"):
        Pipeline(detector=detector)
    arguments = ["--architecture", "triangle", "--detector", detector]
    run_cli(capsys, "train", autsl, *arguments, "--out", model := tmp_path / "model")
    pipeline = Pipeline(model=model, detector=detector)
    for take in (take for take in read_takes(autsl) if take.split == "test"):
        events = [
            event for frame in open_source(str(take.path)).frames for event in pipeline.feed(*frame)
        ]
        assert pipeline.seen.body is None
        assert pipeline.seen.face_box.centre == pytest.approx((321, 122), abs=8)
        assert [event.word for event in events + pipeline.flush()] == [take.label]


@pytest.mark.heavy
def test_a_detector_trains_on_a_coco_file(tmp_path, capsys, please):
    cv2.imwrite(str(tmp_path / "a.png"), please[60].rgb)
    coco = {
        "images": [{"id": number, "file_name": "a.png"} for number in range(2)],
        "categories": [{"id": 1, "name": "face"}, {"id": 2, "name": "hand"}],
        "annotations": [
            {"image_id": n, "category_id": 1, "bbox": [280, 70, 80, 100]} for n in range(2)
        ],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    arguments = ["--architecture", "centernet", "--steps", 1, "--batch", 2, "--from-scratch"]
    assert (
        "on 1 images"
        in run_cli(capsys, "train", tmp_path / "coco.json", *arguments, "--out", tmp_path / "d")[1]
    )
