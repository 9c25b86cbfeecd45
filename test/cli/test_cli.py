import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import joblib
import pytest

from sign_perception import Pipeline
from sign_perception.cli.main import COMMANDS
from sign_perception.sources.selection import open_source
from support.takes import run_cli, run_cli_process


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A photo of the Spanish letter c, and one of an empty wall."""
    directory = tmp_path_factory.mktemp("photos")
    frames = open_source("sim:c", language="ssp").frames
    rgb = next(frame.rgb for index, frame in enumerate(frames) if index == 54)
    cv2.imwrite(str(directory / "c.png"), rgb[..., ::-1])
    cv2.imwrite(str(directory / "wall.png"), rgb[:, :99, ::-1])
    return directory / "c.png", directory / "wall.png"


def test_recognize_prints_only_events_and_one_line_for_each_bad_file(clip, tmp_path):
    latin1_path = shutil.copy(clip, tmp_path / os.fsdecode(b"se\xf1a.mp4"))
    (truncated_path := tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[:9999])
    result = run_cli_process("recognize", "--json", clip, "absent.mp4", truncated_path, latin1_path)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["source"], first["text"]) == (str(clip), "please")
    assert second == first | {"source": str(latin1_path)}
    assert result.returncode == 1
    missing_error, truncation_error = result.stderr.splitlines()
    assert missing_error == "sign-perception: absent.mp4: no such file"
    assert "cut.mp4: the video is truncated" in truncation_error


def write_compressed_video(path, source):
    """Write `source` at 10 fps with a lossy codec, and return `path`."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (640, 480))
    for frame in list(open_source(source).frames)[::3]:
        writer.write(frame.rgb[..., ::-1].copy())
    writer.release()
    return path


def test_overlapping_hands_are_recognized_after_compression(tmp_path, capsys):
    video = write_compressed_video(tmp_path / "help.mp4", "sim:yes,no,help")
    _, stdout, _ = run_cli(capsys, "recognize", "--json", video)
    events = [json.loads(line) for line in stdout.splitlines()]
    assert [event["alternatives"][0][0] for event in events] == ["yes", "no", "help"]
    assert [event["text"] for event in events[:2]] == ["yes", "no"]
    if events[2]["reason"] == "low_confidence":
        pytest.xfail("with some encoders, the fist's keypoints move to the other hand for 2 frames")
    assert events[2]["text"] == "help"


def test_the_events_are_the_same_on_one_core_on_two_and_in_python(
    clip, tmp_path, capsys, monkeypatch
):
    video = write_compressed_video(tmp_path / "largo ñ.MP4", "sim:yes,no,thank you")
    (junk := tmp_path / "junk.mp4").write_text("junk")
    results = []
    for core_count in (1, 2):
        monkeypatch.setattr(joblib, "cpu_count", lambda count=core_count: count)
        results.append(run_cli(capsys, "recognize", "--json", video, junk, clip))
    assert results[0] == results[1]
    status, stdout, stderr = results[0]
    texts = [json.loads(line)["text"] for line in stdout.splitlines()]
    assert texts == ["yes", "no", "thank you", "please"]
    assert (status, "junk.mp4: not a video" in stderr) == (1, True)

    pipeline = Pipeline()
    events = [event for frame in open_source(str(clip)).frames for event in pipeline.feed(*frame)]
    (event,) = events + pipeline.flush()
    assert stdout.splitlines()[-1] == replace(event, source=str(clip)).to_json()


def test_the_annotated_video_shows_the_word_and_overwrites_nothing(clip, tmp_path, capsys):
    status, stdout, _ = run_cli(capsys, "recognize", "--annotated", tmp_path / "new.mp4", clip)
    assert (status, stdout.split("\t")[-1]) == (0, "please\n")
    frames = list(open_source(str(tmp_path / "new.mp4")).frames)
    assert frames[-1].rgb[5, 5].max() < 100 < frames[0].rgb[5, 5].min()

    content = clip.read_bytes()
    status, _, stderr = run_cli(capsys, "recognize", "--annotated", clip, clip)
    assert (status, clip.read_bytes()) == (1, content)
    assert "exists already" in stderr


def test_recognize_reads_photos_unless_the_mode_is_words(photos, capsys):
    status, stdout, _ = run_cli(capsys, "recognize", "--language", "ssp", *photos)
    texts = [line.split("\t")[-1] for line in stdout.splitlines()]
    assert (status, texts) == (0, ["(letter: c)", "(rejected: no raised hand)"])
    status, stdout, stderr = run_cli(capsys, "recognize", "--mode", "words", photos[0])
    assert (status, stdout) == (1, "")
    assert "a photo shows a letter" in stderr


def test_one_photo_is_annotated_as_an_image(photos, tmp_path, capsys):
    arguments = "recognize", "--language", "ssp", "--annotated", tmp_path / "out.png"
    assert run_cli(capsys, *arguments, *photos)[0] == 1
    assert run_cli(capsys, *arguments, photos[0])[0] == 0
    original, annotated = (cv2.imread(str(path)) for path in (photos[0], tmp_path / "out.png"))
    is_changed = (annotated != original).any(axis=2)
    assert is_changed[:20].mean() > 0.9  # The caption.
    assert 0 < is_changed[60:].mean() < 0.1  # The keypoints.


def test_bad_usage_exits_with_2_and_a_bad_setting_with_1(capsys):
    with pytest.raises(SystemExit, match="2"):
        run_cli(capsys, "recognize")
    status, stdout, stderr = run_cli(capsys, "recognize", "--vocabulary", "yes,nope", "sim")
    assert (status, stdout) == (1, "")
    assert '"nope"' in stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        run_cli(capsys, command, "--help")
    assert f"usage: sign-perception {command}" in capsys.readouterr().out


def test_models_lists_the_words(capsys):
    assert "thank you" in run_cli(capsys, "models", "--words")[1].splitlines()
    _, stdout, _ = run_cli(capsys, "models")
    assert re.search(r"ase: \d{4} words, \d{3} by default; 26 letters", stdout)
    assert "ssp: 30 letters" in stdout


def test_no_network_access_is_needed_once_the_networks_are_cached(clip):
    isolation = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolation, "true"]).returncode:
        pytest.skip("this machine provides no network namespace")
    command = [*isolation, sys.executable, "-m", "sign_perception"]
    for arguments in (["models"], ["doctor", "--seconds", "0"], ["recognize", clip]):
        result = subprocess.run([*command, *arguments], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("please\n")


def test_an_interrupted_download_leaves_no_file(tmp_path, monkeypatch, capsys):
    def write_partial_wheel(command, **_):
        Path(command[command.index("--dest") + 1], "mediapipe.whl").write_bytes(b"PK")
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "run", write_partial_wheel)
    assert run_cli(capsys, "models", "--networks", tmp_path)[0] == 130
    assert not any(tmp_path.iterdir())
