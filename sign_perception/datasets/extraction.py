"""Extraction of the track of one video, photo or bag. It can run in any process or thread."""

import threading
from functools import cache
from pathlib import Path

import cv2

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import ROTATION
from sign_perception.core.stamps import MIN_FRAME_RATE_HZ
from sign_perception.core.track import Track
from sign_perception.papers.box_tracker import BoxTracker
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.sources.frames import Source
from sign_perception.sources.selection import is_bag, open_source
from sign_perception.tracking.photo_tracker import PhotoTracker
from sign_perception.tracking.tracker import Tracker

MAX_TAKE_S = 120.0


def extract_track(path: Path, backend: TrackerBackend, scale: float) -> Track:
    """Track a recording, or read the keypoints that a bag stores if they are current.

    A photo is resized by the factor `scale` first.
    """
    if is_bag(path) and not backend.detector:
        from sign_perception.sources.bag_keypoints import read_stored_track  # Slow to import.

        if track := read_stored_track(path, prefer_images=backend.rotation != ROTATION.default):
            return track
    source, thread_id = open_source(str(path.absolute())), threading.get_ident()
    if source.count == 1:
        frame = next(source.frames)
        rgb = cv2.resize(frame.rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        observations = _get_thread_photo_tracker(backend, thread_id).track_photo(rgb)
        return Track.from_observations((observation, 0.0) for observation in observations)
    # The frame count bounds the duration, which a clock jump in a bag can exaggerate.
    max_duration_s = (source.count or 0) / MIN_FRAME_RATE_HZ
    check_take_duration(path, min(source.duration_s or 0, max_duration_s))
    return _track_frames(source, _get_thread_tracker(backend, thread_id))


def check_take_duration(name: Path | str, duration_s: float) -> None:
    if duration_s > MAX_TAKE_S:
        raise SignPerceptionError(
            f"{name}: over the limit of {MAX_TAKE_S:g} s for a take of one sign. "
            "`sign-perception dataset import` cuts long bags into takes"
        )


# Loading the networks takes longer than tracking a short take, so each thread keeps its tracker.
@cache
def _get_thread_tracker(backend: TrackerBackend, _thread_id: int) -> Tracker | BoxTracker:
    return backend.load_tracker()


@cache
def _get_thread_photo_tracker(backend: TrackerBackend, _thread_id: int) -> PhotoTracker:
    return PhotoTracker(networks=backend.networks, rotation=backend.rotation)


def _track_frames(source: Source, tracker: Tracker | BoxTracker) -> Track:
    observations = []
    tracker.reset()
    for rgb, stamp_s in source.frames:
        observations.append((tracker.track(rgb, stamp_s), stamp_s))
        check_take_duration(source.name, stamp_s - observations[0][1])
    return Track.from_observations(observations)
