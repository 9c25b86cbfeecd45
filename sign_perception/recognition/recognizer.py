"""The recognizer, which converts observations to events."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sign_perception.core import settings
from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.continuity import ContinuityMonitor
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event, make_event
from sign_perception.core.labels import parse_label, parse_word_list
from sign_perception.core.observation import Observation
from sign_perception.core.stamps import MAX_JITTER_S
from sign_perception.core.track import StampedObservation, Track
from sign_perception.model_store.taught_store import count_takes
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.speller import Speller
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.stream_decoder import StreamDecoder
from sign_perception.recognition.taught.live_teaching import LiveTeaching
from sign_perception.recognition.taught.teaching_session import Capture, Deadline, TeachingSession

Result = list[Event] | Capture | None

log = logging.getLogger(__name__)


class SavedSettings(NamedTuple):
    """The settings that a question changes temporarily."""

    mode: str
    vocabulary: list[str] | None
    expected_words: ExpectedWords


class Recognizer:
    """Holds the user's settings, and routes each frame to the decoder or to a teaching session.

    `pipeline.loader.load_recognizer` builds it. With `teaching` false, the taught signs are fixed.
    """

    def __init__(self, models: ModelSet, config: RecognitionConfig, *, teaching: bool) -> None:
        self.models, self._config = models, config
        self._teaching = LiveTeaching(models, config, is_enabled=teaching)
        self._expected_words = ExpectedWords([])
        self._threshold = settings.THRESHOLD.default
        self._word_pause_s = settings.WORD_PAUSE_S.default
        self._session: TeachingSession | None = None
        self._continuity = ContinuityMonitor()
        self._last_stamp_s = self._last_arrival_s = math.nan
        self._reset_decoder()

    @property
    def taught_directory(self) -> Path:
        return self.models.store.directory

    @property
    def is_teaching(self) -> bool:
        """Whether a teach request is waiting for its sign."""
        return self._session is not None

    @property
    def speller(self) -> Speller | None:
        """The speller, or None if the mode excludes letters."""
        return self._decoder.speller

    @property
    def is_signing(self) -> bool:
        """Whether a sign or a spelled word has started and not yet ended."""
        return self._decoder.is_signing

    @property
    def partial_text(self) -> str:
        """The letters of the word that is being spelled."""
        return self._decoder.partial_text

    def update_settings(
        self,
        *,
        mode: str | None = None,
        vocabulary: str | Iterable[str] | None = None,
        expected_words: str | Iterable[str] | None = None,
        threshold: float | None = None,
        word_pause_s: float | None = None,
        may_quote_files: bool = False,
    ) -> None:
        """Change the settings that are not None, or none of them if one is refused.

        A `mode` or a `vocabulary` discards the input in progress, which answered another question.
        A refusal quotes the content of an "@FILE" only with `may_quote_files`.
        """
        parse_list = partial(parse_word_list, may_quote_file=may_quote_files)
        words, expected = self.models.vocabulary, self._expected_words
        threshold = self._threshold if threshold is None else threshold
        word_pause_s = self._word_pause_s if word_pause_s is None else word_pause_s
        settings.THRESHOLD.validate_value(threshold)
        settings.WORD_PAUSE_S.validate_value(word_pause_s)
        if vocabulary is not None:
            words = None if vocabulary == "" else parse_list(settings.VOCABULARY.name, vocabulary)
        if expected_words is not None:
            expected = ExpectedWords(parse_list(settings.EXPECTED_WORDS.name, expected_words))
            if expected.words and not (self.models.letter_scorer or self.models.digit_scorer):
                raise SignPerceptionError("expected_words is for spelling, but no letters are read")
        if mode is not None or vocabulary is not None:
            self.models.select_active(settings.MODE.validate_value(mode or self.models.mode), words)
            self.discard_pending()
        self._expected_words = expected
        self._threshold, self._word_pause_s = threshold, word_pause_s
        self._apply_settings()

    def save_settings(self) -> SavedSettings:
        return SavedSettings(self.models.mode, self.models.vocabulary, self._expected_words)

    def restore_settings(self, saved: SavedSettings) -> None:
        """Return to `saved`, and discard the input in progress. This cannot be refused."""
        self.models.restore_active(saved.mode, saved.vocabulary)
        self.discard_pending()
        self._expected_words = saved.expected_words
        self._apply_settings()

    def discard_pending(self) -> None:
        """Ignore the sign or the spelled word in progress, up to its end."""
        self._decoder.discard_pending()

    def start_teaching(self, label: str, clock: Callable[[], float] | None = None) -> None:
        """Learn the next sign as `label`, and recognise nothing until then. Empty cancels.

        The request expires by the frames' stamps and by `clock`, which defaults to real time.
        """
        if label.strip():
            stamp_s = self._last_stamp_s + time.monotonic() - self._last_arrival_s
            deadline = Deadline(self._config.teaching.timeout_s, clock or time.monotonic, stamp_s)
            self._replace_session(self._teaching.create_session(parse_label(label), deadline))
        elif self._session:
            self._replace_session(None)

    def expire_teaching(self, stamp_s: float | None = None) -> list[Event]:
        """Return a `timeout` rejection if the teach request has expired. Poll it between frames."""
        if not (self._session and self._session.deadline.has_passed(stamp_s)):
            return []
        timeout_s = self._config.teaching.timeout_s
        log.warning('"%s" was not taught: no sign came in %g s', self._session.label, timeout_s)
        self._replace_session(None)
        end_s = self._last_stamp_s if math.isfinite(self._last_stamp_s) else 0.0
        event = make_event("sign", [], end_s, end_s, reason="timeout")
        return [replace(event, signer_id=self._continuity.signer_id)]

    def list_taught(self) -> dict[str, int]:
        """Return the number of takes of each taught label."""
        return count_takes(self.models.taught_examples)

    def undo_teaching(self) -> str:
        """Delete the last take that was taught live, and return its label."""
        label = self._teaching.undo_example()
        self._reset_decoder()
        return label

    def forget_label(self, label: str) -> int:
        """Delete all taught takes of `label`, and return their number."""
        take_count = self._teaching.forget_label(label)
        self._reset_decoder()
        return take_count

    def add_observation(self, observation: Observation | None, stamp_s: float) -> list[Event]:
        """Return the events that end with this frame. A repeated or late frame is skipped."""
        if -MAX_JITTER_S <= stamp_s - self._last_stamp_s <= 0:
            return []
        self._last_stamp_s, self._last_arrival_s = stamp_s, time.monotonic()
        if observation and observation.detected_boxes[0]:
            self.models.require_box_support()
        events, previous_signer_id = self.expire_teaching(stamp_s), self._continuity.signer_id
        if self._continuity.detect_break(observation, stamp_s):
            events += self._advance_stream(lambda sink: sink.interrupt_stream(), previous_signer_id)
        return events + self._advance_stream(
            lambda sink: sink.add_observation(observation, stamp_s), self._continuity.signer_id
        )

    def pause_stream(self) -> list[Event]:
        """Return the events of what looked finished when frames stopped arriving."""
        events, signer_id = self.expire_teaching(), self._continuity.signer_id
        return events + self._advance_stream(lambda sink: sink.pause_stream(), signer_id)

    def flush_stream(self) -> list[Event]:
        """End the stream, and return the events of the sign or word in progress."""
        events, signer_id = self.expire_teaching(), self._continuity.signer_id
        self._continuity, self._last_stamp_s = ContinuityMonitor(), math.nan
        return events + self._advance_stream(lambda sink: sink.flush_stream(), signer_id)

    def recognize_photo(self, readings: Sequence[Observation], stamp_s: float = 0.0) -> list[Event]:
        """Return the letter in the `readings` of one photo, if the mode includes letters."""
        return [self.speller.classify_photo(readings, stamp_s)] if self.speller else []

    def recognize_track(
        self, track: Track, frames: Iterable[StampedObservation] | None = None
    ) -> list[Event]:
        """Return the events of a whole take. `frames` replaces its observations, to add crops."""
        frames = track.decode_observations() if frames is None else frames
        if track.is_photo:
            return self.recognize_photo([observation for observation, _ in frames if observation])
        events = [event for frame in frames for event in self.add_observation(*frame)]
        return events + self.flush_stream()

    def _reset_decoder(self) -> None:
        """Rebuild the decoder, so that it uses the current scorers of `models`."""
        self._decoder = StreamDecoder(self.models, self._config)
        self._apply_settings()

    def _apply_settings(self) -> None:
        if self.models.word_reader:
            self.models.word_reader.threshold_override = self._threshold
        self._decoder.configure_spelling(
            self._expected_words, threshold=self._threshold, word_pause_s=self._word_pause_s
        )

    def _advance_stream(
        self, step: Callable[[StreamDecoder | TeachingSession], Result], signer_id: int
    ) -> list[Event]:
        """Apply `step` to the teaching session if there is one, or else to the decoder."""
        result = step(self._session or self._decoder)
        if not isinstance(result, list):
            result = [self._finish_teaching(result)] if result else []
        return [replace(event, signer_id=signer_id) for event in result]

    def _finish_teaching(self, capture: Capture) -> Event:
        self._session = None
        try:
            return self._teaching.add_example(*capture)
        finally:
            self._reset_decoder()
            self._decoder.ignore_lowering()

    def _replace_session(self, session: TeachingSession | None) -> None:
        """Start or abandon a session. The rest of a sign that it was capturing gives no text."""
        frames = self._session.recent_frames if self._session and not session else []
        self._session = session
        self._reset_decoder()
        for frame in frames:
            self._decoder.add_observation(*frame)
        self._decoder.discard_pending()
