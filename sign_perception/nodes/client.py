"""The client with which a Python node asks the signer questions."""

import json
import math
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from threading import RLock
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.dialogue.deadline import Countdown
from sign_perception.dialogue.messages import Answer, SignerStatus, decode_message
from sign_perception.dialogue.presence import DEFAULT_CONFIG
from sign_perception.dialogue.question import (
    DEFAULT_TIMEOUT_S,
    InvalidQuestionError,
    parse_question,
)
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.log_forwarding import escape_text

POLL_PERIOD_S = 0.1
QUEUE_DEPTH = 2000
RESPONSE_MARGIN_S = DEFAULT_CONFIG.max_grace_s + 2.0
"""The client gives up on a recognizer that has not answered this long after the timeout."""


@dataclass
class _Request:
    future: Future
    countdown: Countdown
    timeout_result: Any
    unsent_text: str = ""
    check_status: Callable[[SignerStatus], Any] | None = None
    """For a wait on the status: it returns the result, or a false value to continue waiting."""


class DialogueClient:
    """Asks questions through the topics of the recognizer node in the namespace of `node`.

    Each future completes while `node` is spun, also if no recognizer is running. With `speak`,
    prompts are also published on `speech`.
    """

    def __init__(self, node: Node, *, speak: bool = False) -> None:
        self._node = node
        self._status: SignerStatus | None = None
        self._status_topic = node.resolve_topic_name(topics.STATUS)
        self._requests: dict[str, _Request] = {}
        self._lock = RLock()
        self._ask_publisher = node.create_publisher(String, topics.ASK, QUEUE_DEPTH)
        self._prompt_publisher = node.create_publisher(String, topics.PROMPT, 10)
        self._speech_publisher = node.create_publisher(String, topics.SPEECH, 10) if speak else None
        # A separate group lets a callback of the node await a future without a deadlock.
        group, clock = MutuallyExclusiveCallbackGroup(), Clock(clock_type=ClockType.STEADY_TIME)
        node.create_subscription(
            String, topics.ANSWER, self._handle_answer, QUEUE_DEPTH, callback_group=group
        )
        node.create_subscription(
            String, topics.STATUS, self._handle_status, LATCHED_QOS, callback_group=group
        )
        node.create_timer(POLL_PERIOD_S, self._update_requests, callback_group=group, clock=clock)

    @property
    def status(self) -> SignerStatus:
        """The latest status, or that of no camera if no recognizer is running."""
        is_running = self._node.count_publishers(self._status_topic) > 0
        return self._status if self._status and is_running else SignerStatus()

    def ask(
        self,
        prompt: str,
        choices: Iterable[str] = (),
        mode: str = "auto",
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> Future:
        """Return a future for the `Answer`. Cancelling the future withdraws the question."""
        question_id = uuid.uuid4().hex
        choices = choices if isinstance(choices, str) else list(choices)
        fields = {"prompt": prompt, "choices": choices, "mode": mode, "timeout_s": timeout_s}
        text, future = json.dumps({"id": question_id, **fields}), Future()
        try:
            countdown = Countdown(parse_question(text).timeout_s, self._get_time_s())
        except InvalidQuestionError as error:
            future.set_result(Answer(question_id, "invalid", reason=str(error)))
            return future
        self._speak_text(prompt)
        timeout_answer = Answer(question_id, "timeout", reason="no_recognizer")
        return self._add_request(question_id, _Request(future, countdown, timeout_answer, text))

    def wait_for_signer(self, timeout_s: float | None = None) -> Future:
        """Return a future for the `SignerStatus` once a person is present, or None on timeout."""
        return self._wait_for_status(lambda status: status.present and status, timeout_s, None)

    def wait_for_departure(self, visitor: SignerStatus, timeout_s: float | None = None) -> Future:
        """Return a future for True once `visitor` is no longer present, or False on timeout."""

        def check_departure(status: SignerStatus) -> bool:
            return not (status.present and status.signer_id == visitor.signer_id)

        return self._wait_for_status(check_departure, timeout_s, False)

    def show_text(self, text: str) -> None:
        """Show a statement until the next prompt. An empty `text` removes it."""
        self._prompt_publisher.publish(String(data=escape_text(text)))
        self._speak_text(text)

    def withdraw_questions(self) -> None:
        """Cancel all pending futures, and withdraw their questions."""
        with self._lock:
            for request in list(self._requests.values()):
                request.future.cancel()
            self._update_requests()

    def _speak_text(self, text: str) -> None:
        if text and self._speech_publisher:
            self._speech_publisher.publish(String(data=escape_text(text)))

    def _get_time_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def _wait_for_status(
        self, check_status: Callable[[SignerStatus], Any], timeout_s: float | None, default: Any
    ) -> Future:
        countdown = Countdown(math.inf if timeout_s is None else timeout_s, self._get_time_s())
        request = _Request(Future(), countdown, default, check_status=check_status)
        return self._add_request(uuid.uuid4().hex, request)

    def _add_request(self, request_id: str, request: _Request) -> Future:
        with self._lock:
            self._requests[request_id] = request
            self._update_requests()  # Earlier questions that are still unsent go first.
        return request.future

    def _update_requests(self) -> None:
        with self._lock:
            now_s = self._get_time_s()
            for request_id, request in list(self._requests.items()):
                request.countdown.advance_clock(now_s)
                if request_id in self._requests:  # A done callback may have completed it.
                    self._update_request(request_id, request)

    def _update_request(self, request_id: str, request: _Request) -> None:
        if request.future.cancelled():
            del self._requests[request_id]
            if not (request.check_status or request.unsent_text):
                cancellation = json.dumps({"id": request_id, "cancel": True})
                self._ask_publisher.publish(String(data=cancellation))
        elif request.check_status and (result := request.check_status(self.status)):
            self._complete_request(request_id, result)
        elif request.unsent_text and self._is_connected:
            self._ask_publisher.publish(String(data=request.unsent_text))
            request.unsent_text = ""
            request.countdown.restart_countdown(RESPONSE_MARGIN_S)
        elif request.countdown.remaining_s <= 0:
            self._complete_request(request_id, request.timeout_result)

    @property
    def _is_connected(self) -> bool:
        """A status proves that the recognizer has discovered this node, so no answer is lost."""
        return self._status is not None and self._ask_publisher.get_subscription_count() > 0

    def _complete_request(self, request_id: str, result: Any) -> None:
        if (request := self._requests.pop(request_id, None)) and not request.future.cancelled():
            request.future.set_result(result)

    def _handle_answer(self, message: String) -> None:
        if answer := decode_message(Answer, message.data):
            with self._lock:
                self._complete_request(str(answer.id), answer)

    def _handle_status(self, message: String) -> None:
        if status := decode_message(SignerStatus, message.data):
            self._status = status
            self._update_requests()
