"""Preparations for OpenCV's video input and output."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FFMPEG_QUIET_LEVEL = "-8"


def silence_opencv_logs() -> None:
    """Turn off the logs of OpenCV and its FFmpeg, unless the user has set their levels.

    They name no file, and each failure that they describe is also raised as an error.
    """
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", FFMPEG_QUIET_LEVEL)


@contextmanager
def open_opencv_path(path: Path) -> Iterator[str]:
    """Yield a name under which OpenCV can read or create `path`.

    A name that is not UTF-8 crashes OpenCV's bindings, so it is replaced by a temporary symbolic
    link. The name is absolute, so that FFmpeg cannot take it for a network protocol.
    """
    name = str(path.absolute())
    if name.encode(errors="replace") == os.fsencode(name):
        yield name
        return
    with tempfile.TemporaryDirectory() as directory:
        link = Path(directory, "video" + (path.suffix if path.suffix.isascii() else ""))
        link.symlink_to(name)
        yield str(link)
