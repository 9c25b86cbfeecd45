"""Small images, image messages and videos for the tests of sources and drawing."""

from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np

from sign_perception.drawing.video_writer import VideoWriter

LEFT_COLOUR, RIGHT_COLOUR = (200, 40, 30), (20, 90, 220)


def make_image(width=12, height=8):
    """Return an RGB image with a red left half and a blue right half."""
    rgb = np.full((height, width, 3), RIGHT_COLOUR, np.uint8)
    rgb[:, : width // 2] = LEFT_COLOUR
    return rgb


def make_raw_message(encoding, pixels, *, height=8, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), [(0, 0), (0, padding)])
    return SimpleNamespace(
        encoding=encoding,
        height=height,
        width=12,
        step=rows.shape[1],
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        data=rows.tobytes(),
    )


def make_compressed_message(image_format, pixels, suffix=".png"):
    return SimpleNamespace(format=image_format, data=cv2.imencode(suffix, pixels)[1].ravel())


def write_video(path, frames):
    """Write (RGB image, stamp) pairs to `path`, and return it."""
    with closing(VideoWriter(path)) as writer:
        for frame in frames:
            writer.write_frame(*frame)
    return path


def write_plain_video(path, frame_count):
    return write_video(path, [(make_image(96, 64), index / 30) for index in range(frame_count)])
