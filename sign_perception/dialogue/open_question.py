"""The state of a question between its arrival and its answer."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

from sign_perception.core.event import Event, Ranking
from sign_perception.dialogue.choices import ChoiceSet
from sign_perception.dialogue.deadline import Deadline
from sign_perception.dialogue.messages import Answer, AnswerStatus, SignerStatus
from sign_perception.dialogue.question import Question


@dataclass
class OpenQuestion:
    question: Question
    deadline: Deadline
    choice_set: ChoiceSet | None
    signer_id: int | None = None
    """The person who is asked: the one present at the time of asking, or else the next."""
    last_reason: str = ""
    """Why that person's latest attempt was no answer."""
    last_alternatives: Ranking = field(default_factory=list)

    @property
    def remaining_s(self) -> int:
        return max(math.ceil(self.deadline.remaining_s), 0)

    def encode_json(self, language: str) -> str:
        fields = {key: value for key, value in vars(self.question).items() if key != "cancel"}
        fields |= {"language": language, "remaining_s": self.remaining_s}
        return json.dumps(fields, ensure_ascii=False)

    def match_event(self, event: Event) -> Answer | None:
        """Return the answer that `event` gives, or None."""
        is_teaching_result = event.kind == "taught" or event.reason in ("conflict", "timeout")
        if event.kind == "letter" or is_teaching_result:
            return None
        if self.signer_id not in (None, event.signer_id):
            return None
        text, alternatives = event.word, event.alternatives
        if self.choice_set:
            text = self.choice_set.match_event(event)
            alternatives = self.choice_set.rank_choices(event)
        if not text:
            self.last_reason = event.reason or "out_of_vocabulary"
            self.last_alternatives = alternatives
            return None
        return self.make_answer(
            "answered",
            text=text,
            by="sign" if event.kind == "sign" else "spelled",
            confidence=event.confidence,
            alternatives=alternatives,
            signer_id=event.signer_id,
        )

    def match_touch(self, text: str) -> Answer | None:
        """Return the answer for a tapped or typed `text`, or None if it is not allowed."""
        is_allowed = text in self.question.choices if self.question.choices else text.strip()
        if not is_allowed:
            return None
        return self.make_answer(
            "answered", text=text, by="touch", confidence=1.0, alternatives=[(text, 1.0)]
        )

    def check_status(self, status: SignerStatus) -> Answer | None:
        """Return the answer if the person has left or the deadline has passed, or else None."""
        if self.signer_id is None and status.present:
            self.signer_id = status.signer_id
        # Without a camera nothing is known about the person, so only the timeout applies.
        is_in_view = status.present and status.signer_id == self.signer_id
        if self.signer_id is not None and not is_in_view and status.framing != "no_camera":
            return self._make_failure(
                "left", "too_dark" if status.framing == "too_dark" else "nobody"
            )
        if self.deadline.check_expired(status):
            reason = "too_long" if status.signing else "no_sign"
            return self._make_failure(
                "timeout", reason if status.framing == "ok" else status.framing
            )
        return None

    def make_answer(self, status: AnswerStatus, **fields: Any) -> Answer:
        return Answer(self.question.id, status, **{"signer_id": self.signer_id or 0, **fields})

    def _make_failure(self, status: AnswerStatus, default_reason: str) -> Answer:
        reason, alternatives = self.last_reason or default_reason, self.last_alternatives
        return self.make_answer(status, reason=reason, alternatives=alternatives)
