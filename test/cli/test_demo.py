"""The demo command, through real nodes."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

pytest.importorskip("rclpy")

from sign_perception.core import settings
from sign_perception.sources.selection import open_source
from support.takes import run_cli_process


def test_the_demo_prints_the_words_saves_the_simulated_signer_and_ends(tmp_path):
    result = run_cli_process("demo", "sim:thank you,bob", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert re.findall("/sign_text: (.*)", result.stdout) == ["thank you", "bob"]
    (video_path,) = tmp_path.glob("out/demo-*.mp4")
    assert open_source(str(video_path)).count > 150


def test_a_recording_is_not_saved_and_a_taken_port_is_avoided(tmp_path, clip):
    port = settings.SCREEN_PORT.default
    with ExitStack() as stack:
        with suppress(OSError):  # The port may be taken already.
            stack.enter_context(socket.create_server(("127.0.0.1", port)))
        result = run_cli_process("demo", clip, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "/sign_text: please" in result.stdout
    assert int(re.search(r"http://127\.0\.0\.1:(\d+)/", result.stdout)[1]) != port
    assert list(tmp_path.iterdir()) == []


def test_the_demo_fails_clearly_on_a_bad_source(tmp_path):
    result = run_cli_process("demo", "absent.mp4", "--annotated", tmp_path / "demo.mp4")
    assert result.returncode == 1
    assert "absent.mp4: no such file" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.browser
def test_with_screen_the_reception_dialogue_runs_until_it_is_interrupted(tmp_path):
    from support.browser import Browser

    command = [sys.executable, "-m", "sign_perception", "demo", "--screen", "--screen-port", "0"]
    with ExitStack() as stack:
        stack.callback((browser := Browser()).close)
        demo = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
        )
        stack.callback(demo.send_signal, signal.SIGINT)
        browser.open_page(demo.stdout.readline().split()[-1])
        for text in (
            "Who are you visiting?",
            "Which room number?",
            "Fátima Ruiz will meet you in room 214.",
            "You can sign to me",
            "Who are you visiting?",
        ):
            browser.wait_for_text(text)
        demo.send_signal(signal.SIGINT)
        demo.communicate()
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])
