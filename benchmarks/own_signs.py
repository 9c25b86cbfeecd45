"""The time and memory of recording, importing, tracking, teaching and training."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from benchmarks import DATA, import_dataset
from benchmarks.commands import measure_command
from benchmarks.interface_inputs import prepare_dataset
from benchmarks.training import write_dataset
from sign_perception.datasets.splits import limit_takes_per_label
from sign_perception.datasets.takes import read_takes
from sign_perception.nodes.tools.processes import make_isolated_environment, start_node_process
from sign_perception.sources.selection import open_source
from sign_perception.tracking.weights import get_networks_directory

TRAINING_STEPS = 200
RECORDED_TAKE_COUNT = 4
RECORDED_TAKE_S = 10
NODE_START_S = 4


def time_command(title: str, *arguments: object, cache_directory: Path | None = None) -> None:
    print(f"{title}: {measure_command(arguments, cache_directory=cache_directory)}", flush=True)


def time_teaching(directory: Path) -> None:
    takes = read_takes(import_dataset("isl_words_keypoints"))
    for count in (1, 3, 5):
        dataset = write_dataset(limit_takes_per_label(takes, count), directory / f"{count}")
        title = f"teach, 50 words of {count} takes"
        time_command(title, "teach", "--out", directory / f"model{count}", dataset)


def time_scaling(directory: Path) -> None:
    """Time the dataset commands on small and large datasets."""
    for count in (1000, 10_000):
        dataset = prepare_dataset(count)
        commands = {
            "import": ["dataset", "import", dataset, "--source-root", "/"],
            "train": ["train", dataset, "--steps", TRAINING_STEPS],
        }
        for name, command in commands.items():
            time_command(f"{name}, {count} takes", *command, "--out", directory / f"{name}{count}")
    videos = read_takes(DATA / "asl_words_video")
    for count in (20, 200):
        dataset = write_dataset(videos[: 3 * count : 3], directory / f"videos{count}")
        command = ["dataset", "check", dataset, "--networks", get_networks_directory()]
        for state in ("tracking", "cached"):
            title = f"check, {count} videos, {state}"
            time_command(title, *command, cache_directory=directory / f"cache{count}")


def time_recording(directory: Path) -> None:
    """Time the recorder node's `stop`, and count the frames that its takes lack."""
    import rclpy
    from std_srvs.srv import Trigger

    os.environ.update(make_isolated_environment())
    rclpy.init()
    node = rclpy.create_node("benchmark")

    def call_service(name: str) -> str:
        client = node.create_client(Trigger, f"recorder/{name}")
        client.wait_for_service()
        rclpy.spin_until_future_complete(node, future := client.call_async(Trigger.Request()))
        return str(future.result().message)

    parameters: dict[str, dict[str, object]] = {
        "tracker": {},
        "recorder": {"dataset": str(directory), "label": "help", "signer": "intel"},
        "camera": {"source": str(DATA / "asl_webcam_video" / "help.mkv"), "loop": True},
    }
    with ExitStack() as stack:
        for name, values in parameters.items():
            stack.enter_context(start_node_process(name, values))
        time.sleep(NODE_START_S)
        for _ in range(RECORDED_TAKE_COUNT):
            call_service("start")
            time.sleep(RECORDED_TAKE_S)
            start_s = time.monotonic()
            print(f"{call_service('stop')}, in {time.monotonic() - start_s:.2f} s")
    frame_count = missing_count = 0
    for take in read_takes(directory):
        stamps_s = [frame.stamp_s for frame in open_source(str(take.path)).frames]
        frame_count += len(stamps_s)
        missing_count += sum(round((end - start) * 30) - 1 for start, end in pairwise(stamps_s))
    print(f"recorder, 640x480: {missing_count} frames missing between {frame_count}")


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "recording": time_recording,
        "teaching": time_teaching,
        "scaling": time_scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="Run one part.")
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as directory:
            parts[name](Path(directory))


if __name__ == "__main__":
    main()
