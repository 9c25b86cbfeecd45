"""The tracks of composed clips, cached in out/."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from sign_perception.core.track import Track
from sign_perception.sources.frames import Frame
from sign_perception.tracking.tracker import TRACKER_VERSION, Tracker

CACHE_DIRECTORY = Path("out", f"room-{TRACKER_VERSION}")
THOROUGH = "thorough"
"""The condition that is tracked with the float networks on every frame."""


@cache
def _get_tracker(thorough: bool) -> Tracker:
    return Tracker(thorough=thorough)


def load_cached_track(condition: str, key: str, build_frames: Callable[[], list[Frame]]) -> Track:
    if not (path := CACHE_DIRECTORY / condition / f"{key}.npz").exists():
        (tracker := _get_tracker(condition == THOROUGH)).reset()
        Track.from_observations(
            (tracker.track(*frame), frame.stamp_s) for frame in build_frames()
        ).write_file(path)
    return Track.read_file(path)
