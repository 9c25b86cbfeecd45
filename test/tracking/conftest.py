import pytest

from sign_perception import Tracker
from sign_perception.sources.sim import figure
from sign_perception.sources.sim.signer import get_rest_limbs, load_tracks


@pytest.fixture(scope="session")
def _shared_tracker():
    return Tracker()


@pytest.fixture
def tracker(_shared_tracker):
    _shared_tracker.reset()
    return _shared_tracker


@pytest.fixture(scope="session")
def resting_rgb():
    return figure.Figure().draw_frame(get_rest_limbs())


@pytest.fixture(scope="session")
def signing_limbs():
    """A pose with the right hand flat on the chest and the left hand outside the image."""
    track = load_tracks()["please"]
    return track[len(track) // 2]


@pytest.fixture(scope="session")
def signing_rgb(signing_limbs):
    return figure.Figure().draw_frame(signing_limbs)
