"""The choice between signs and spelling, for a movement that could be either.

Many signs pass through one or two letter shapes, and a first letter resembles a short sign. The
events of both readings are therefore buffered until one reading is excluded.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sign_perception.core.config.arbiter import ArbiterConfig
from sign_perception.core.event import Event
from sign_perception.core.topology import RIGHT
from sign_perception.features.posture import compute_palm_centres
from sign_perception.features.segment import Segment, find_core_frames
from sign_perception.recognition.letters.live_letters import HeldLetter
from sign_perception.recognition.letters.word_decoder import DecodedLetters


class Decision(NamedTuple):
    """The events to publish, and which of the two readers must discard its partial result."""

    events: list[Event]
    discard_word: bool = False
    discard_segment: bool = False


class EventArbiter:
    def __init__(self, config: ArbiterConfig) -> None:
        self._config = config
        self._reset_word()

    def _reset_word(self) -> None:
        self._letters: list[Event] = []
        self._signs: list[Event] = []
        self._later_signs: list[Event] = []
        self._is_spelling = self._resembles_sign = False
        self._has_clear_sign = self._has_moving_sign = False
        self._overriding_sign: Event | None = None
        self._ended: DecodedLetters | None = None
        self._ended_s = 0.0

    @property
    def has_ended_word(self) -> bool:
        """Whether a word has ended, and awaits the sign reading of the same movement."""
        return self._ended is not None

    def decide_events(
        self,
        signs: list[tuple[Event, Segment]],
        decoded: DecodedLetters,
        *,
        stamp_s: float,
        is_close_up: bool,
        has_open_segment: bool,
    ) -> Decision:
        """Decide on the signs and the spelling of one frame.

        In a close-up there is no body to sign with, so every letter counts.
        """
        events = list(decoded.deferred_words)
        if self._ended and (decoded.held_letters or decoded.ended):
            events += self._finish_word(self._ended).events
        if decoded.ended:
            self._ended, self._ended_s = decoded, stamp_s
        held = (self._ended or decoded).held_letters
        self._letters += decoded.letters
        if not held:
            events += [event for event, _ in signs]
        else:
            self._add_signs(signs, held)
            if not is_close_up and self._is_sign_certain(held, stamp_s):
                events += self._signs
                self._reset_word()
                return Decision(events, discard_word=True)
            self._is_spelling |= is_close_up or self._is_spelling_likely(held)
        if self._is_spelling and self._letters:
            events, self._letters, self._later_signs = events + self._letters, [], []
        is_waiting = has_open_segment and stamp_s - self._ended_s < self._config.segment_wait_s
        is_settled = self._is_deliberate(held)
        if self._ended and (is_settled or not is_waiting):
            decision = self._finish_word(self._ended)
            return decision._replace(events=events + decision.events)
        return Decision(events, discard_segment=is_settled and bool(decoded.letters))

    def _add_signs(self, signs: list[tuple[Event, Segment]], held: Sequence[HeldLetter]) -> None:
        """Buffer each of `signs` as a rival of the word, or as a sign that follows the word."""
        config = self._config
        for event, segment in signs:
            sweep, rise = _measure_palm_path(segment) if event.text else (0, 0)
            if event.text and event.confidence >= config.overriding_confidence:
                self._overriding_sign = event
            if self._is_spelling and len(held) > 2 and segment.start_s > held[2].event.start:
                self._later_signs += [event] * (sweep > config.max_sweep)
                continue
            is_late = held[0].event.start - segment.start_s > config.max_rise_s
            is_two_handed = segment.travel.min() > config.two_handed_share * segment.travel.max()
            x, y = np.nanmedian(compute_palm_centres(segment.limbs[:, segment.dominant]), axis=0)
            is_at_face = abs(x) < config.face_zone[0] and y < config.face_zone[1]
            if segment.start_s - held[0].event.start > config.slow_hold_s:
                sweep = 0  # It may be a beginner's change to the second letter.
            is_repetitive = _count_runs(held) > _count_distinct(held)
            # The core of a short movement may be just the end of the rise to a first letter.
            is_sweeping = sweep - rise > config.max_sweep and not self._is_spelling
            is_clear = is_late or is_two_handed or is_repetitive or is_sweeping
            self._signs.append(event)
            self._resembles_sign |= is_late or is_two_handed or is_at_face
            self._has_moving_sign |= sweep > config.min_sweep
            self._has_clear_sign |= bool(event.text) and is_clear

    def _is_sign_certain(self, held: Sequence[HeldLetter], stamp_s: float) -> bool:
        """Return whether the buffered signs exclude spelling.

        A sign that ends in a held letter shape does so once no slow speller would still hold it.
        """
        config, accepted = self._config, [sign for sign in self._signs if sign.text]
        if not accepted or self._is_deliberate(held):
            return False
        is_slow = any(letter.hold_s >= config.slow_hold_s for letter in held)
        may_be_letter = is_slow and len(held) == 1 and not self._has_moving_sign
        timeout_s = config.held_sign_timeout_s if may_be_letter else config.sign_timeout_s
        is_due = stamp_s - max(accepted[-1].end, held[-1].event.end) > timeout_s
        return self._has_clear_sign or is_due or (len(accepted) > 1 and not is_slow)

    def _is_deliberate(self, held: Sequence[HeldLetter]) -> bool:
        """Return whether the letters are held for longer than the shapes of any sign."""
        if not held:
            return False
        config = self._config
        slow = [letter for letter in held if letter.hold_s >= config.slow_hold_s]
        steady = [letter for letter in held if letter.hold_s >= config.steady_hold_s]
        is_repetitive = _count_runs(held) > _count_distinct(held)
        is_steady = _count_distinct(steady) >= config.min_letter_count and not is_repetitive
        return _count_runs(slow) > 1 or is_steady

    def _is_spelling_likely(self, held: Sequence[HeldLetter]) -> bool:
        """Return whether to publish the live letters."""
        config = self._config
        clear = [
            letter
            for letter in held
            if letter.hold_s >= config.min_hold_s
            and letter.event.confidence >= config.min_confidence
        ]
        steady = [letter for letter in clear if letter.hold_s >= config.steady_hold_s]
        count = max(_count_distinct(clear), _count_runs(steady))
        return self._is_deliberate(held) or count >= config.min_letter_count

    def _finish_word(self, decoded: DecodedLetters) -> Decision:
        """Decide between the word that has ended and its rival signs."""
        word, held, letters, signs = decoded.word, decoded.held_letters, self._letters, self._signs
        later_signs, has_sign = self._later_signs, any(sign.text for sign in signs)
        is_word = self._is_word_plausible(decoded, has_sign=has_sign)
        resembles_sign, overriding_sign = self._resembles_sign, self._overriding_sign
        self._reset_word()
        is_doubtful = word and not word.matched and word.confidence < self._config.firm_confidence
        if overriding_sign and is_doubtful:
            return Decision([overriding_sign], discard_word=True)
        if word and is_word:
            words = [] if decoded.is_deferred else [word]
            return Decision(letters + words + later_signs, discard_segment=not word.reason)
        if word and not has_sign and not resembles_sign:
            if _count_runs(held) >= self._config.min_letter_count:
                reason = word.reason or "low_confidence"
                signs = [replace(word, kind="rejected", text="", matched="", reason=reason)]
            elif len(held) == 1 and held[0].hold_s >= self._config.single_letter_s:
                signs = letters
        return Decision(signs + later_signs, discard_word=True)

    def _is_sparse(self, word: Event, held: Sequence[HeldLetter]) -> bool:
        """Return whether the letters are brief shapes within a long movement, as in a sentence."""
        config, duration_s = self._config, word.end - word.start
        held_s = sum(letter.hold_s for letter in held)
        return duration_s > config.sparse_word_s and held_s < config.min_held_share * duration_s

    def _is_word_plausible(self, decoded: DecodedLetters, *, has_sign: bool) -> bool:
        """Return whether the word is spelling. A single letter is only if it is expected."""
        word, held = decoded.word, decoded.held_letters
        if word is None or not held:
            return False
        is_expected = bool(word.matched) or decoded.is_deferred
        if not is_expected and self._is_sparse(word, held):
            return False
        if self._is_deliberate(held) or (self._is_spelling and (is_expected or not has_sign)):
            return True
        if is_expected and not self._resembles_sign:
            return len(word.text) > 1 or not has_sign
        is_confident = word.confidence >= self._config.min_word_confidence
        is_long = len({*word.text}) >= self._config.min_letter_count
        if has_sign or self._resembles_sign:
            return is_confident and is_long and (self._is_spelling or not has_sign)
        return is_long or (is_confident and len({*word.text}) > 1)


def _count_distinct(letters: Sequence[HeldLetter]) -> int:
    return len({letter.event.text for letter in letters})


def _count_runs(letters: Sequence[HeldLetter]) -> int:
    """Return the number of `letters`, counting a repeated letter once."""
    return len(list(groupby(letter.event.text for letter in letters)))


def _measure_palm_path(segment: Segment) -> tuple[float, float]:
    """Return the dominant palm's path length and net rise in the core frames, in body units."""
    limbs = segment.sample_limbs(16)
    path = compute_palm_centres(limbs[find_core_frames(limbs), RIGHT])
    length = np.linalg.norm(np.diff(path, axis=0), axis=-1).sum()
    return float(length), max(float(path[0, 1] - path[-1, 1]), 0)
