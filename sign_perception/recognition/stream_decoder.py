"""Decoding of one continuous stream of one signer into signs, letters and spelled words."""

import math
from collections.abc import Callable

from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation
from sign_perception.features.posture import BodyNormalizer
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import Segmenter
from sign_perception.recognition.arbiter import EventArbiter
from sign_perception.recognition.letters.alphanumeric_scorer import AlphanumericScorer
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.letters.speller import Speller
from sign_perception.recognition.letters.word_decoder import DecodedLetters, SpellingOptions
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.words.sign_decoder import SignDecoder


class StreamDecoder:
    """Runs the segmenter and the speller side by side, and lets the arbiter choose between them.

    It must be rebuilt when the scorers of `models` change.
    """

    def __init__(self, models: ModelSet, config: RecognitionConfig) -> None:
        self._models, self._config = models, config
        normalizer = models.word_reader.scorer.normalizer if models.word_reader else BodyNormalizer
        self._segmenter = Segmenter(normalizer, keeps_holds=True, config=config.gate)
        self._arbiter, self._signs = EventArbiter(config.arbiter), SignDecoder(config.words)
        self._spellers: dict[LetterScorer | None, Speller] = {}
        self._alphanumeric: LetterScorer | None = None
        if models.letter_scorer and models.digit_scorer:
            self._alphanumeric = AlphanumericScorer(models.letter_scorer, models.digit_scorer)
        self._options = SpellingOptions()
        self.speller: Speller | None = None
        """The speller of the active scorer, or None if the mode excludes letters and digits."""
        self._is_discarding = False
        self._now_s = self._body_seen_s = self._held_since_s = -math.inf
        self._select_speller()

    @property
    def is_signing(self) -> bool:
        """Whether a sign or a spelled word has started and not yet ended."""
        is_spelling = self.speller is not None and bool(self.speller.partial_text)
        return is_spelling or self._arbiter.has_ended_word or self._segmenter.has_open_segment

    @property
    def partial_text(self) -> str:
        """The letters of the word that is being spelled."""
        return "" if self.speller is None or self._is_discarding else self.speller.partial_text

    def configure_spelling(
        self, expected_words: ExpectedWords, *, threshold: float, word_pause_s: float
    ) -> None:
        """Apply the user's settings, starting with the word that is being spelled."""
        self._options = SpellingOptions(expected_words, threshold, word_pause_s)
        self._select_speller()

    def discard_pending(self) -> None:
        """Ignore the sign or word in progress, up to its end. Call it after a change of mode."""
        if self.speller:
            self.speller.decoder.release_deferred()
        self._arbiter = EventArbiter(self._config.arbiter)
        self._is_discarding, self._signs = self.is_signing, SignDecoder(self._config.words)
        self._select_speller()

    def ignore_lowering(self) -> None:
        """Treat the hands as held after a sign, so that lowering them is not a new sign."""
        self._segmenter.discard_segment()

    def add_observation(self, observation: Observation | None, stamp_s: float) -> list[Event]:
        """Return the events that end with this frame."""
        self._now_s = stamp_s
        if observation and observation.face_box:
            self._body_seen_s = stamp_s
        events = self._decode_step(
            self._segmenter.add_observation(observation, stamp_s),
            lambda speller: speller.add_observation(observation, stamp_s),
        )
        if reader := self._models.active_word_reader:
            reader.scorer.add_observation(observation, is_moving=self._segmenter.is_moving)
        return events

    def pause_stream(self) -> list[Event]:
        """Return the events of what looked finished when frames stopped arriving."""
        return self._decode_step(self._segmenter.pause_stream(), Speller.pause_stream)

    def interrupt_stream(self) -> list[Event]:
        """End the stream at a time gap or a change of signer. Unfinished input gives no text."""
        segments = self._segmenter.pause_stream()
        self._segmenter.flush_stream()
        events = self._decode_step(segments, Speller.interrupt_stream)
        self._is_discarding, self._signs = False, SignDecoder(self._config.words)
        return events

    def flush_stream(self) -> list[Event]:
        """End the stream, and return the events of the sign or word in progress."""
        events = self._decode_step(self._segmenter.flush_stream(), Speller.flush_stream)
        self._now_s = self._body_seen_s = -math.inf
        self._is_discarding, self._signs = False, SignDecoder(self._config.words)
        return events

    def _select_speller(self) -> None:
        """Activate the speller that the mode and the expected words call for."""
        scorer = self._models.active_letter_scorer
        expected = self._options.expected_words
        if scorer and self._models.mode != "digits" and expected.has_digits:
            with_digits = self._alphanumeric if expected.has_letters else self._models.digit_scorer
            scorer = with_digits or scorer
        if scorer and scorer not in self._spellers:
            self._spellers[scorer] = Speller(scorer, config=self._config.letters)
        previous, self.speller = self.speller, self._spellers.get(scorer)
        if self.speller:
            self.speller.decoder.options = self._options
        if self.speller and self.speller is not previous:
            self.speller.flush_stream()
            self._arbiter = EventArbiter(self._config.arbiter)
            # Neither the fist of a "yes" nor the rest of a word may start a new word.
            if self._segmenter.is_holding or (previous and previous.letters):
                self._is_discarding, self._held_since_s = True, self._now_s

    def _decode_step(
        self, segments: list[Segment], advance_speller: Callable[[Speller], DecodedLetters]
    ) -> list[Event]:
        reader, speller = self._models.active_word_reader, self.speller
        decoded = advance_speller(speller) if speller else DecodedLetters()
        if self._is_discarding:
            self._continue_discarding()
            return []
        if reader is None:
            return decoded.events
        signs = [
            sign for segment in segments for sign in self._signs.decode_segment(segment, reader)
        ]
        if speller is None:
            return [event for event, _ in signs]
        decision = self._arbiter.decide_events(
            signs,
            decoded,
            stamp_s=self._now_s,
            is_close_up=abs(self._now_s - self._body_seen_s) > self._config.arbiter.close_up_s,
            has_open_segment=self._segmenter.has_open_segment,
        )
        if decision.discard_word:
            speller.discard_word()
        if decision.discard_segment:
            self._segmenter.discard_segment()
        if not self._arbiter.has_ended_word:
            speller.decoder.confirm_deferred()
        return decision.events

    def _continue_discarding(self) -> None:
        """Stop discarding once the hand has dropped, or has long held one letter."""
        is_held = 0 <= self._now_s - self._held_since_s < self._config.arbiter.held_letter_s
        if speller := self.speller:
            speller.decoder.release_deferred()
            if speller.letters and speller.letters[-1].hold_s > self._config.arbiter.stale_hold_s:
                speller.discard_word()
        self._is_discarding = self.is_signing or is_held
