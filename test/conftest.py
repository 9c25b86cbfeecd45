import os
from contextlib import closing
from pathlib import Path

import pytest

from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.nodes.tools.processes import make_isolated_environment
from sign_perception.pipeline.pipeline import Pipeline
from sign_perception.sources.sim.signer import open_sim
from sign_perception.tracking.tracker import Tracker
from sign_perception.tracking.weights import get_networks_directory, load_networks

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_configure():
    os.environ.update(make_isolated_environment())
    # Without cached bytecode, each of the many child processes compiles the package again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_runtest_setup(item):
    if item.get_closest_marker("data") and not DATA.is_dir():
        pytest.skip(f"the recordings are not at {DATA}")


@pytest.fixture(scope="session", autouse=True)
def _isolate_cache(tmp_path_factory):
    """Use an empty cache directory that shares only the networks with the user's."""
    load_networks()
    (cache := tmp_path_factory.mktemp("cache") / "sign_perception").mkdir()
    (cache / "networks").symlink_to(get_networks_directory())
    os.environ["XDG_CACHE_HOME"] = str(cache.parent)


@pytest.fixture(autouse=True)
def _isolate_user_data(tmp_path_factory, monkeypatch):
    """Keep taught signs apart from the user's, and prevent windows from opening."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture(scope="session")
def clip(tmp_path_factory, please):
    video = VideoWriter(path := tmp_path_factory.mktemp("clips") / "my clip.mp4")
    for frame in please:
        video.write_frame(*frame)
    video.close()
    return path


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture(scope="session")
def simulate_frames():
    """A function that returns the simulated signer's frames for comma-separated words."""
    return lambda words: list(open_sim(f"sim:{words}").frames)


@pytest.fixture(scope="session")
def please(simulate_frames):
    return simulate_frames("please")


@pytest.fixture(scope="session")
def please_observations(please):
    tracker = Tracker()
    return [(tracker.track(*frame), frame.stamp_s) for frame in please]


@pytest.fixture(scope="session")
def _pipeline():
    return Pipeline()


@pytest.fixture
def recognize_frames(_pipeline):
    """A function that returns the words which the default pipeline publishes for frames."""

    def recognize_frames(frames):
        events = [event for frame in frames for event in _pipeline.feed(*frame)]
        return [event.word for event in events + _pipeline.flush() if event.word]

    return recognize_frames


@pytest.fixture
def graph():
    pytest.importorskip("rclpy")
    from support.node_harness import NodeHarness

    with closing(NodeHarness()) as harness:
        yield harness
