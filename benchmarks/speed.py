"""CPU time from frame to text against MediaPipe Holistic, in one run. Decoding is not counted."""

import argparse
import json
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import DATA
from sign_perception.core.observation import compute_hand_size
from sign_perception.datasets.takes import read_takes
from sign_perception.evaluation.metrics import Proportion
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer
from sign_perception.sources.video import open_video
from sign_perception.tracking.cpu import describe_network_choice
from sign_perception.tracking.tracker import Tracker

MAX_MATCH_DISTANCE = 0.5
"""Mean keypoint distance, in hand sizes, up to which a hand matches Holistic's of that side."""
AVX2_CALL_MS = {
    "hand_landmark_full": 9.1,
    "pose_landmark_full": 11.2,
    "hand_recrop": 0.7,
    "pose_detection": 10.0,
    "palm_detection_lite": 10.0,
}
"""Costs on a Zen 3 core, which has no VNNI. The detectors' are derived from their joint total."""
AVX2_OTHER_MS, AVX2_HOLISTIC_MS = 2.6, 48
"""That core's time a frame for pixels and Python in release 0.3.0, and for Holistic."""


@dataclass
class Totals:
    frame_count: int = 0
    cpu_s: float = 0
    holistic_s: float = 0
    fastest_peer_s: float = 0
    distances: list[float] = field(default_factory=list)
    call_counts: Counter[str] = field(default_factory=Counter)

    def add_video(
        self, path: Path, tracker: Tracker, recognizer: Recognizer, peer: dict[str, Any]
    ) -> None:
        frames = list(open_video(path).frames)
        observations = []
        self.call_counts.subtract(tracker.call_counts)
        start_s = time.process_time()
        for frame in frames:
            observations.append(tracker.track(frame.rgb, frame.stamp_s))
            recognizer.add_observation(observations[-1], frame.stamp_s)
        tracker.reset()
        recognizer.flush_stream()
        self.cpu_s += time.process_time() - start_s
        self.call_counts.update(tracker.call_counts)
        self.holistic_s += peer["cpu_s"]
        self.fastest_peer_s += peer["fastest_s"]
        self.frame_count += len(frames)
        for observation, peer_hands in zip(observations, peer["hands"], strict=True):
            hands = observation.hands if observation else (None, None)
            for hand, expected in zip(hands, peer_hands, strict=True):
                if expected and hand is None:
                    self.distances.append(np.inf)
                elif expected and hand is not None:
                    distance_px = np.linalg.norm(hand[:, :2] - expected, axis=1).mean()
                    self.distances.append(distance_px / compute_hand_size(np.array(expected)))

    def __str__(self) -> str:
        matches = [distance for distance in self.distances if distance < MAX_MATCH_DISTANCE]
        to_ms = 1000 / self.frame_count
        calls = [
            f"{name} {count / self.frame_count:.2f}" for name, count in self.call_counts.items()
        ]
        network_ms = sum(AVX2_CALL_MS[name] * count for name, count in self.call_counts.items())
        avx2_ms = network_ms / self.frame_count + AVX2_OTHER_MS
        return (
            f"{self.frame_count} frames: {self.cpu_s * to_ms:.1f} CPU ms a frame, Holistic "
            f"{self.holistic_s * to_ms:.1f}, {self.holistic_s / self.cpu_s:.2f} times; "
            f"lite hands and face {self.fastest_peer_s * to_ms:.1f}, "
            f"{self.fastest_peer_s / self.cpu_s:.2f} times; "
            f"hands found {Proportion(len(matches), len(self.distances))}, "
            f"median distance {np.median(matches):.3f}\n  calls a frame: {', '.join(calls)}"
            f"\n  estimate for plain AVX2 from these calls, not a measurement: {avx2_ms:.1f} ms, "
            f"Holistic {AVX2_HOLISTIC_MS / avx2_ms:.1f} times"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, help="a Python that has mediapipe==0.10.21")
    parser.add_argument("--clips", type=int, help="the number of clips of each set; default all")
    args = parser.parse_args()
    command = [args.peer, str(Path(__file__).with_name("holistic.py"))]
    tracker, recognizer = Tracker(), load_recognizer()
    print(describe_network_choice(), flush=True)
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=null, text=True) as peer:
        assert peer.stdin and peer.stdout
        for name in ("asl_webcam_video", "asl_words_video"):
            paths = [take.path for take in read_takes(DATA / name) if take.split == "test"]
            clip_count, totals = min(args.clips or len(paths), len(paths)), Totals()
            for path in (paths[index * len(paths) // clip_count] for index in range(clip_count)):
                print(path, file=peer.stdin, flush=True)
                totals.add_video(path, tracker, recognizer, json.loads(peer.stdout.readline()))
            print(f"{name}, {totals}", flush=True)


if __name__ == "__main__":
    main()
