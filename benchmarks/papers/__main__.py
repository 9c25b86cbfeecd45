"""Runs every job that has no result in out/papers yet, and reports those of docs/papers.md."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from importlib import import_module

from benchmarks.papers import OUTPUT_DIRECTORY, get_result_path, read_result
from benchmarks.papers.report import (
    SEED_COUNT,
    format_paired_gain,
    format_score,
    format_seeds,
    plot_curves,
    print_row,
)
from sign_perception.training.papers.tables import LSE_CUSTOM_NETWORKS, LSE_NETWORKS

ARCHITECTURES_BY_DATASET = {
    "gestures": ("triangle", "hands", "hands+triangle"),
    "asl": ("hands", "hands+triangle"),
    "isl": ("triangle", "figure"),
}
"""The last two architectures of each dataset are compared in pairs."""
TABLE_6 = {
    "hands": (71.83, 110),
    "triangle": (46.85, 28),
    "figure": (54.96, 69),
    "face": (24.49, 69),
    "hands+face": (68.88, 153),
    "hands+triangle": (79.79, 118),
    "hands+figure": (76.06, 154),
    "face+triangle": (54.69, 70),
    "face+figure": (55.74, 114),
    "hands+face+triangle": (80.72, 153),
    "hands+face+figure": (74.72, 199),
}
"""The paper's accuracy on AUTSL, and its milliseconds on a CPU."""
NETWORKS_BY_EXPERIMENT = {
    "static": (*LSE_CUSTOM_NETWORKS, "resnet50", "efficientnet-b3"),
    "all": tuple(LSE_CUSTOM_NETWORKS),
}
ONE_CORE = dict.fromkeys(
    ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OPENBLAS_NUM_THREADS"), "1"
)
# A job is a module of this package, a function in it, and its arguments.
PREPARATION_JOBS = ["letters write_datasets", "words write_datasets"]
DETECTOR_JOB, UNFREEZING_JOB = "detector score_detector", "words score_fine_tuned_model"
SINGLE_JOBS = [
    DETECTOR_JOB,
    UNFREEZING_JOB,
    "words score_deployed_model",
    "words score_default_network gestures",
    *(f"letters score_default_model {letters}" for letters in NETWORKS_BY_EXPERIMENT),
]
TRAINING_JOBS = [
    *SINGLE_JOBS,
    *(
        f"words score_channels {name} {architecture} {seed}"
        for name, architectures in ARCHITECTURES_BY_DATASET.items()
        for architecture in architectures
        for seed in range(SEED_COUNT)
    ),
    *(
        f"letters score_network {letters} {name}"
        for letters, names in NETWORKS_BY_EXPERIMENT.items()
        for name in names
    ),
]
TIMING_JOBS = [
    f"timing time_keras_models {' '.join(TABLE_6)}",
    "timing time_live_inference",
    "timing time_tracker_backends",
    "training_speed time_training_steps",
    "timing time_lse_networks",
]


def run_job(job: str) -> None:
    module, function, *arguments = job.split()
    outcome = getattr(import_module(f"{__package__}.{module}"), function)(*arguments)
    get_result_path(job).parent.mkdir(parents=True, exist_ok=True)
    get_result_path(job).write_text(json.dumps(outcome))


def print_tables() -> None:
    times, lse_times = read_result(TIMING_JOBS[0]) or {}, read_result(TIMING_JOBS[-1]) or {}
    for row, (accuracy, paper_ms) in TABLE_6.items():
        count, time_ms = times.get(row, (0, 0))
        print_row(f"`{row}`", f"{count:,}", f"{accuracy:.1f}", paper_ms, round(time_ms))
    print()
    for name, architectures in ARCHITECTURES_BY_DATASET.items():
        jobs = [f"words score_channels {name} {architecture}" for architecture in architectures]
        for architecture, job in zip(architectures, jobs, strict=True):
            gain = format_paired_gain(*jobs[-2:]) if job == jobs[-1] else ""
            print_row(name, f"`{architecture}`", format_seeds(job), gain)
    print()
    for name in LSE_NETWORKS:
        count, time_ms = lse_times.get(name, (0, None))
        jobs = [f"letters score_network {letters} {name}" for letters in NETWORKS_BY_EXPERIMENT]
        print_row(f"`{name}`", f"{count:,}", *map(format_score, jobs), time_ms or "")
    print()
    for job in (*SINGLE_JOBS, *TIMING_JOBS[1:-1]):
        result = read_result(job) or {}
        print(f"{job}:", {key: value for key, value in result.items() if key != "curve"})


def write_figures() -> None:
    word_panels = {
        name: {row: f"words score_channels {name} {row} 0" for row in architectures}
        for name, architectures in ARCHITECTURES_BY_DATASET.items()
    }
    word_panels["asl, with unfreezing"] = {"hands": UNFREEZING_JOB}
    letter_panels = {
        f"--letters {letters}": {name: f"letters score_network {letters} {name}" for name in names}
        for letters, names in NETWORKS_BY_EXPERIMENT.items()
    }
    plot_curves(word_panels, OUTPUT_DIRECTORY / "papers-words.png")
    plot_curves(letter_panels, OUTPUT_DIRECTORY / "papers-letters.png")
    plot_curves({"detector": {"centernet": DETECTOR_JOB}}, OUTPUT_DIRECTORY / "papers-detector.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="*", help='the jobs that match, such as "words score_channels*"'
    )
    parser.add_argument("--job", help=argparse.SUPPRESS)
    if (args := parser.parse_args()).job:
        run_job(args.job)
        return
    for jobs, worker_count in (
        (PREPARATION_JOBS, 1),
        (TRAINING_JOBS, os.cpu_count()),
        (TIMING_JOBS, 1),
    ):
        environment = os.environ | (ONE_CORE if jobs is TRAINING_JOBS else {})
        with ThreadPoolExecutor(worker_count) as pool:
            for job in jobs:
                if fnmatch(job, args.only) and read_result(job) is None:
                    command = [sys.executable, "-m", __package__, "--job", job]
                    pool.submit(subprocess.run, command, env=environment, stdout=sys.stderr)
    print_tables()
    write_figures()


if __name__ == "__main__":
    main()
