"""The rules that give each question exactly one answer."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from sign_perception.core.config.dialogue import DialogueConfig
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event
from sign_perception.dialogue.choices import ChoiceSet
from sign_perception.dialogue.deadline import Deadline
from sign_perception.dialogue.messages import Answer, SignerStatus
from sign_perception.dialogue.open_question import OpenQuestion
from sign_perception.dialogue.presence import DEFAULT_CONFIG, PresenceMonitor
from sign_perception.dialogue.question import (
    InvalidQuestionError,
    Question,
    parse_question,
    parse_touch,
)
from sign_perception.recognition.recognizer import Recognizer, SavedSettings

INACTIVE_REASON = "the recognizer is not active"

log = logging.getLogger(__name__)


class QuestionManager:
    """Narrows a recognizer to the open question, and restores its settings afterwards.

    `clock` returns the time in seconds for timeouts. `take_answers` returns the results of all
    other methods. The class is not thread-safe.
    """

    def __init__(
        self, clock: Callable[[], float], *, config: DialogueConfig = DEFAULT_CONFIG
    ) -> None:
        self.recognizer: Recognizer | None = None
        """None while the node is inactive. Replace it only within `suspend_question`."""
        self.presence = PresenceMonitor(config=config)
        self.open_question: OpenQuestion | None = None
        self._clock, self._config = clock, config
        self._saved_settings: SavedSettings | None = None
        self._answers: list[Answer] = []

    @property
    def status(self) -> SignerStatus:
        signer_id, framing = self.presence.signer_id, self.presence.framing
        if self.presence.is_too_dark and framing != "no_camera":
            framing = "too_dark"
        if signer_id is None or self.recognizer is None:
            return SignerStatus(framing=framing)
        is_signing, partial_text = self.recognizer.is_signing, self.recognizer.partial_text
        return SignerStatus(True, signer_id, is_signing, partial_text, framing)

    def take_answers(self) -> list[Answer]:
        """Return the answers since the previous call."""
        answers, self._answers = self._answers, []
        return answers

    def handle_request(self, text: str) -> None:
        """Open or cancel the question in the JSON `text`. An invalid one changes nothing."""
        try:
            question = parse_question(text)
        except InvalidQuestionError as error:
            self._answers.append(Answer(error.question_id, "invalid", reason=str(error)))
            return
        if not question.cancel:
            self._open_question(question)
        elif self.open_question and self.open_question.question.id == question.id:
            self._close_question(self.open_question.make_answer("cancelled", reason="withdrawn"))

    def handle_touch(self, text: str) -> None:
        """Answer with the screen's JSON `text`, if it has the id of the open question."""
        touch = parse_touch(text)
        if self.open_question and self.open_question.question.id == touch.id:
            self._close_question(self.open_question.match_touch(touch.text))

    def add_events(self, events: Iterable[Event] = ()) -> None:
        """Process `events`, and check for a departure or a timeout.

        Call it for each frame, after `presence.add_observation`, and periodically without frames.
        """
        for event in events:
            if self.open_question:
                self._close_question(self.open_question.match_event(event))
        if self.open_question:
            self.open_question.deadline.advance_clock(self._clock())
            self._close_question(self.open_question.check_status(self.status))

    @contextmanager
    def suspend_question(self) -> Iterator[None]:
        """Restore the recognizer's own settings for a block that changes or replaces it.

        The question continues afterwards, or is cancelled if that is no longer possible.
        """
        self._restore_settings()
        try:
            yield
        finally:
            self._resume_question()

    def _open_question(self, question: Question) -> None:
        if self.recognizer is None:
            self._answers.append(Answer(question.id, "cancelled", reason=INACTIVE_REASON))
            return
        self._restore_settings()
        try:
            choice_set = self._narrow_recognizer(question)
        except SignPerceptionError as error:
            self._answers.append(Answer(question.id, "invalid", reason=str(error)))
            self._resume_question()
            return
        if self.recognizer.is_teaching:  # The answer must not be saved as the taught sign.
            log.warning("a question has cancelled the teach request")
            self.recognizer.start_teaching("")
        if self.open_question:
            reason = "replaced by a newer question"
            self._answers.append(self.open_question.make_answer("cancelled", reason=reason))
        deadline = Deadline(question.timeout_s, self._clock(), self._config)
        self.open_question = OpenQuestion(question, deadline, choice_set, self.presence.signer_id)

    def _resume_question(self) -> None:
        if open_question := self.open_question:
            try:
                open_question.choice_set = self._narrow_recognizer(open_question.question)
            except SignPerceptionError as error:
                self._close_question(open_question.make_answer("cancelled", reason=str(error)))

    def _close_question(self, answer: Answer | None) -> None:
        if answer:
            self._answers.append(answer)
            self.open_question = None
            self._restore_settings()

    def _narrow_recognizer(self, question: Question) -> ChoiceSet | None:
        """Apply the settings for `question`, or raise `SignPerceptionError` and change nothing."""
        if (recognizer := self.recognizer) is None:
            raise SignPerceptionError(INACTIVE_REASON)
        saved_settings, choice_set = recognizer.save_settings(), None
        if question.choices:
            reader, has_letters = recognizer.models.word_reader, recognizer.models.letter_scorer
            choice_set = ChoiceSet(question.choices, reader)
            recognizer.update_settings(
                mode="letters" if has_letters and not choice_set.labels else "auto",
                vocabulary=choice_set.labels or "",
                expected_words=choice_set.choices if has_letters else "",
            )
            is_short = len(choice_set.choices) <= self._config.max_signed_choices
            # The threshold was tuned without taught signs, and the user's own threshold wins.
            if reader and not reader.taught and is_short and choice_set.is_fully_signed:
                threshold = min(reader.threshold, self._config.choice_threshold)
                reader.threshold_override = reader.threshold_override or threshold
        else:
            expected_words = "" if question.mode == "digits" else None
            recognizer.update_settings(mode=question.mode, expected_words=expected_words)
        self._saved_settings = saved_settings
        return choice_set

    def _restore_settings(self) -> None:
        saved_settings, self._saved_settings = self._saved_settings, None
        if saved_settings is not None and self.recognizer:
            self.recognizer.restore_settings(saved_settings)
