"""The signs of one stream: movements are split or joined, and a repeated sign is given once."""

from sign_perception.core.config.words import WordConfig
from sign_perception.core.event import Event
from sign_perception.features.segment import Segment
from sign_perception.recognition.words.sign_splitter import SignSplitter
from sign_perception.recognition.words.word_reader import WordReader

ReadSign = tuple[Event, Segment]


class SignDecoder:
    """Converts the segments of one continuous stream to events. A new stream needs a new one."""

    def __init__(self, config: WordConfig) -> None:
        self._config, self._splitter = config, SignSplitter(config)
        self._last_rejected: Segment | None = None
        self._last_sign: Event | None = None

    def decode_segment(self, movement: Segment, reader: WordReader) -> list[ReadSign]:
        """Return each sign of `movement` with its part of it, or else one event for the whole.

        A hold that is no sign, and a repetition of the previous sign, give no event.
        """
        previous, self._last_rejected = self._last_rejected, None
        if movement.is_hold:
            event = reader.classify_segment(movement)
            signs = [(event, movement)] if event.text else []
        else:
            signs = self._read_movement(movement, reader)
            if not any(event.text for event, _ in signs):
                signs = self._read_continuation(previous, movement, reader) or signs
        max_gap_s = self._config.held_repeat_s if movement.follows_hold else self._config.repeat_s
        return [sign for sign in signs if not self._record_repetition(sign[0], max_gap_s)]

    def _read_movement(self, movement: Segment, reader: WordReader) -> list[ReadSign]:
        whole = reader.classify_segment(movement)
        is_certain = whole.text and whole.confidence >= self._config.single_sign_confidence
        if not (is_certain or movement.is_jitter_only):
            split = self._splitter.split_segment(movement, reader.scorer.compute_evidence)
            signs = [(reader.classify_segment(part, split.log_prior), part) for part in split.parts]
            if any(event.text for event, _ in signs):
                return signs
        return [(whole, movement)]

    def _read_continuation(
        self, previous: Segment | None, movement: Segment, reader: WordReader
    ) -> list[ReadSign]:
        """Read `movement` joined to the rejected one before it: a beginner pauses in mid-sign."""
        if movement.overlong:
            return []
        self._last_rejected = movement
        if previous is None or not movement.follows_hold:
            return []
        if not 0 < movement.start_s - previous.end_s <= self._config.max_pause_s:
            return []
        joined = previous.append_segment(movement, max_gap_s=self._config.split_step_s)
        if reader.scorer.compute_evidence([joined]) is None:
            return []
        event = reader.classify_segment(joined)
        if event.text:
            self._last_rejected = None
            return [(event, joined)]
        if joined.moving_s < self._config.longest_sign_s:
            self._last_rejected = joined
        return []

    def _record_repetition(self, event: Event, max_gap_s: float) -> bool:
        """Record `event`, and return whether it repeats the last sign within `max_gap_s`."""
        if not event.text:
            return False
        last, self._last_sign = self._last_sign, event
        return (
            last is not None
            and last.text == event.text
            and last.start <= event.start <= last.end + max_gap_s
        )
