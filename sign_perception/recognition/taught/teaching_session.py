"""Capture of the next sign of a live stream as a taught example."""

import math
from collections import deque
from collections.abc import Callable

from sign_perception.core.config.teaching import TeachingConfig
from sign_perception.core.observation import Observation
from sign_perception.core.track import StampedObservation, Track
from sign_perception.features.hand_imputation import ImputingNormalizer
from sign_perception.features.letter_take import extract_letter_take
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import Segmenter
from sign_perception.features.spelling_hand import get_raised_hands
from sign_perception.model_store.taught_examples import TaughtExample

Capture = tuple[TaughtExample, Track]
"""An example, and the frames that it was extracted from."""


class Deadline:
    """The timeout of a request, which runs both on `clock` and on the stamps of the frames.

    The clock runs when no frames arrive, and the stamps run faster than it in a recording.
    `start_stamp_s` is the stream's time at the request, or NaN if the stream has not begun.
    """

    def __init__(self, timeout_s: float, clock: Callable[[], float], start_stamp_s: float) -> None:
        self._timeout_s, self._clock = timeout_s, clock
        self._start_clock_s, self._start_stamp_s = clock(), start_stamp_s

    def has_passed(self, stamp_s: float | None = None) -> bool:
        """Return whether the request has expired by the clock, or by the frame at `stamp_s`."""
        if abs(self._clock() - self._start_clock_s) > self._timeout_s:
            return True
        if stamp_s is None:
            return False
        if not self._start_stamp_s <= stamp_s:
            self._start_stamp_s = stamp_s
        return stamp_s - self._start_stamp_s > self._timeout_s


class TeachingSession:
    """One teach request, from its label to the end of the next sign or letter."""

    def __init__(
        self,
        label: str,
        deadline: Deadline,
        config: TeachingConfig,
        *,
        is_letter: bool,
        is_dynamic: bool | None,
    ) -> None:
        """`is_dynamic` says whether a letter has a motion, and is None if that is not known."""
        self.label, self.deadline = label, deadline
        self._config, self._is_letter, self._is_dynamic = config, is_letter, is_dynamic
        self._segmenter = Segmenter(ImputingNormalizer)
        self._segmenter.discard_segment()  # Lowering hands that are already raised is not a sign.
        self._frames: deque[StampedObservation] = deque(maxlen=config.max_frames)
        self._raised_stamps_s: list[float] = []

    @property
    def recent_frames(self) -> list[StampedObservation]:
        """The frames of the last `margin_s` seconds."""
        return self._select_frames(self._frames[-1][1]) if self._frames else []

    def add_observation(self, observation: Observation | None, stamp_s: float) -> Capture | None:
        """Return the capture once the sign has ended."""
        self._frames.append((observation, stamp_s))
        if self._is_letter:
            return self._capture_letter(observation, stamp_s)
        return self._capture_word(self._segmenter.add_observation(observation, stamp_s))

    def pause_stream(self) -> Capture | None:
        """Return the capture if the sign looked finished when frames stopped arriving."""
        return None if self._is_letter else self._capture_word(self._segmenter.pause_stream())

    def interrupt_stream(self) -> Capture | None:
        """Do as `pause_stream` does, and discard a sign that is unfinished."""
        capture = self.pause_stream()
        self._segmenter.flush_stream()
        self._raised_stamps_s = []
        self._frames.clear()  # The take must not store another person's keypoints.
        return capture

    def flush_stream(self) -> Capture | None:
        """End the stream, and return the capture of the sign in progress."""
        if self._is_letter:
            capture = self._capture_letter(None, math.inf)
        else:
            capture = self._capture_word(self._segmenter.flush_stream())
        self._frames.clear()
        return capture

    def _capture_word(self, segments: list[Segment]) -> Capture | None:
        for segment in segments:
            if not segment.overlong and not segment.is_imputed:
                return TaughtExample(self.label, segment), self._slice_track(segment.start_s)
        return None

    def _capture_letter(self, observation: Observation | None, stamp_s: float) -> Capture | None:
        config = self._config
        if get_raised_hands(observation):
            self._raised_stamps_s.append(stamp_s)
        if not self._raised_stamps_s:
            return None
        first_s, last_s = self._raised_stamps_s[0], self._raised_stamps_s[-1]
        if last_s - first_s < config.max_letter_s and stamp_s - last_s < config.lowered_s:
            return None
        self._raised_stamps_s = []
        if last_s - first_s < config.min_letter_s:
            return None
        track = self._slice_track(first_s)
        take = extract_letter_take(track, self._is_dynamic)
        return (TaughtExample(self.label, take), track) if take else None

    def _slice_track(self, start_s: float) -> Track:
        return Track.from_observations(self._select_frames(start_s))

    def _select_frames(self, start_s: float) -> list[StampedObservation]:
        return [frame for frame in self._frames if frame[1] >= start_s - self._config.margin_s]
