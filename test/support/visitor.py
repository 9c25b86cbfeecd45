"""The simulated signer's observations at 10 fps, as the input of dialogue tests."""

from dataclasses import replace
from functools import cache

from sign_perception.sources.sim.signer import open_sim
from sign_perception.tracking.tracker import Tracker

FRAME_PERIOD_S = 0.1


@cache
def _track_text(text):
    tracker = Tracker()
    return [tracker.track(*frame) for frame in list(open_sim(f"sim:{text}").frames)[::3]]


def sign_text(text, signer_id=1):
    """Return one observation for each frame in which `text` is signed, from rest to rest."""
    return [replace(observation, signer_id=signer_id) for observation in _track_text(text)]


def stand_still(duration_s, signer_id=1):
    return sign_text("yes", signer_id)[:1] * round(duration_s / FRAME_PERIOD_S)


def leave_room(duration_s):
    return [None] * round(duration_s / FRAME_PERIOD_S)


def add_stamps(observations, start_s=0.0):
    """Return (observation, time) pairs that start at `start_s`."""
    times_s = (start_s + index * FRAME_PERIOD_S for index in range(len(observations)))
    return [
        (observation and replace(observation, stamp_s=time_s), time_s)
        for observation, time_s in zip(observations, times_s, strict=True)
    ]
