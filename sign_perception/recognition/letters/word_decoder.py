"""The letter decoder: scores in, and live letters and whole words out."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.event import Event, Reason, make_event
from sign_perception.features.letter_inputs import STEP_S
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.letter_scores import LetterScores
from sign_perception.recognition.letters.live_letters import HeldLetter, LiveLetters
from sign_perception.recognition.letters.word_buffer import WordBuffer
from sign_perception.recognition.letters.word_search import WordReading, WordSearch


@dataclass
class DecodedLetters:
    letters: list[Event] = field(default_factory=list)
    """The live letters that became certain."""
    held_letters: list[HeldLetter] = field(default_factory=list)
    """All live letters of the word in progress, or of the word that ended."""
    ended: bool = False
    """Whether a word ended. There is no `word` if the hand only passed through the view."""
    word: Event | None = None
    """The word that ended, or its rejection."""
    is_deferred: bool = False
    """Whether `word` starts an expected entry of several words, and so must not be published."""
    deferred_words: list[Event] = field(default_factory=list)
    """Words that were deferred earlier and are now final, alone or with their continuation."""

    @property
    def events(self) -> list[Event]:
        word = [self.word] if self.word and not self.is_deferred else []
        return [*self.letters, *self.deferred_words, *word]

    def merge_step(self, later: "DecodedLetters") -> None:
        """Add the result of a `later` step."""
        self.letters += later.letters
        self.deferred_words += later.deferred_words
        if later.ended:
            self.ended, self.word, self.is_deferred = True, later.word, later.is_deferred
            self.held_letters = later.held_letters


@dataclass(frozen=True)
class SpellingOptions:
    """The user's settings."""

    expected_words: ExpectedWords = field(default_factory=lambda: ExpectedWords([]))
    threshold: float = 0
    """The minimum confidence of a letter and of a word. 0 selects the model's own."""
    word_pause_s: float = 1.1


class LetterDecoder(Protocol):
    def decode_step(self, scores: LetterScores, stamp_s: float) -> DecodedLetters:
        """Add the `scores` of the step at `stamp_s`."""

    def flush_word(self) -> DecodedLetters:
        """End the word in progress."""

    def discard_word(self) -> None:
        """Drop the word in progress."""


class _DeferredWord(NamedTuple):
    states: FloatArray
    spelled: str
    event: Event


class WordDecoder(LetterDecoder):
    """Buffers the steps of a word, and searches over letter sequences when the word ends."""

    def __init__(self, alphabet: Alphabet, options: SpellingOptions, config: LetterConfig) -> None:
        self.options = options
        self._alphabet, self._config = alphabet, config
        self._search = WordSearch(alphabet, config.search)
        self._deferred: _DeferredWord | None = None
        self._deadline_s = self._now_s = -math.inf
        self._is_deferred_new = False
        self._start_word()

    def _start_word(self) -> None:
        self._buffer, self._pause_s = WordBuffer(self._config), 0.0
        self._live = LiveLetters(self._alphabet, self._config)

    @property
    def letters(self) -> list[HeldLetter]:
        """The live letters of the word in progress."""
        return self._live.letters

    @property
    def deferred_text(self) -> str:
        """The letters of the words that await their continuation."""
        return self._deferred.spelled if self._deferred else ""

    def decode_step(self, scores: LetterScores, stamp_s: float) -> DecodedLetters:
        self._now_s = stamp_s
        self._buffer.add_step(scores, stamp_s)
        threshold = self.options.threshold or self._alphabet.threshold
        decoded = DecodedLetters(self._live.add_step(scores, stamp_s, threshold))
        is_pause = min(scores.idle, scores.shapes[-1]) > self._config.min_pause_probability
        self._pause_s = self._pause_s + STEP_S if is_pause else 0
        if self._pause_s >= self.options.word_pause_s and self.letters:
            decoded.merge_step(self.flush_word())
        return decoded

    def flush_word(self, *, is_interrupted: bool = False) -> DecodedLetters:
        decoded = DecodedLetters(self._live.release_twin(), self.letters, ended=True)
        buffer, letter_count = self._buffer, len(self.letters)
        self._start_word()
        if not letter_count and buffer.visible_s < self._config.min_attempt_s:
            return decoded
        states = buffer.get_states()
        is_too_long = buffer.has_overflowed or letter_count > self._config.max_letters
        reason: Reason = "too_long" if is_too_long else "interrupted" if is_interrupted else ""
        if is_too_long:
            reading = WordReading("", 0, [], "")
        elif self._deferred and (joined := self._join_deferred(self._deferred, buffer, reason)):
            self._defer_word(joined, self.options.expected_words.can_continue(joined.spelled))
            decoded.deferred_words = [] if self._deferred else [joined.event]
            return decoded
        else:
            live_letters = [letter.event.text for letter in decoded.held_letters]
            reading = self._search.read_word(states, self.options.expected_words, live_letters)
        if not letter_count and len(reading.spelled) == 1:
            reading = reading._replace(text="")  # The hand only passed through that letter.
        decoded.deferred_words = self.release_deferred()
        decoded.word = self._make_word_event(reading, buffer, reason)
        expected = self.options.expected_words
        decoded.is_deferred = not reason and expected.can_continue(reading.spelled)
        self._defer_word(_DeferredWord(states, reading.spelled, decoded.word), decoded.is_deferred)
        self._is_deferred_new = decoded.is_deferred
        return decoded

    def discard_word(self) -> None:
        """Drop the word in progress or, if none has begun, the word that has just ended."""
        if not self.letters and self._is_deferred_new:
            self._deferred = None
        self._start_word()

    def confirm_deferred(self) -> None:
        """Protect the deferred word from `discard_word`."""
        self._is_deferred_new = False

    def release_deferred(self, now_s: float = math.inf) -> list[Event]:
        """Return the deferred word if its continuation has not begun in time for `now_s`."""
        if self._deferred is None or now_s < self._deadline_s:
            return []
        deferred, self._deferred = self._deferred, None
        return [deferred.event]

    def _defer_word(self, word: _DeferredWord, can_continue: bool) -> None:
        self._deferred = word if can_continue else None
        self._deadline_s = self._now_s + self.options.word_pause_s + self._config.continuation_s

    def _join_deferred(
        self, deferred: _DeferredWord, buffer: WordBuffer, reason: Reason
    ) -> _DeferredWord | None:
        """Return `deferred` and the word in `buffer` as one, if together they spell a key."""
        boundary = np.zeros((1, deferred.states.shape[1]))
        boundary[0, -3:-1] = 1  # Either a new or a repeated letter may follow.
        states = np.concatenate([deferred.states, boundary, buffer.get_states()])
        reading = self._search.read_word(states, self.options.expected_words)
        is_longer = len(reading.spelled) > len(deferred.spelled)
        if not is_longer or not (
            reading.matched or self.options.expected_words.is_key(reading.spelled)
        ):
            return None
        event = replace(self._make_word_event(reading, buffer, reason), start=deferred.event.start)
        return _DeferredWord(states, reading.spelled, event)

    def _make_word_event(self, reading: WordReading, buffer: WordBuffer, reason: Reason) -> Event:
        threshold = self.options.threshold or self._config.word_threshold
        if not reason and (not reading.text or reading.confidence < threshold):
            reason = buffer.explain_rejection()
        is_short = len({*reading.spelled}) <= (1 if reading.matched else 2)
        if not reason and is_short and buffer.is_mostly_movement():
            reason = "not_a_sign"
        event = make_event("spelled", reading.alternatives, *buffer.get_span_s(), reason=reason)
        if reason:
            return event
        return replace(
            event, text=reading.text, confidence=reading.confidence, matched=reading.matched
        )
