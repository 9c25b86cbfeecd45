"""The scores of the word in progress, in bounded memory."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.event import Reason
from sign_perception.features.letter_inputs import STEP_S
from sign_perception.recognition.letters.lattice import GAP, estimate_letter_steps, find_runs
from sign_perception.recognition.letters.letter_scores import LetterScores

MAX_RUN_STEPS = 100
"""Further steps of one state replace the last one, so that a hold may have any duration."""
MAX_STEPS = 6000


class WordBuffer:
    def __init__(self, config: LetterConfig) -> None:
        self._config = config
        self._states: list[FloatArray] = []
        self._stamps_s: list[float] = []
        self._is_visible: list[bool] = []
        self._run_state, self._run_steps = GAP, 0

    @property
    def visible_s(self) -> float:
        return STEP_S * sum(self._is_visible)

    @property
    def has_overflowed(self) -> bool:
        return len(self._states) >= MAX_STEPS

    def add_step(self, scores: LetterScores, stamp_s: float) -> None:
        states = scores.to_states()
        state = int(states.argmax())
        self._run_steps = self._run_steps + 1 if state == self._run_state else 1
        self._run_state = state
        if self._run_steps > MAX_RUN_STEPS or self.has_overflowed:
            del self._states[-1], self._stamps_s[-1], self._is_visible[-1]
        self._states.append(states)
        self._stamps_s.append(stamp_s)
        self._is_visible.append(bool(scores.shapes.any()))

    def get_states(self) -> FloatArray:
        """Return one row (K + 3,) of `LetterScores.to_states()` per step."""
        return np.array(self._states)

    def get_span_s(self) -> tuple[float, float]:
        """Return the stamps of the first and the last step with a letter, or else with a hand."""
        steps = self._find_word_steps()
        return self._stamps_s[steps.start], self._stamps_s[steps.stop - 1]

    def is_mostly_movement(self) -> bool:
        """Return whether the visible hand formed letters only briefly, as it does in a sign."""
        letter_s = STEP_S * self.get_states()[:, :-3].sum()
        is_brief = letter_s < self._config.deliberate_letters_s
        return bool(is_brief and letter_s < self._config.min_letter_share * self.visible_s)

    def explain_rejection(self) -> Reason:
        """Return the most likely reason why the word could not be read."""
        steps = self._find_word_steps()
        if np.mean(self._is_visible[steps]) < self._config.min_visible_share:
            return "hands_not_visible"
        _, lengths, labels = find_runs(self.get_states()[steps])
        if not len(lengths := lengths[labels != GAP]):
            return "not_a_sign"
        letter_s = STEP_S * estimate_letter_steps(lengths)
        is_fast = len(lengths) > 1 and letter_s <= self._config.too_fast_hold_s
        return "too_fast" if is_fast else "low_confidence"

    def _find_word_steps(self) -> slice:
        steps = np.flatnonzero(self.get_states()[:, :-3].sum(axis=1) > 0.5)
        steps = steps if len(steps) else np.flatnonzero(self._is_visible)
        return slice(int(steps[0]), int(steps[-1]) + 1)
