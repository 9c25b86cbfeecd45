"""CPU load, latency and memory of the tracker and recognizer processes, fed clips at 30 fps."""

import argparse
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header

from benchmarks import DATA
from benchmarks.footage import Footage
from sign_perception.core import topics
from sign_perception.datasets.takes import read_takes
from sign_perception.nodes.support.messages import make_image_message, make_jpeg_message
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.nodes.tools.processes import make_isolated_environment, start_node_process
from sign_perception.sources.images import get_header_stamp_s

CLIP_STEP = 24
FPS = 30
WARM_UP_FRAME_COUNT = 45
HOUR_FRAME_COUNT = 3600 * FPS
VGA_PX = (640, 480)


class LoadCase(NamedTuple):
    name: str
    frames: Sequence[Any]
    size_px: tuple[int, int] = VGA_PX
    encoding: str = "raw"
    fps: float = FPS
    image_topic: str = ""
    """An output of the tracker that gets a subscriber."""


def load_signing_frames() -> list[Any]:
    """Return VGA frames in which someone signs nearly all the time."""
    takes = [take for take in read_takes(DATA / "asl_words_video") if take.split == "test"]
    clips = [Footage(take.path) for take in takes[::CLIP_STEP]]
    return [clip.project_image(rgb, 1.3, (320, 130)) for clip in clips for rgb, _ in clip.frames]


def make_messages(frames: Sequence[Any], size_px: tuple[int, int], encoding: str) -> list[Any]:
    width, height = size_px
    margin_px = (width - height * 4 // 3) // 2
    messages = []
    for frame in frames:
        rgb = cv2.resize(frame, (width - 2 * margin_px, height), interpolation=cv2.INTER_AREA)
        rgb = cv2.copyMakeBorder(rgb, 0, 0, margin_px, margin_px, cv2.BORDER_REPLICATE)
        if encoding == "YUYV":
            message = make_image_message(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUYV), Header())
            message.encoding, message.step = "yuv422_yuy2", 2 * width
        else:
            message = (make_jpeg_message if encoding == "JPEG" else make_image_message)(
                rgb, Header()
            )
        messages.append(message)
    return messages


def read_memory_mb(pid: int) -> float:
    """Return the resident set size of a process."""
    page_count = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return round(page_count * os.sysconf("SC_PAGE_SIZE") / 1e6, 1)


def read_cpu_s(pid: int) -> float:
    user_ticks, system_ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


class CameraProbe:
    """A node that publishes images to the two processes, and records the keypoints' latency."""

    def __init__(self, stack: ExitStack, message_type: type) -> None:
        self.node = rclpy.create_node("probe")
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.latencies_s: list[float] = []
        self.node.create_subscription(PointCloud2, topics.KEYPOINTS, self._record_latency, 30)
        self.camera = self.node.create_publisher(message_type, "image", 5)
        self._start_s = time.monotonic()
        self.pids = [
            stack.enter_context(start_node_process(name, {})).pid
            for name in ("tracker", "recognizer")
        ]

    def play_messages(self, messages: Iterator[Any], count: int, fps: float = FPS) -> None:
        start_s = time.monotonic()
        for index, message in enumerate(islice(messages, count), start=1):
            message.header.stamp = self.node.get_clock().now().to_msg()
            self.camera.publish(message)
            self.spin_for(start_s + index / fps - time.monotonic())

    def spin_for(self, duration_s: float) -> None:
        deadline_s = time.monotonic() + duration_s
        self._executor.spin_once(0)
        while (remaining_s := deadline_s - time.monotonic()) > 0:
            self._executor.spin_once(remaining_s)

    def wait_for_keypoints(self, messages: Iterator[Any]) -> float:
        """Return the time from the start of the processes to their first keypoints."""
        while not self.latencies_s:
            self.play_messages(messages, 1)
        return time.monotonic() - self._start_s

    def _record_latency(self, cloud: PointCloud2) -> None:
        self.latencies_s.append(time.time() - get_header_stamp_s(cloud.header))


@contextmanager
def start_probe(messages: Sequence[Any]) -> Iterator[CameraProbe]:
    with ExitStack() as stack:
        yield CameraProbe(stack, type(messages[0]))


def measure_load(case: LoadCase, count: int) -> None:
    """Print the cost of `count` frames."""
    messages = make_messages(case.frames, case.size_px, case.encoding)
    with start_probe(messages) as probe:
        if case.image_topic:
            probe.node.create_subscription(Image, case.image_topic, lambda _: None, 5, raw=True)
        start_up_s = probe.wait_for_keypoints(cycle(messages))
        probe.play_messages(cycle(messages), WARM_UP_FRAME_COUNT)
        probe.spin_for(0.2)
        probe.latencies_s.clear()
        start_cpu_s, start_s = sum(map(read_cpu_s, probe.pids)), time.monotonic()
        probe.play_messages(cycle(messages), count, case.fps)
        load = (sum(map(read_cpu_s, probe.pids)) - start_cpu_s) / (time.monotonic() - start_s)
        probe.spin_for(0.2)
        median_ms, p99_ms = 1000 * np.percentile(probe.latencies_s, [50, 99])
        print(
            f"{case.name}: {load:.1%} of a core, "
            f"{count - len(probe.latencies_s)} of {count} dropped, "
            f"{median_ms:.0f} ms (p99 {p99_ms:.0f}), first frame after {start_up_s:.1f} s, "
            f"{list(map(read_memory_mb, probe.pids))} MB",
            flush=True,
        )


def measure_memory_growth(messages: Sequence[Any]) -> None:
    """Print the memory during an hour's frames, each sent as soon as the last is tracked."""
    with start_probe(messages) as probe:
        probe.wait_for_keypoints(cycle(messages))
        for index, message in enumerate(islice(cycle(messages), HOUR_FRAME_COUNT), start=1):
            message.header.stamp = rclpy.time.Time(seconds=1 + index / FPS).to_msg()
            probe.latencies_s.clear()
            probe.camera.publish(message)
            deadline_s = time.monotonic() + 1
            while not probe.latencies_s and time.monotonic() < deadline_s:
                probe.spin_for(0.001)
            if index % (HOUR_FRAME_COUNT // 12) == 0:
                memory_mb = list(map(read_memory_mb, probe.pids))
                print(f"{index // FPS // 60} minutes: {memory_mb} MB", flush=True)


def initialize_ros() -> None:
    os.environ.update(make_isolated_environment())
    configure_image_transport()
    rclpy.init()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", action="store_true", help="measure memory over an hour instead")
    parser.add_argument("--checkout", default=".", help="run the nodes of this other checkout")
    parser.add_argument("--match", default="", help="a regular expression for the cases to run")
    args = parser.parse_args()
    initialize_ros()
    frames = load_signing_frames()
    os.chdir(args.checkout)
    if args.hour:
        measure_memory_growth(make_messages(frames, (320, 240), "raw"))
        return
    wall, rng = frames[0][:, :1].repeat(640, axis=1), np.random.default_rng(0)
    empty_frames = [cv2.add(wall, rng.integers(0, 12, wall.shape, np.uint8)) for _ in range(30)]
    cases = [
        *(
            LoadCase("{}x{} ".format(*size_px) + encoding, frames, size_px, encoding)
            for size_px in (VGA_PX, (320, 240), (1920, 1080))
            for encoding in ("raw", "YUYV", "JPEG")
        ),
        LoadCase("empty room", empty_frames),
        LoadCase("overload, 300 fps", frames, fps=300),
        *(
            LoadCase(topic, frames, image_topic=topic)
            for topic in (topics.ANNOTATED, topics.CROPS, topics.SKELETON)
        ),
    ]
    for case in cases:
        if re.search(args.match, case.name):
            measure_load(case, round(len(frames) * case.fps / FPS))


if __name__ == "__main__":
    main()
