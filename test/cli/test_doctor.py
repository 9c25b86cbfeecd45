import os
import subprocess
import sys

import pytest

from sign_perception.model_store.taught_examples import get_default_taught_directory
from support.takes import make_sign_track, run_cli
from support.teaching import save_words


def run_doctor(*options, **environment):
    command = [sys.executable, "-m", "sign_perception", "doctor", *options]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )


def test_a_library_that_does_not_load_is_named_with_its_remedy(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('built for another NumPy')")
    result = run_doctor(PYTHONPATH=str(tmp_path))
    assert result.returncode == 1
    assert "built for another NumPy" in result.stdout
    assert "pip install opencv-python-headless" in result.stdout
    assert "Traceback" not in result.stderr


def test_missing_networks_and_a_bad_model_are_named_and_nothing_is_fetched(tmp_path):
    result = run_doctor("--networks", str(tmp_path), "--vocabulary", "plese")
    assert result.returncode == 1
    assert "sign-perception models" in result.stdout
    assert "nearest: please" in result.stdout
    assert not any(tmp_path.iterdir())


def test_the_taught_signs_that_a_node_would_load_are_named(capsys):
    directory = get_default_taught_directory("ase")
    save_words(directory, "ase", [("coffee", make_sign_track("yes"))])
    status, stdout, _ = run_cli(capsys, "doctor", "--seconds", "0")
    assert status == 0
    assert f'1 taught takes of "coffee" in {directory}' in stdout
    assert 'note taught: "coffee" looks like the model\'s word "yes"' in stdout


def test_a_camera_is_checked_and_a_wrong_topic_gets_a_suggestion(graph):
    pytest.importorskip("rclpy")
    graph.start_node("camera", source="sim:please,please", loop=True)
    graph.start_node("tracker")
    graph.wait_until(lambda: graph.get_status("tracker").get("signer_present") == "True")
    correct = run_doctor("--image-topic", f"{graph.namespace}/image", "--seconds", "4")
    assert correct.returncode == 0, correct.stdout + correct.stderr
    for line in ("camera: 640x480", "QoS: reliable", "ok   rate", "ok   hands"):
        assert line in correct.stdout
    wrong = run_doctor("--seconds", "2")
    assert (wrong.returncode, "Timeout" in wrong.stderr) == (1, False), wrong.stderr
    assert f"set image_topic to one of {graph.namespace}/image" in wrong.stdout
