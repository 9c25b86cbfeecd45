import os
import re
import struct

import cv2
import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.sources.selection import open_source
from sign_perception.sources.video import open_video
from support.media import LEFT_COLOUR, write_plain_video, write_video


def read_stamps_s(path):
    return [frame.stamp_s for frame in open_video(path).frames]


def test_a_video_is_rotated_by_its_orientation_tag(tmp_path):
    path = write_plain_video(tmp_path / "móvil 1.MP4", 3)
    content = bytearray(path.read_bytes())
    offset = content.rindex(b"tkhd") + 44
    content[offset : offset + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # Clockwise.
    path.write_bytes(content)
    rgb = next(open_source(str(path)).frames).rgb
    assert rgb.shape == (96, 64, 3)
    assert rgb[10, 50].tolist() == pytest.approx(LEFT_COLOUR, abs=10)


def test_a_variable_frame_rate_keeps_the_time_of_each_frame(tmp_path, caplog):
    path = write_plain_video(tmp_path / "variable.mp4", 60)
    content = bytearray(path.read_bytes())
    offset = content.rindex(b"stts") + 8
    _, count, ticks = struct.unpack_from(">3i", content, offset)
    content[offset : offset + 12] = struct.pack(">5i", 2, 4, 60 * ticks, count - 4, ticks)
    for box in (b"stts", b"stbl", b"minf", b"mdia", b"trak", b"moov"):
        offset = content.rindex(box) - 4
        struct.pack_into(">i", content, offset, struct.unpack_from(">i", content, offset)[0] + 8)
    path.write_bytes(content.replace(b"edts", b"free"))
    assert read_stamps_s(path)[:7] == pytest.approx([0, 2, 4, 6, 8, 8.033, 8.067], abs=0.002)
    assert not caplog.messages


def test_frames_without_stamps_are_timed_by_the_frame_rate(tmp_path, monkeypatch):
    path, open_capture = write_plain_video(tmp_path / "video.mp4", 10), cv2.VideoCapture

    class UnstampedCapture:
        """Behaves as OpenCV does for an H.264 elementary stream, which it cannot write."""

        def __init__(self, *arguments):
            self._capture = open_capture(*arguments)

        def __getattr__(self, name):
            return getattr(self._capture, name)

        def get(self, key):
            return 0.0 if key == cv2.CAP_PROP_POS_MSEC else self._capture.get(key)

    monkeypatch.setattr(cv2, "VideoCapture", UnstampedCapture)
    assert read_stamps_s(path) == pytest.approx(np.arange(10) / 30)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_truncated_video_is_an_error(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (30, 64, 96, 3), np.uint8)
    path = write_video(tmp_path / f"video{suffix}", zip(noise, np.arange(30) / 30, strict=True))
    with path.open("ab") as file:
        file.write(b"a phone's trailer")
    assert len(read_stamps_s(path)) == 30
    os.truncate(path, path.stat().st_size * 3 // 4)
    with pytest.raises(SignPerceptionError, match=f"video{suffix}: the video is truncated"):
        read_stamps_s(path)


def test_a_video_whose_data_ends_in_zeros_gives_a_warning(tmp_path, caplog):
    path = write_plain_video(tmp_path / "video.mkv", 300)
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 3].ljust(len(content), b"\0"))
    assert len(read_stamps_s(path)) < 150
    assert "of a declared 10.0 s" in caplog.text


def test_a_file_name_that_is_not_utf8_can_be_written_and_read(tmp_path):
    assert len(read_stamps_s(write_plain_video(tmp_path / os.fsdecode(b"se\xf1a.mp4"), 3))) == 3


def test_a_codec_that_decodes_no_frame_is_named_with_a_remedy(tmp_path):
    path = write_plain_video(tmp_path / "video.avi", 3)
    path.write_bytes(re.sub(b"mp4v|FMP4", b"AV01", path.read_bytes()))
    with pytest.raises(SignPerceptionError, match=r"AV01 video.*ffmpeg"):
        open_video(path)


def test_a_webcam_gives_rgb_frames_and_reports_its_disconnection(tmp_path, monkeypatch):
    devices = {2: cv2.VideoCapture(str(write_plain_video(tmp_path / "device.avi", 3)))}
    monkeypatch.setattr(cv2, "VideoCapture", lambda device, _: devices[device])
    webcam = open_source("2")
    frames = [next(webcam.frames) for _ in range(3)]
    assert webcam.live
    assert 0 <= frames[0].stamp_s < frames[1].stamp_s < frames[2].stamp_s
    assert frames[0].rgb[10, 10].tolist() == pytest.approx(LEFT_COLOUR, abs=10)
    with pytest.raises(SignPerceptionError, match="webcam 2: it stopped"):
        next(webcam.frames)
