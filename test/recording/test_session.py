from itertools import repeat
from unittest.mock import Mock

import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.track import Track
from sign_perception.datasets.messages import make_header, serialize_jpeg
from sign_perception.datasets.takes import list_takes, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.recording.preview import EndOfStreamError, Preview, QuitError
from sign_perception.recording.prompts import Prompt
from sign_perception.recording.session import RecordingSession, SessionOptions
from sign_perception.recording.unfinished import list_journals
from support.takes import make_sign_track, run_cli

BLANK_IMAGE = np.zeros((48, 64, 3), np.uint8)


class ScriptedScreen:
    """Presses each of `keys` the first time that its keyword is shown."""

    def __init__(self, has_keys=True, **keys):
        self.has_keys, self.cues, self._keys = has_keys, [], keys

    def show_cue(self, image, cue):
        self.cues += [cue] * (self.cues[-1:] != [cue])
        keywords = (text for text in self._keys if text in cue.title + cue.instruction)
        return self._keys.pop(next(keywords, ""), "")


def list_observations(*words, scale=1):
    tracks = [make_sign_track(word) for word in words]
    tables = np.concatenate([track.tables for track in tracks])
    tables[:, 1:, :3] *= scale
    track = Track(np.arange(len(tables)) / 30, tables)
    return [observation for observation, _ in track.decode_observations()]


def run_session(dataset, observations, screen, duration_s=0, constant_stamp_ns=0):
    """Record one prompt from a camera whose tracker returns `observations`."""
    tracker = Mock(rotation_deg=0)

    def iterate_messages():
        for index, tracker.track.return_value in enumerate(observations):
            time_ns = 10**12 + index * 10**9 // 30
            yield [serialize_jpeg(BLANK_IMAGE, make_header(constant_stamp_ns or time_ns), time_ns)]

    messages = iterate_messages()
    options = SessionOptions(dataset, "ana", True, duration_s, countdown_s=0.1, review_s=0.2)
    session = RecordingSession(options, Preview(lambda: next(messages, None), screen, tracker))
    session.record_prompts([Prompt("hola", "right", 1, 1, False)])


@pytest.mark.parametrize("constant_stamp_ns", [0, 5 * 10**9])
def test_take_ends_with_its_sign_and_a_redo_replaces_it(tmp_path, capsys, constant_stamp_ns):
    observations, screen = list_observations("yes", "please", "yes"), ScriptedScreen(Good="r")
    run_session(tmp_path, observations, screen, constant_stamp_ns=constant_stamp_ns)
    (take,) = read_takes(tmp_path)
    assert run_cli(capsys, "recognize", take.path)[1].endswith("\tplease\n")
    assert 2 < track_files([take.path])[0].duration_s < 5
    assert not list_journals(tmp_path)
    assert any("stores keypoints and no video" in cue.detail for cue in screen.cues)


@pytest.mark.parametrize(
    ("make_observations", "warning"),
    [
        (lambda: repeat(None), "No hands are seen"),
        (lambda: list_observations("please", scale=0.2)[30:], "The hands are too small"),
    ],
)
def test_faulty_take_gets_a_warning_and_can_be_accepted(tmp_path, make_observations, warning):
    screen = ScriptedScreen(Again="k")
    run_session(tmp_path, make_observations(), screen, duration_s=1.5)
    assert screen.cues[-1].instruction == warning
    assert [take.status for take in read_takes(tmp_path)] == [""]


@pytest.mark.parametrize(
    ("screen", "error_type"),
    [(ScriptedScreen(has_keys=False), SignPerceptionError), (ScriptedScreen(Press="q"), QuitError)],
)
def test_three_faulty_takes_stop_the_session_and_are_kept(tmp_path, screen, error_type):
    with pytest.raises(error_type):
        run_session(tmp_path, repeat(None), screen, duration_s=0.2)
    assert [take.status for take in list_takes(tmp_path)] == ["faulty"] * 3
    assert not list_journals(tmp_path)


def test_skipped_take_is_deleted(tmp_path):
    run_session(tmp_path, repeat(None), ScriptedScreen(Again="s"), duration_s=0.2)
    assert not list(tmp_path.rglob("*.mcap"))


def test_source_that_ends_during_the_sign_leaves_a_faulty_take(tmp_path):
    observations, screen = list_observations("please"), ScriptedScreen()
    with pytest.raises(EndOfStreamError):
        run_session(tmp_path, observations[: len(observations) // 2], screen)
    assert screen.cues[-1].instruction == "The source ended during the sign"
    assert [take.status for take in read_takes(tmp_path)] == ["faulty"]


def test_source_that_ends_after_the_last_sign_is_a_success(tmp_path, capsys, clip):
    options = ["--takes", "1", "--other-hand", "0", "--countdown", "0.1", "--seconds", "30"]
    command = ["record", tmp_path, "--labels", "hola", "--signer", "ana", "--source", clip]
    status, stdout, stderr = run_cli(capsys, *command, *options)
    assert (status, stderr) == (0, "")
    assert "stores video of you" in stdout
    (take,) = read_takes(tmp_path)
    assert run_cli(capsys, "recognize", take.path)[1].endswith("\tplease\n")
