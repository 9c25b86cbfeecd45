"""The topics on which the recognizer node takes questions and reports on the signer."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from rclpy.duration import Duration
from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.dialogue.messages import encode_message
from sign_perception.dialogue.question_manager import QuestionManager
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.latched import StatePublisher
from sign_perception.nodes.support.log_forwarding import escape_text

QUEUE_DEPTH = 2000
"""A burst of up to this many questions loses none."""
ACKNOWLEDGEMENT_TIMEOUT = Duration(seconds=1)


class QuestionServer:
    """Its topics exist in every lifecycle state, so that an inactive node also answers.

    `transaction` returns a context manager that gives exclusive access to `manager`, and calls
    `publish_changes` on exit.
    """

    def __init__(
        self, node: BaseNode, transaction: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self.manager = QuestionManager(node.get_time_s)
        self._transaction = transaction
        self._question_key: object = None
        self._prompt = ""
        self._answer_publisher = node.create_publisher(String, topics.ANSWER, QUEUE_DEPTH)
        self._prompt_publisher = node.create_publisher(String, topics.PROMPT, 10)
        self._question_publisher = StatePublisher(node, topics.QUESTION)
        node.create_subscription(String, topics.ASK, self._handle_request, QUEUE_DEPTH)
        node.create_subscription(String, topics.TOUCH, self._handle_touch, 10)
        # This comes last, since a client takes the first status to mean that the rest is matched.
        self._status_publisher = StatePublisher(node, topics.STATUS)
        self._question_publisher.publish_text("")

    def publish_changes(self) -> None:
        """Publish the status and the open question if they have changed, and then the answers."""
        self._status_publisher.publish_message(self.manager.status)
        open_question = self.manager.open_question
        language = recognizer.models.language if (recognizer := self.manager.recognizer) else ""
        key = open_question and (open_question.deadline, open_question.remaining_s, language)
        if key != self._question_key:
            self._question_key = key
            self._question_publisher.publish_text(
                open_question.encode_json(language) if open_question else ""
            )
            if (prompt := open_question.question.prompt if open_question else "") != self._prompt:
                self._prompt = prompt
                self._prompt_publisher.publish(String(data=escape_text(prompt)))
        for answer in self.manager.take_answers():
            self._answer_publisher.publish(String(data=encode_message(answer)))

    def wait_for_delivery(self) -> None:
        """Wait briefly until the subscribers have the last answer, before the process exits."""
        self._answer_publisher.wait_for_all_acked(ACKNOWLEDGEMENT_TIMEOUT)

    def _handle_request(self, message: String) -> None:
        with self._transaction():
            self.manager.handle_request(message.data)

    def _handle_touch(self, message: String) -> None:
        with self._transaction():
            self.manager.handle_touch(message.data)
