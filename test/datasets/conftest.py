import pytest

from support.takes import make_sign_track


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    """A cache of the test's own. It has no tracking networks."""
    make_sign_track("yes")  # Tracks the simulated signer while the networks are available.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
