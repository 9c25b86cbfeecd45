"""The behaviour of the demo's simulated visitor, who answers each question and then leaves."""

import time
from collections.abc import Callable

from sign_perception.dialogue.messages import SignerStatus
from sign_perception.sources.sim.live import ENTER, LEAVE
from sign_perception.web.visitor_state import ShownQuestion

READING_S = 4.0
"""The time before an answer, in which the user can read the question or tap a choice."""
STAY_S = 7.0
ABSENCE_S = 4.0
ANSWERS_BY_MODE = {"auto": "hello", "words": "yes", "letters": "julia", "digits": "214"}


class SimulatedVisitor:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._situation: object = None
        self._idle_since_s = clock()
        self._visit_index = 0

    def choose_text(self, status: SignerStatus | None, question: ShownQuestion | None) -> str:
        """Return the text to publish on `topics.SIM_TEXT` now, which is usually empty."""
        if (status, question) != self._situation or not status or status.signing:
            self._situation, self._idle_since_s = (status, question), self._clock()
            return ""
        if not status.present:
            text, delay_s = ENTER, ABSENCE_S
        elif question:
            text, delay_s = self._choose_answer(question), READING_S
        else:
            text, delay_s = LEAVE, STAY_S
        if self._clock() - self._idle_since_s < delay_s:
            return ""
        self._idle_since_s = self._clock()
        self._visit_index += text == LEAVE
        return text

    def _choose_answer(self, question: ShownQuestion) -> str:
        if not question.choices:
            return ANSWERS_BY_MODE[question.mode]
        is_confirmation = len(question.choices) <= 2
        return question.choices[0 if is_confirmation else self._visit_index % len(question.choices)]
