"""What the visitor's page shows, derived from the recognizer's messages."""

import math
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from sign_perception.core.event import Event
from sign_perception.dialogue.messages import Answer, SignerStatus
from sign_perception.model_store.alphabet import fold_accents

FEEDBACK_DURATION_S = 4.0
REORDERING_S = 0.3
"""An event and the answer that it gave are on two topics, and may arrive in either order."""
MAX_PROMPT_LENGTH = 2000
MAX_TEXT_LENGTH = 200
MAX_CHOICES_SHOWN = 24
TEACHING_REASONS = ("conflict", "timeout")
"""These rejections answer the operator's request to teach a sign."""


@dataclass(frozen=True)
class ShownQuestion:
    """A message on `topics.QUESTION`. Two messages are equal if only the time left differs."""

    id: str
    prompt: str = ""
    choices: tuple[str, ...] = ()
    mode: str = "auto"
    timeout_s: float = 0.0
    language: str = ""
    remaining_s: int = field(default=0, compare=False)

    @cached_property
    def key(self) -> str:
        """A random name for this asking, so that a late tap cannot answer a newer question."""
        return secrets.token_hex(8)

    @cached_property
    def _folded_choices(self) -> list[str]:
        return [fold_accents(choice) for choice in self.choices]

    def find_choices(self, query: str = "") -> dict[str, Any]:
        """Return the count and the first of the choices that contain every word of `query`."""
        indices = list(range(len(self.choices)))
        for word in fold_accents(query).split():
            indices = [index for index in indices if word in self._folded_choices[index]]
        choices = [
            {"index": index, "text": self.choices[index][:MAX_TEXT_LENGTH]}
            for index in indices[:MAX_CHOICES_SHOWN]
        ]
        return {"choices": choices, "count": len(indices)}


@dataclass(frozen=True)
class Feedback:
    kind: Literal["answered", "recognized", "unmatched", "rejected", "timeout"]
    text: str = ""
    reason: str = ""


class VisitorState:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.status: SignerStatus | None = None
        """None while no recognizer is running."""
        self.question: ShownQuestion | None = None
        self._remaining_s = 0
        self._recent_question_ids: list[str] = []
        self._statement = ""
        self._feedback: Feedback | None = None
        self._feedback_time_s = -math.inf

    @property
    def shows_picture(self) -> bool:
        """Whether the camera's image may be shown, which it never is on the idle screen."""
        if self.status is None or self.status.framing == "no_camera":
            return False
        return self.status.present or self.question is not None

    def set_status(self, status: SignerStatus | None) -> None:
        """Set the signer's status, and erase the texts of a visitor who has left."""
        previous, self.status = self.status, status
        if status is None:
            self.set_question(None)
        if previous and previous.present and (not status or status.signer_id != previous.signer_id):
            self._statement, self._feedback = "", None

    def set_question(self, question: ShownQuestion | None) -> None:
        self._remaining_s = question.remaining_s if question else 0
        if question == self.question:
            return
        if self.question and self._statement == self.question.prompt:
            self._statement = ""  # The recognizer copies each prompt to the statement's topic.
        self.question = question
        if question:
            self._recent_question_ids = [*self._recent_question_ids[-1:], question.id]
        if self._feedback and self._feedback.kind in ("unmatched", "rejected"):
            self._feedback = None

    def set_statement(self, text: str) -> None:
        """Set the text that is shown while no question is open."""
        self._statement = text

    def add_answer(self, answer: Answer) -> None:
        if answer.id not in self._recent_question_ids:
            return
        if answer.status == "answered":
            self._show_feedback(Feedback("answered", answer.text[:MAX_TEXT_LENGTH]))
        elif answer.status == "timeout":
            self._show_feedback(Feedback("timeout"))

    def add_event(self, event: Event) -> None:
        if not self.status or not self.status.present or event.signer_id != self.status.signer_id:
            return
        has_just_answered = self._clock() - self._feedback_time_s < REORDERING_S
        if has_just_answered and self._feedback and self._feedback.kind == "answered":
            return
        text = (event.matched or event.word)[:MAX_TEXT_LENGTH]
        if text and not self.question:
            self._show_feedback(Feedback("recognized", text))
        elif event.kind == "spelled" and self.question and self.question.choices:
            if not event.matched:
                self._show_feedback(Feedback("unmatched", text))
        elif event.kind == "rejected" and event.reason not in TEACHING_REASONS:
            # A person who is not being asked may move for any reason.
            is_incidental = event.reason == "not_a_sign" and not self.question
            if not is_incidental:
                self._show_feedback(Feedback("rejected", reason=event.reason))

    def build_view(self) -> dict[str, Any]:
        """Return the page's content as JSON-compatible values."""
        status, question = self.status, self.question
        is_current = self._clock() - self._feedback_time_s < FEEDBACK_DURATION_S
        feedback = self._feedback if is_current else None
        return {
            "status": status and asdict(status),
            "picture": self.shows_picture,
            "statement": "" if question else self._statement[:MAX_PROMPT_LENGTH],
            "feedback": feedback and asdict(feedback),
            "question": question
            and {
                "key": question.key,
                "prompt": question.prompt[:MAX_PROMPT_LENGTH],
                "mode": question.mode,
                "language": question.language,
                "timeout_s": question.timeout_s,
                "remaining_s": self._remaining_s,
                **question.find_choices(),
            },
        }

    def _show_feedback(self, feedback: Feedback) -> None:
        self._feedback, self._feedback_time_s = feedback, self._clock()
