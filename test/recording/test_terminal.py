import os
import pty
import select
import sys
from contextlib import closing

import numpy as np

from sign_perception.recording.screens import RED, Cue
from sign_perception.recording.terminal import TerminalScreen


def test_terminal_draws_the_cue_and_returns_a_pressed_key(monkeypatch, capsys):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as stdin, os.fdopen(keyboard, "wb", 0) as keys:
        monkeypatch.setattr(sys, "stdin", stdin)
        with closing(TerminalScreen()) as screen:
            keys.write(b"r")
            select.select([stdin], [], [], 30)
            image = np.zeros((48, 64, 3), np.uint8)
            assert screen.show_cue(image, Cue("hola", "Sign now", "take 1 of 3", RED)) == "r"
    assert "hola: Sign now" in capsys.readouterr().out
