"""Tiny recordings for the tests of datasets and of the recorder."""

import cv2
import numpy as np
from rosbags.highlevel import AnyReader

from sign_perception.datasets import messages
from sign_perception.recording.take_recording import TakeRecording


def write_video(path, brightness=0, frame_count=3):
    """Write a plain video at 10 fps. Its content depends on `brightness`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    codec = cv2.VideoWriter.fourcc(*("MJPG" if path.suffix == ".avi" else "mp4v"))
    writer = cv2.VideoWriter(str(path), codec, 10, (32, 32))
    for _ in range(frame_count):
        writer.write(np.full((32, 32, 3), brightness, np.uint8))
    writer.release()
    return path


def start_take(dataset, frame_count, signer="ana"):
    """Return an unfinished take with `frame_count` small JPEG images."""
    take = TakeRecording(dataset, label="../Sí", signer=signer, hand="left")
    for index in range(frame_count):
        time_ns = 10**9 + index * 10**9 // 30
        image = np.full((8, 12, 3), index, np.uint8)
        take.write_message(messages.serialize_jpeg(image, messages.make_header(time_ns), time_ns))
    return take


def count_topic_messages(path):
    with AnyReader([path]) as bag:
        return {name: topic.msgcount for name, topic in bag.topics.items()}


def list_public_paths(root):
    """Return `root` and the paths below it, if users other than the owner have any access."""
    return [path for path in (root, *root.rglob("*")) if path.stat().st_mode & 0o077]
