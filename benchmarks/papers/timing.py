"""The time of the papers' models, in milliseconds. Run it on an idle machine."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from benchmarks.papers import OUTPUT_DIRECTORY
from benchmarks.papers.words import ASL
from sign_perception.datasets.take_crops import iterate_observations_with_crops
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.model_store.directories import DRAWINGS_NETWORK_FILE
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.papers.channels import CHANNEL_SHAPES
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.sources.video import open_video
from sign_perception.training.papers import tables
from sign_perception.training.papers.imagenet import build_backbone
from sign_perception.training.papers.networks import (
    build_end_to_end_network,
    build_lse_network,
    build_recurrent_network,
)

REPEATS = 15
CLIPS = slice(None, None, 6)
AUTSL_CLASSES = 226


def measure_median_ms(call: Callable[[], object]) -> float:
    call()
    times_s = []
    for _ in range(REPEATS):
        started_s = time.perf_counter()
        call()
        times_s.append(time.perf_counter() - started_s)
    return round(1000 * median(times_s), 1)


def time_keras_models(*architectures: str) -> dict[str, Any]:
    """Time each model as the paper did: all 16 frames in one batch, on every core."""
    cnns = {
        channel: build_backbone(cnn.application, CHANNEL_SHAPES[channel], "", channel)
        for channel, cnn in tables.BACKBONES.items()
    }
    results = {}
    for name in architectures:
        design = tables.build_paper_design(name)
        network = build_end_to_end_network(cnns, build_recurrent_network(design, AUTSL_CLASSES))
        inputs = {
            channel: np.ones((1, *tensor.shape[1:]), np.float32)
            for channel, tensor in network.input.items()
        }
        results[name] = [
            network.count_params(),
            measure_median_ms(partial(network.predict_on_batch, inputs)),
        ]
    return results


def time_live_inference() -> dict[str, Any]:
    """Time the call that ends a sign and the calls before it, excluding tracking."""
    takes = [take for take in read_takes(ASL) if take.split == "test"][CLIPS]
    results = {}
    for name, model in (("paper", OUTPUT_DIRECTORY / "models" / "deployed"), ("ours", None)):
        recognizer = load_recognizer(model=model, mode="words")
        ends_s, frames_s = list[float](), list[float]()
        for take, track in zip(takes, track_files([take.path for take in takes]), strict=True):
            calls: list[Callable[[], object]]
            calls = [
                partial(recognizer.add_observation, *frame)
                for frame in iterate_observations_with_crops(take.path, track)
            ]
            for call in (*calls, recognizer.flush_stream):
                started_s = time.perf_counter()
                (ends_s if call() else frames_s).append(time.perf_counter() - started_s)
        results[name] = {
            "signs": len(ends_s),
            "end_ms": np.round(1000 * np.percentile(ends_s, [50, 95]), 1).tolist(),
            "frame_ms": round(1000 * float(np.mean(frames_s)), 1),
        }
    return results


def time_tracker_backends() -> dict[str, Any]:
    takes = [take for take in read_takes(ASL) if take.split == "test"][CLIPS]
    results = {}
    for name, directory in (("centernet", OUTPUT_DIRECTORY / "models" / "detector"), ("ours", "")):
        tracker, cpu_s, frame_count = TrackerBackend(detector=directory).load_tracker(), 0.0, 0
        for take in takes:
            frames = list(open_video(take.path).frames)
            tracker.reset()
            started_s = time.process_time()
            frame_count += len([tracker.track(*frame) for frame in frames])
            cpu_s += time.process_time() - started_s
        results[name] = round(1000 * cpu_s / frame_count, 1)
    return results


def time_lse_networks() -> dict[str, Any]:
    """Return each network's parameter count for 30 letters, and the time of its export."""
    results: dict[str, Any] = {}
    for name in tables.LSE_NETWORKS:
        results[name] = [build_lse_network(name, 30).count_params(), None]
        for path in sorted(OUTPUT_DIRECTORY.glob(f"models/{name}-*/{DRAWINGS_NETWORK_FILE}"))[:1]:
            runner = NetworkRunner(path, "letter")
            drawings = np.ones(runner.input_shapes["drawings"])
            results[name][1] = measure_median_ms(partial(runner, drawings=drawings))
    return results
