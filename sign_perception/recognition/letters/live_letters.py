"""The letters for `sign_letters`, decided step by step. The finished word may differ from them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.event import Event, make_event, rank_candidates
from sign_perception.features.letter_inputs import STEP_S
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.recognition.letters.letter_scores import LetterScores


@dataclass
class HeldLetter:
    event: Event
    hold_s: float
    """The time for which it has been the most probable state."""


class LiveLetters:
    """The letters of one word."""

    def __init__(self, alphabet: Alphabet, config: LetterConfig) -> None:
        self.letters: list[HeldLetter] = []
        self._definitions, self._names = alphabet.letters, list(alphabet.letters)
        self._twins = Counter(letter.twin for letter in alphabet.letters.values() if letter.twin)
        self._is_dynamic = np.array([bool(letter.motions) for letter in alphabet.letters.values()])
        self._config, self._motion_s = config, -np.inf
        self._is_last_withheld = False
        self._run_name, self._run_steps = "", 0
        self._run_sum: FloatArray = np.zeros(len(self._names))
        self._transition_s = self._repetition_s = 0.0

    def add_step(self, scores: LetterScores, stamp_s: float, threshold: float) -> list[Event]:
        """Return the letters that this step makes certain to at least `threshold`."""
        name = self._names[scores.letters.argmax()] if scores.letters.sum() > 0.5 else ""
        if name != self._run_name:
            self._run_name, self._run_steps, self._run_sum = name, 0, np.zeros(len(self._names))
        self._run_steps += 1
        self._run_sum += scores.letters
        self._transition_s += STEP_S * (scores.transition + scores.repetition)
        self._repetition_s += STEP_S * scores.repetition
        if scores.letters[self._is_dynamic].sum() > self._config.motion_onset_probability:
            self._motion_s = stamp_s
        events = []
        if name and self._is_new(name):
            mean = self._run_sum / self._run_steps
            evidence_s = STEP_S * self._run_sum.max()
            if mean.max() >= threshold and evidence_s >= self._get_required_s(name):
                start_s = stamp_s - (self._run_steps - 1) * STEP_S
                event = make_event("letter", rank_candidates(self._names, mean), start_s, stamp_s)
                events = self._append_letter(event)
        elif name and name == self.letters[-1].event.text:
            self.letters[-1].hold_s += STEP_S
            # A transition may pass through the last letter briefly, as from u to v.
            if STEP_S * self._run_sum.max() >= self._config.min_letter_s:
                self._transition_s = self._repetition_s = 0.0
        if self._is_last_withheld:
            is_first = len(self.letters) == 1 or self.letters[-2].event.text in self._twins
            wait_s = self._config.first_twin_wait_s if is_first else self._config.twin_wait_s
            is_moving = stamp_s - self._motion_s < self._config.min_motion_s
            if stamp_s - self.letters[-1].event.start >= wait_s and not is_moving:
                events += self.release_twin()
        return events

    def release_twin(self) -> list[Event]:
        """Return the static letter that was withheld in case it starts a dynamic one, if any."""
        was_withheld, self._is_last_withheld = self._is_last_withheld, False
        return [self.letters[-1].event] if was_withheld else []

    def _is_new(self, name: str) -> bool:
        if not self.letters:
            return True
        config, last = self._config, self.letters[-1].event.text
        if name == last:
            is_released = self._transition_s >= config.min_release_s
            return is_released or self._repetition_s >= config.min_repetition_s
        if self._definitions[name].twin == last:
            return True
        if self._definitions[name].shape == self._definitions[last].shape:
            return self._transition_s >= config.min_release_s  # The hand rests after a motion.
        # With no transition, the scorer may only be wavering between two similar letters.
        is_sustained = STEP_S * self._run_sum.max() >= config.sustained_letter_s
        return self._transition_s >= config.min_transition_s or is_sustained

    def _get_required_s(self, name: str) -> float:
        """Return the evidence that a letter needs, which grows with the previous letter's hold."""
        config = self._config
        previous_s = self.letters[-1].hold_s if self.letters else 0
        letter = self._definitions[name]
        minimum_s = config.min_motion_s if letter.motions else config.min_letter_s
        minimum_s *= 2 if self._twins[letter.twin] > 1 else 1  # Rival motions start alike.
        return max(minimum_s, min(config.hold_fraction * previous_s, config.max_letter_s))

    def _append_letter(self, event: Event) -> list[Event]:
        definition = self._definitions[event.text]
        if self.letters and definition.twin == self.letters[-1].event.text:
            is_separate = self._transition_s >= self._config.min_release_s
            if not is_separate and (self._is_last_withheld or not definition.follows_twin):
                self.letters.pop()
                self._is_last_withheld = False
        events = self.release_twin()
        self.letters.append(HeldLetter(event, self._run_steps * STEP_S))
        self._transition_s = self._repetition_s = 0.0
        self._is_last_withheld = event.text in self._twins
        return events if self._is_last_withheld else [*events, event]
