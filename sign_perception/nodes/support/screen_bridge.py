"""The topics between the recognizer, the tracker and the screen's pages."""

import json
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.publisher import Publisher
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import Trigger

from sign_perception.core import topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event
from sign_perception.dialogue.messages import Answer, SignerStatus, decode_message
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.jpeg_topics import JpegSubscription
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.log_forwarding import escape_text
from sign_perception.web.operator_state import NodeReport
from sign_perception.web.screen import Screen
from sign_perception.web.visitor_state import ShownQuestion

REFRESH_PERIOD_S = 0.25
LEVEL_NAMES = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warning"}


class ScreenBridge:
    """Feeds `screen` from the topics, and implements the pages' `Commands`."""

    def __init__(self, node: BaseNode) -> None:
        self.screen = Screen()
        self._node = node
        self._visitor, self._operator = self.screen.visitor, self.screen.operator
        self._publishers: dict[str, Publisher] = {
            topic: node.create_publisher(String, topic, 10)
            for topic in (topics.TOUCH, topics.ASK, topics.TEACH, topics.FORGET, topics.SIM_TEXT)
        }
        self._undo_client = node.create_client(Trigger, topics.UNDO)
        self._preview = JpegSubscription(node, topics.PREVIEW, self.screen.set_preview)
        self._annotated = JpegSubscription(
            node, topics.ANNOTATED_JPEG, self.screen.annotated.publish_content
        )
        self._subscribe_text(topics.STATUS, self._handle_status, LATCHED_QOS)
        self._subscribe_text(topics.QUESTION, self._handle_question, LATCHED_QOS)
        self._subscribe_text(topics.TAUGHT, self._handle_take_counts, LATCHED_QOS)
        self._subscribe_text(topics.PROMPT, self._visitor.set_statement)
        self._subscribe_text(topics.ANSWER, self._handle_answer)
        self._subscribe_text(topics.EVENTS, self._handle_event)
        node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._handle_diagnostics, 50)
        node.create_steady_timer(REFRESH_PERIOD_S, self._refresh_screen)

    def answer_question(self, question_id: str, text: str) -> None:
        self._publish_text(topics.TOUCH, json.dumps({"id": question_id, "text": text}))

    def ask_question(self, question: dict[str, Any]) -> None:
        self._publish_text(topics.ASK, json.dumps(question))

    def teach_sign(self, label: str) -> None:
        self._publish_text(topics.TEACH, label)

    def forget_sign(self, label: str) -> None:
        self._publish_text(topics.FORGET, label)

    def simulate_signing(self, text: str) -> None:
        self._publish_text(topics.SIM_TEXT, escape_text(text))

    def undo_teaching(self) -> None:
        if not self._undo_client.service_is_ready():
            raise SignPerceptionError(f"no node serves {topics.UNDO}: is the recognizer active?")
        self._undo_client.call_async(Trigger.Request()).add_done_callback(self._handle_undo_result)

    def _publish_text(self, topic: str, text: str) -> None:
        if not self._publishers[topic].get_subscription_count():
            raise SignPerceptionError(f"no node subscribes to {topic}: is the recognizer active?")
        self._publishers[topic].publish(String(data=text))

    def _subscribe_text(
        self, topic: str, handle_text: Callable[[str], None], qos: Any = 50
    ) -> None:
        def handle_message(message: String) -> None:
            with self.screen.edit_state():
                handle_text(message.data)

        self._node.create_subscription(String, topic, handle_message, qos)

    def _handle_status(self, text: str) -> None:
        if status := decode_message(SignerStatus, text):
            self._visitor.set_status(status)

    def _handle_question(self, text: str) -> None:
        self._visitor.set_question(decode_message(ShownQuestion, text))

    def _handle_take_counts(self, text: str) -> None:
        self._operator.take_counts = decode_message(dict[str, int], text) or {}

    def _handle_answer(self, text: str) -> None:
        if answer := decode_message(Answer, text):
            self._visitor.add_answer(answer)
            self._operator.add_answer(answer)

    def _handle_event(self, text: str) -> None:
        if event := decode_message(Event, text):
            self._visitor.add_event(event)
            self._operator.add_event(event)

    def _handle_undo_result(self, future: Future) -> None:
        response = future.result()
        with self.screen.edit_state():
            kind = "undone" if response.success else "undo_failed"
            self._operator.set_teaching_notice(kind, response.message)

    def _handle_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            namespace, _, name = status.name.rpartition("/")
            is_own_node = (namespace or "/") == self._node.get_namespace()
            if is_own_node and status.hardware_id == "sign_perception":
                values = {pair.key: pair.value for pair in status.values}
                report = NodeReport(LEVEL_NAMES.get(status.level, "error"), status.message, values)
                with self.screen.edit_state():
                    self._operator.add_report(name, report)

    def _refresh_screen(self) -> None:
        screen, node = self.screen, self._node
        self._preview.set_active(screen.preview.has_clients)
        self._annotated.set_active(screen.annotated.has_clients)
        with screen.edit_state():
            # The last status of a recognizer that has exited would otherwise stay on the page.
            if not node.count_publishers(node.resolve_topic_name(topics.STATUS)):
                self._visitor.set_status(None)
            simulator_count = self._publishers[topics.SIM_TEXT].get_subscription_count()
            self._operator.has_simulator = simulator_count > 0
