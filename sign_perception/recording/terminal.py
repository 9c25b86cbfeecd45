"""A recording session in a terminal, as over SSH. Each character cell shows two pixels."""

import os
import select
import shutil
import sys
import termios
import time
import tty

import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.drawing.letterbox import letterbox_image
from sign_perception.drawing.text import draw_centred_text
from sign_perception.recording.screens import Cue

REDRAW_PERIOD_S = 0.1
CELL_FORMAT = "\x1b[38;2;{};{};{};48;2;{};{};{}m\u2580"
MAX_TERMINAL_SIZE = (160, 60)


class TerminalScreen:
    has_keys = True

    def __init__(self) -> None:
        self._terminal_attributes = termios.tcgetattr(sys.stdin)
        self._draw_time_s = 0.0
        tty.setcbreak(sys.stdin)
        print("\x1b[?1049h\x1b[?25l", end="")  # The alternate screen, without a cursor.

    def show_cue(self, image: Image | None, cue: Cue) -> str:
        if time.monotonic() - self._draw_time_s >= REDRAW_PERIOD_S:
            self._draw_cue(image, cue)
            self._draw_time_s = time.monotonic()
        is_pressed = select.select([sys.stdin], [], [], 0)[0]
        return os.read(sys.stdin.fileno(), 1).decode("latin-1") if is_pressed else ""

    def close(self) -> None:
        print("\x1b[0m\x1b[?25h\x1b[?1049l", end="", flush=True)
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._terminal_attributes)

    def _draw_cue(self, image: Image | None, cue: Cue) -> None:
        column_count, line_count = map(min, shutil.get_terminal_size(), MAX_TERMINAL_SIZE)
        canvas = np.zeros((2 * max(line_count - 3, 6), column_count, 3), np.uint8)
        title, instruction, preview = np.split(canvas, [len(canvas) // 3, len(canvas) * 6 // 11])
        title[:] = instruction[:] = cue.colour
        draw_centred_text(title, cue.title, (255, 255, 255))
        draw_centred_text(instruction, cue.instruction, (255, 255, 255))
        if image is not None:
            preview[:] = letterbox_image(image, (column_count, len(preview)))
        cells = np.concatenate([canvas[::2], canvas[1::2]], axis=-1).tolist()
        rows = ["".join(CELL_FORMAT.format(*cell) for cell in row) for row in cells]
        rows += [
            f"{cue.title}: {cue.instruction}"[:column_count],
            cue.detail[: 2 * column_count - 1],
        ]
        print("\x1b[H" + "\x1b[0m\x1b[K\n".join(rows) + "\x1b[J", end="", flush=True)
