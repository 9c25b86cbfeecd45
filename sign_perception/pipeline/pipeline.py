"""The pipeline, which converts camera frames to events."""

import logging
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from sign_perception.core import settings
from sign_perception.core.arrays import Image
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation
from sign_perception.core.stamps import FrameClock
from sign_perception.features.crops import attach_crops
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.sources.frames import Frame
from sign_perception.tracking.photo_tracker import PhotoTracker
from sign_perception.tracking.tracker import Tracker

BADLY_LIT_FRAMES = 10
"""Fewer frames than this may be a camera that is still adjusting its exposure."""

log = logging.getLogger(__name__)


class Pipeline:
    """A tracker and a recognizer for one stream at a time. docs/python.md lists the settings."""

    def __init__(
        self,
        language: str | None = None,
        *,
        mode: str = settings.MODE.default,
        model: str | Path | None = None,
        vocabulary: str | Iterable[str] | None = None,
        expected_words: str | Iterable[str] = settings.EXPECTED_WORDS.default,
        word_pause_s: float = settings.WORD_PAUSE_S.default,
        threshold: float = settings.THRESHOLD.default,
        networks: str | Path = settings.NETWORKS.default,
        detector: str | Path = settings.DETECTOR.default,
        rotation: str | int = settings.ROTATION.default,
    ) -> None:
        self.recognizer = load_recognizer(
            language,
            mode=mode,
            model=model,
            vocabulary=vocabulary,
            expected_words=expected_words,
            word_pause_s=word_pause_s,
            threshold=threshold,
        )
        if detector:
            self.recognizer.models.require_box_support()
        self._backend = TrackerBackend(networks, detector, str(rotation))
        self._tracker = self._backend.load_tracker()
        self._badly_lit_count = 0
        self._clock = FrameClock()
        self._has_frames = False
        self._first_frame: Frame | None = None
        self.seen: Observation | None = None
        """The observation of the last frame."""

    def expect(self, words: str | Iterable[str]) -> None:
        """Replace the expected words. This also applies to the word that is being spelled."""
        self.recognizer.update_settings(expected_words=words)

    def listen(
        self, *, mode: str | None = None, vocabulary: str | Iterable[str] | None = None
    ) -> None:
        """Change the settings that are not None, and discard the sign in progress."""
        self.recognizer.update_settings(mode=mode, vocabulary=vocabulary)

    def teach(self, label: str) -> None:
        """Learn and save the next sign as `label`. An empty label cancels the request.

        The request ends with a `taught` event, or with a rejection for `conflict` or `timeout`.
        """
        self.recognizer.start_teaching(label)

    def list_taught(self) -> dict[str, int]:
        """Return the number of takes of each taught label."""
        return self.recognizer.list_taught()

    def undo_teaching(self) -> str:
        """Delete the last take that was taught from a stream, and return its label."""
        return self.recognizer.undo_teaching()

    def forget_label(self, label: str) -> int:
        """Delete all taught takes of `label`, and return their number."""
        return self.recognizer.forget_label(label)

    def feed(self, rgb: Image, stamp_s: float) -> list[Event]:
        """Return the events that end with the frame `rgb`, (height, width, 3) uint8."""
        stamp_s = self._clock.resolve_time_s(stamp_s)
        self.seen = self._tracker.track(rgb, stamp_s)
        self._check_lighting()
        if self.recognizer.models.needs_crops:
            self.seen = attach_crops(self.seen, rgb)
        self._first_frame = None if self._has_frames else Frame(rgb.copy(), stamp_s)
        self._has_frames = True
        return self.recognizer.add_observation(self.seen, stamp_s)

    def flush(self) -> list[Event]:
        """End the stream, and return the events of the sign or word in progress.

        A stream of one frame is a photo, and is read as one held letter.
        """
        photo, self._first_frame, self._has_frames, self.seen = self._first_frame, None, False, None
        self._tracker.reset()
        self._clock.reset_stream()
        self._badly_lit_count = 0
        events = self.recognizer.flush_stream()
        if photo and self.recognizer.speller:
            return self.recognize_photo(*photo)
        return events

    def recognize_photo(self, rgb: Image, stamp_s: float = 0.0) -> list[Event]:
        """Return the letter in the photo `rgb`, or nothing if the mode excludes letters."""
        readings = self._photo_tracker.track_photo(rgb, stamp_s)
        self.seen = next(iter(readings), None)
        return self.recognizer.recognize_photo(readings, stamp_s)

    def _check_lighting(self) -> None:
        """Warn once in a stream if the light prevents recognition."""
        if isinstance(self._tracker, Tracker) and self._tracker.lighting_problem:
            self._badly_lit_count += 1
            if self._badly_lit_count == BADLY_LIT_FRAMES:
                log.warning("%s", self._tracker.lighting_problem)

    @cached_property
    def _photo_tracker(self) -> PhotoTracker:
        return PhotoTracker(networks=self._backend.networks, rotation=self._backend.rotation)
