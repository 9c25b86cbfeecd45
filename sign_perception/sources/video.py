"""Video files and webcams, read through OpenCV."""

import logging
import time
from collections.abc import Generator, Iterator
from pathlib import Path

import cv2

from sign_perception.core.arrays import Image, check_image_size
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.opencv_io import open_opencv_path
from sign_perception.core.stamps import MAX_FRAME_RATE_HZ, MAX_GAP_S, resolve_recorded_times
from sign_perception.sources.containers import count_missing_bytes
from sign_perception.sources.frames import Frame, Source

WEBCAM_SIZE_PX = (640, 480)
DEFAULT_FRAME_RATE_HZ = 30
HAS_INVERTED_ROTATION = cv2.__version__.startswith("4.6.")
"""Debian's OpenCV 4.6 applies a 90 degree rotation tag in the wrong direction."""
MIN_DECODED_FRACTION = 0.75
"""A valid file can decode fewer frames than it declares, so a shortfall is only a warning."""

log = logging.getLogger(__name__)


def open_video(path: Path) -> Source:
    """Open a video file, rotated by its orientation tag. Stamps count from the first frame."""
    try:
        missing_size = count_missing_bytes(path) if path.is_file() else 0
        with open_opencv_path(path) as name:
            capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # It is off by default in some OpenCV releases.
    if not capture.isOpened() or not capture.read()[0]:
        raise (
            _make_truncation_error(path, missing_size)
            if missing_size
            else _make_codec_error(path, capture)
        )
    frame_count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    frames = _read_video_frames(path, capture, missing_size)
    return Source(
        str(path), frames, max(frame_count, 0) or None, duration_s=_get_duration_s(capture)
    )


def open_webcam(device: str) -> Source:
    """Open the webcam `device`, a number or a /dev path. Stamps count from the first frame."""
    capture = cv2.VideoCapture(int(device) if device.isdecimal() else device, cv2.CAP_V4L2)
    if not capture.isOpened():
        raise SignPerceptionError(
            f"webcam {device}: cannot open it. Check that it is connected, that no other "
            "program uses it, and that you are in the `video` group"
        )
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, WEBCAM_SIZE_PX[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WEBCAM_SIZE_PX[1])
    return Source(device, _read_webcam_frames(capture, device), live=True)


def _make_truncation_error(path: Path, missing_size: int) -> SignPerceptionError:
    return SignPerceptionError(f"{path}: the video is truncated: {missing_size} bytes are missing")


def _make_codec_error(path: Path, capture: cv2.VideoCapture) -> SignPerceptionError:
    fourcc = max(int(capture.get(cv2.CAP_PROP_FOURCC)), 0).to_bytes(4, "little")
    if not fourcc.isalnum():
        return SignPerceptionError(f"{path}: not a video that can be read, or it has no frames")
    return SignPerceptionError(
        f"{path}: OpenCV {cv2.__version__} decodes no frame of this {fourcc.decode()} video. "
        "Convert it with `ffmpeg -i INPUT -c:v libx264 OUTPUT.mp4`"
    )


def _read_video_frames(
    path: Path, capture: cv2.VideoCapture, missing_size: int
) -> Generator[Frame, None, None]:
    declared_s, time_s = _get_duration_s(capture) or 0.0, 0.0
    try:
        for rgb, time_s in resolve_recorded_times(str(path), _decode_frames(capture)):
            yield Frame(rgb, time_s)
    finally:
        capture.release()
    if missing_size:
        raise _make_truncation_error(path, missing_size)
    if time_s + MAX_GAP_S / 2 < MIN_DECODED_FRACTION * declared_s:
        log.warning("%s: the frames end at %.1f s of a declared %.1f s", path, time_s, declared_s)


def _get_duration_s(capture: cv2.VideoCapture) -> float | None:
    frame_count, frame_rate_hz = map(capture.get, (cv2.CAP_PROP_FRAME_COUNT, cv2.CAP_PROP_FPS))
    return frame_count / frame_rate_hz if frame_count > 0 and frame_rate_hz > 0 else None


def _decode_frames(capture: cv2.VideoCapture) -> Iterator[tuple[Image, float, float]]:
    """Yield (RGB image, stamp, nominal time), starting with the frame that has been grabbed.

    The nominal time takes the role of a receive time. It advances by the declared frame period,
    or by a longer step of the stamps, since a variable frame rate has real pauses.
    """
    is_inverted = HAS_INVERTED_ROTATION and capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
    frame_rate_hz = capture.get(cv2.CAP_PROP_FPS)
    period_s = 1 / (
        frame_rate_hz if 0 < frame_rate_hz <= MAX_FRAME_RATE_HZ else DEFAULT_FRAME_RATE_HZ
    )
    first_stamp_ms = capture.get(cv2.CAP_PROP_POS_MSEC)
    previous_stamp_s = nominal_s = -period_s
    has_frame, bgr = capture.retrieve()
    while has_frame:
        check_image_size(bgr.shape[1], bgr.shape[0])
        # OpenCV gives 0 for a frame without a stamp, as in an elementary stream.
        stamp_ms = capture.get(cv2.CAP_PROP_POS_MSEC)
        stamp_s = (stamp_ms - first_stamp_ms) / 1000 if stamp_ms else previous_stamp_s + period_s
        nominal_s += max(stamp_s - previous_stamp_s, period_s)
        previous_stamp_s = stamp_s
        bgr = cv2.rotate(bgr, cv2.ROTATE_180) if is_inverted else bgr
        yield cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), stamp_s, nominal_s
        has_frame, bgr = capture.read()


def _read_webcam_frames(capture: cv2.VideoCapture, device: str) -> Generator[Frame, None, None]:
    try:
        has_frame, bgr = capture.read()
        start_s = time.monotonic()
        while has_frame:
            yield Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), time.monotonic() - start_s)
            has_frame, bgr = capture.read()
        raise SignPerceptionError(f"webcam {device}: it stopped delivering frames")
    finally:
        capture.release()
