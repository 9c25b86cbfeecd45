"""Small datasets of the simulated signer, and helpers that run the CLI on them."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from sign_perception.cli.main import main
from sign_perception.core.track import Track
from sign_perception.datasets.takes import add_takes
from sign_perception.sources.sim.signer import open_sim
from sign_perception.tracking.tracker import Tracker


def run_cli_process(*arguments, **options):
    command = [sys.executable, "-m", "sign_perception", *map(str, arguments)]
    # In a robot's environment the package is not installed, and `cwd` may be any directory.
    options.setdefault("env", os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])})
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def run_cli(capsys, *arguments):
    """Run a command in this process, and return its exit status, stdout and stderr."""
    return main([*map(str, arguments)]), *capsys.readouterr()


@cache
def track_simulated_signer(words):
    tracker = Tracker()
    return [(tracker.track(*frame), frame.stamp_s) for frame in open_sim(f"sim:{words}").frames]


def make_sign_track(word, seed=0):
    """Return the track of `word` with a speed and a linear distortion drawn from `seed`."""
    generator = np.random.default_rng(seed)
    time_scale, distortion = generator.uniform(0.8, 1.2), np.eye(3)
    distortion[:2, :2] += generator.normal(0, 0.04, (2, 2))

    def distort_observation(observation):
        hands = tuple(None if hand is None else hand @ distortion for hand in observation.hands)
        return replace(observation, body=observation.body @ distortion, hands=hands)

    return Track.from_observations(
        (observation and distort_observation(observation), stamp_s * time_scale)
        for observation, stamp_s in track_simulated_signer(word)
    )


def make_empty_track():
    """Return one second with nobody in view."""
    return Track.from_observations((None, index / 30) for index in range(30))


def write_dataset(directory, takes):
    """Write (label, signer, track) tuples, each with an optional dict of further columns."""
    rows = []
    for index, (label, signer, track, *columns) in enumerate(takes):
        track.write_file(directory / f"{index}.npz", durable=False)
        rows.append({"path": f"{index}.npz", "label": label, "signer": signer, **dict(*columns)})
    add_takes(directory, rows)
    return directory


def recognize_words(recognizer, track):
    return [event.word for event in recognizer.recognize_track(track) if event.word]
