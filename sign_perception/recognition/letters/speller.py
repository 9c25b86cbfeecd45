"""Observations in, letters and spelled words out: the hand, the step clock and the decoder."""

import math
from collections.abc import Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.features.letter_inputs import MISSING_HAND, STEP_S, interpolate_hand
from sign_perception.features.spelling_hand import DEFAULT_CONFIG, get_raised_hands
from sign_perception.recognition.letters.hand_presence import HandPresence
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.letters.live_letters import HeldLetter
from sign_perception.recognition.letters.photo_classifier import classify_hands
from sign_perception.recognition.letters.word_decoder import (
    DecodedLetters,
    SpellingOptions,
    WordDecoder,
)


class Speller:
    """The caller reports gaps in time and changes of signer, by `interrupt_stream`."""

    def __init__(self, scorer: LetterScorer, *, config: LetterConfig = DEFAULT_CONFIG) -> None:
        self.scorer, self.alphabet = scorer, scorer.alphabet
        self.decoder = WordDecoder(scorer.alphabet, SpellingOptions(), config)
        self._names, self._config = list(scorer.alphabet.letters), config
        self._reset_stream()

    def _reset_stream(self) -> None:
        self.scorer.reset_stream()
        self._presence = HandPresence(self._config)
        self._previous_s, self._previous_hand = -math.inf, MISSING_HAND
        self._raise_s = -math.inf
        self._step_s: float | None = None
        """The stamp of the next step. It is None while no hand is raised and no network runs."""
        self._step_count, self._ignored_letter = 0, ""

    @property
    def threshold(self) -> float:
        """The minimum confidence of a letter."""
        return self.decoder.options.threshold or self.alphabet.threshold

    @property
    def letters(self) -> list[HeldLetter]:
        """The live letters of the word in progress."""
        return self.decoder.letters

    @property
    def partial_text(self) -> str:
        """The letters so far, after any words that await their continuation."""
        letters = "".join(letter.event.text for letter in self.letters)
        return f"{self.decoder.deferred_text} {letters}".strip()

    def add_observation(self, observation: Observation | None, stamp_s: float) -> DecodedLetters:
        hand = self._presence.select_hand(observation, stamp_s)
        self.scorer.add_observation(observation)
        if hand is not None and self._step_s is None:
            self._step_s = stamp_s
        if self._presence.has_risen and len(self.letters) == 1:
            self.decoder.discard_word()
            self._presence.reset_word()
        decoded = self._advance_to(stamp_s, MISSING_HAND if hand is None else hand)
        if self._presence.has_left:
            decoded.merge_step(self._end_word())
        is_raised_in_vain = stamp_s - self._raise_s > self._config.continuation_s
        if not self.letters and (self._step_s is None or is_raised_in_vain):
            decoded.deferred_words += self.decoder.release_deferred(stamp_s)
        self._raise_s = stamp_s if self._step_s is None else self._raise_s
        decoded.held_letters = decoded.held_letters if decoded.ended else self.letters
        return decoded

    def discard_word(self) -> None:
        """Drop the word in progress. The letter that is being held is not read again."""
        self._ignored_letter = self.letters[-1].event.text if self.letters else ""
        self.decoder.discard_word()
        self._presence.reset_word()

    def flush_stream(self, *, is_interrupted: bool = False) -> DecodedLetters:
        """End the stream, and with it the word."""
        decoded = self._end_word(is_interrupted=is_interrupted)
        released = self.decoder.release_deferred()
        decoded.deferred_words += [] if decoded.is_deferred else released
        decoded.is_deferred = False
        self._reset_stream()
        return decoded

    def pause_stream(self) -> DecodedLetters:
        """End the word if the hand had gone when frames stopped arriving."""
        return DecodedLetters() if self._is_hand_raised else self.flush_stream()

    def interrupt_stream(self) -> DecodedLetters:
        """End the stream at a gap. A word whose hand was still raised is rejected."""
        return self.flush_stream(is_interrupted=self._is_hand_raised)

    def classify_photo(self, readings: Sequence[Observation], stamp_s: float) -> Event:
        """Return the static letter in the tracker's `readings` of one photo."""
        for observation in readings[::-1]:
            self.scorer.add_observation(observation)
        hands = [hand for reading in readings for hand in get_raised_hands(reading).values()]
        normalized = normalize_hands(np.reshape(hands, (-1, HAND_POINTS, 2)))
        return classify_hands(self.scorer, normalized, self.threshold, stamp_s)

    @property
    def _is_hand_raised(self) -> bool:
        return self._previous_hand is not MISSING_HAND

    def _advance_to(self, stamp_s: float, hand: FloatArray) -> DecodedLetters:
        """Decode the steps between the previous frame and this one."""
        decoded = DecodedLetters()
        interval_s = stamp_s - self._previous_s
        while self._step_s is not None and self._step_s <= stamp_s:
            lag_s = stamp_s - self._step_s
            step_hand = interpolate_hand(self._previous_hand, hand, interval_s, lag_s)
            decoded.merge_step(self._decode_step(step_hand, self._step_s))
        self._previous_s, self._previous_hand = stamp_s, hand
        return decoded

    def _decode_step(self, hand: FloatArray, step_s: float) -> DecodedLetters:
        scores, lookahead_steps = self.scorer.score_step(hand), self.scorer.lookahead_steps
        self._step_s, self._step_count = step_s + STEP_S, self._step_count + 1
        if self._step_count <= lookahead_steps:
            return DecodedLetters()
        best = scores.letters.argmax()
        if scores.letters[best] > self.alphabet.threshold:
            if self._names[best] == self._ignored_letter:
                return DecodedLetters()
            self._ignored_letter = ""
            if self._is_hand_raised:
                self._presence.record_letter()
        return self.decoder.decode_step(scores, step_s - lookahead_steps * STEP_S)

    def _end_word(self, *, is_interrupted: bool = False) -> DecodedLetters:
        decoded = DecodedLetters()
        if self._step_s is None:
            return decoded
        while self._step_s - self.scorer.lookahead_steps * STEP_S <= self._presence.raised_s:
            decoded.merge_step(self._decode_step(MISSING_HAND, self._step_s))
        if not decoded.ended:
            decoded.merge_step(self.decoder.flush_word(is_interrupted=is_interrupted))
        self.scorer.reset_stream()
        self._presence.reset_word()
        self._step_s, self._step_count, self._ignored_letter = None, 0, ""
        return decoded
