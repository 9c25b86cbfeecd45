import resource
import signal
import subprocess
import sys
import time

import pytest

from sign_perception.datasets.takes import list_takes, read_takes
from sign_perception.recording import unfinished
from sign_perception.recording.mcap_salvage import MESSAGE_PATTERN
from sign_perception.recording.recovery import recover_takes
from sign_perception.sources.selection import open_source
from support.datasets import count_topic_messages, start_take
from support.takes import run_cli, run_cli_process

SHORT_DELAYS = ["--countdown", "0.3", "--review", "0.2"]
FRAME_COUNT = 73


def interrupt_take(dataset):
    """Return the storage file of an abandoned take, all of whose frames have been flushed."""
    take = start_take(dataset, FRAME_COUNT)
    take._writer._flush_storage()
    take.abandon_take()
    return next(take.path.iterdir())


def read_frame_indices(take):
    return [int(frame.rgb.max()) for frame in open_source(str(take.path)).frames]


def test_interrupted_take_is_recovered_once_and_a_running_one_is_left(tmp_path):
    original, running = interrupt_take(tmp_path), start_take(tmp_path, 10)
    assert ["73 frames were recovered" in result for result in recover_takes(tmp_path)] == [True]
    assert not list(recover_takes(tmp_path))
    assert not original.exists()
    running.save_take()
    recovered, complete = read_takes(tmp_path)
    assert (recovered.is_excluded, complete.is_excluded) == (True, False)
    assert read_frame_indices(recovered) == list(range(FRAME_COUNT))


@pytest.mark.parametrize(
    ("offset", "replacement", "min_frame_count"),
    [
        (100, bytes(4096), 65),  # A zeroed block.
        (-49, bytes(49), 71),  # The header of the chunk that the message starts.
        (2, b"\x09", 72),  # A record length that stays inside the file.
        (5, b"\xff", 72),
        (0, b"\x07", 72),  # An opcode of a record that holds no message.
        (300, None, 43),  # Truncation.
    ],
    ids=["block", "chunk", "length", "overlong", "opcode", "truncated"],
)
def test_damaged_original_is_kept_and_its_intact_frames_are_recovered(
    tmp_path, offset, replacement, min_frame_count
):
    content = bytearray((original := interrupt_take(tmp_path)).read_bytes())
    start = list(MESSAGE_PATTERN.finditer(content))[43].start() + offset
    content[start : start + len(replacement or content)] = replacement or b""
    original.write_bytes(content)
    (result,) = recover_takes(tmp_path)
    indices = read_frame_indices(*read_takes(tmp_path))
    assert min_frame_count <= len(indices) <= FRAME_COUNT
    assert indices == sorted(set(indices))
    assert f"{len(indices)} frames were recovered" in result
    assert f"kept in {original.parent}" in result
    assert not list(recover_takes(tmp_path))
    assert original.read_bytes() == content


def test_original_without_a_readable_frame_is_kept_and_is_an_error(tmp_path, capsys):
    original = interrupt_take(tmp_path)
    original.write_bytes(bytes(4096) + original.read_bytes()[4096:])
    status, _, stderr = run_cli(capsys, "dataset", "recover", tmp_path)
    assert (status, "the original is kept" in stderr, original.exists()) == (1, True, True)


def test_take_that_was_finished_but_not_listed_is_listed_as_complete(tmp_path, monkeypatch):
    take = start_take(tmp_path, 9)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(unfinished, "add_takes", lambda *_: 1 / 0)
        take.save_take()
    take.abandon_take()
    list(recover_takes(tmp_path))
    (listed,) = read_takes(tmp_path)
    assert (listed.status, listed.signer, len(read_frame_indices(listed))) == ("", "ana", 9)


def test_full_disk_costs_only_the_end_of_the_current_take(tmp_path, capsys):
    start_take(tmp_path, 5).save_take()
    result = run_cli_process(
        *("record", tmp_path, "--labels", "a b", "--signer", "ana", "--source", "sim:please"),
        *SHORT_DELAYS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2),
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert str(tmp_path) in result.stderr
    assert "File too large" in result.stderr
    assert "cut short" in run_cli(capsys, "dataset", "recover", tmp_path)[1]
    assert [len(read_frame_indices(take)) > 4 for take in read_takes(tmp_path)] == [True] * 2


def test_killed_session_keeps_its_takes_and_the_same_command_resumes(tmp_path, capsys):
    command = ["record", tmp_path, "--labels", "Uno,dos", "--signer", "ana", "--takes", "1"]
    command += [*SHORT_DELAYS, "--keypoints-only", "--source"]

    def is_recording_second_take():
        paths = list_takes(tmp_path) and tmp_path.glob(".unfinished/*/*.mcap")
        return any(path.stat().st_size > 30_000 for path in paths)

    program = [sys.executable, "-m", "sign_perception"]
    with subprocess.Popen([*program, *command, "sim:yes,help"]) as session:
        while not is_recording_second_take():
            assert session.poll() is None
            time.sleep(0.01)
        session.send_signal(signal.SIGKILL)
    _, stdout, stderr = run_cli(capsys, *command, "sim:help", "--countdown", "0.1")
    assert 'the take of "dos" was cut short' in stderr
    assert "Left hand" in stdout
    takes = read_takes(tmp_path)
    assert [(take.label, take.columns["hand"], take.status) for take in takes] == [
        ("uno", "right", ""),
        ("dos", "right", "recovered"),
        ("dos", "right", ""),
    ]
    assert all("image" not in topic for take in takes for topic in count_topic_messages(take.path))
    assert run_cli(capsys, "recognize", takes[0].path)[1].endswith("\tyes\n")
