"""A writer that encodes stamped frames into a new video file."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

import cv2

from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.opencv_io import open_opencv_path
from sign_perception.core.stamps import MAX_GAP_S
from sign_perception.drawing.letterbox import letterbox_image

VIDEO_SUFFIXES = (".mp4", ".mkv", ".avi")
FRAME_RATE_HZ = 30
MAX_QUEUED_FRAME_COUNT = 4
UNDECODED_PACKETS = -1
"""The `CAP_PROP_FORMAT` with which OpenCV reads packets without decoding them."""


class VideoWriter:
    """Repeats or skips frames so that the video plays at the speed of their stamps.

    The first frame sets the size, and later frames are letterboxed into it. Encoding runs on a
    thread of its own.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in VIDEO_SUFFIXES:
            raise SignPerceptionError(f"{path}: a video's name ends in {', '.join(VIDEO_SUFFIXES)}")
        if path.exists():
            raise SignPerceptionError(f"{path}: it exists already, and is not overwritten")
        self._path = path
        self._writer: cv2.VideoWriter | None = None
        self._encoder = ThreadPoolExecutor(1)
        self._queued_frames: deque[Future[object]] = deque()
        self._size_px = (0, 0)
        self._stamp_s = self._due_count = 0.0
        self._frame_count = 0

    def write_frame(self, rgb: Image, stamp_s: float) -> None:
        elapsed_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        if self._writer is None:
            self._size_px, elapsed_s = (rgb.shape[1], rgb.shape[0]), -1
            self._writer = self._open_writer()
        self._due_count += elapsed_s * FRAME_RATE_HZ if 0 <= elapsed_s <= MAX_GAP_S else 1
        bgr = cv2.cvtColor(letterbox_image(rgb, self._size_px), cv2.COLOR_RGB2BGR)
        while self._due_count - self._frame_count > 0.5:
            if len(self._queued_frames) == MAX_QUEUED_FRAME_COUNT:
                self._queued_frames.popleft().result()
            self._queued_frames.append(self._encoder.submit(self._writer.write, bgr))
            self._frame_count += 1

    def close(self) -> None:
        """Finish the file. If it is incomplete, remove it and raise `SignPerceptionError`.

        OpenCV reports no write error, so the frames are counted in the finished file.
        """
        self._encoder.shutdown()
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.release()
            if _count_stored_frames(self._path) < self._frame_count:
                self._discard_file()

    def _open_writer(self) -> cv2.VideoWriter:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600, exist_ok=False)  # The video shows a person.
        with open_opencv_path(self._path) as name:
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            writer = cv2.VideoWriter(name, cv2.CAP_FFMPEG, codec, FRAME_RATE_HZ, self._size_px)
        if not writer.isOpened():
            self._discard_file()
        return writer

    def _discard_file(self) -> NoReturn:
        self._path.unlink(missing_ok=True)
        raise SignPerceptionError(
            f"{self._path}: cannot write the video: check the free disk space"
        )


def _count_stored_frames(path: Path) -> int:
    with open_opencv_path(path) as name:
        capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    capture.set(cv2.CAP_PROP_FORMAT, UNDECODED_PACKETS)
    frame_count = sum(1 for _ in iter(capture.grab, False))
    capture.release()
    return frame_count
