"""The `recognizer` node: it reads signs from the tracker's keypoints, and answers questions."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from rclpy.parameter import Parameter

from sign_perception.core import settings, topics
from sign_perception.core.event import Event
from sign_perception.dialogue.presence import DEFAULT_CONFIG
from sign_perception.model_store.directories import read_model_language
from sign_perception.nodes.recognizer_io.event_publisher import EventPublisher
from sign_perception.nodes.recognizer_io.keypoint_feed import KeypointFeed
from sign_perception.nodes.recognizer_io.question_server import QuestionServer
from sign_perception.nodes.recognizer_io.teaching_server import TeachingServer
from sign_perception.nodes.support.base import run_node
from sign_perception.nodes.support.diagnostics import DiagnosticReport
from sign_perception.nodes.support.log_forwarding import escape_text
from sign_perception.nodes.support.managed import ManagedNode
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer

PAUSE_TIMEOUT_S = 0.5
"""After this long without keypoints, a sign that looked finished is classified."""


class RecognizerNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("recognizer", (*settings.RECOGNIZER, settings.TEACHING))
        self._lock = Lock()
        self._feed: KeypointFeed | None = None
        self._server = QuestionServer(self, self._open_transaction)
        self._questions = self._server.manager
        self._server.publish_changes()

    def load_resources(self, values: dict[str, Any]) -> None:
        if values["language"] == settings.LANGUAGE.default:
            values["language"] = read_model_language(values["model"]) or values["language"]
        self._values, self._recognizer = values, self._load_recognizer(values)
        self._update_language_parameter()
        self._outputs = EventPublisher(self)

    def start_processing(self) -> None:
        self._teaching = TeachingServer(self, self._edit_recognizer)
        self._feed = KeypointFeed(self)
        with self._edit_recognizer() as recognizer:
            self._questions.recognizer = recognizer

    def process_input(self) -> None:
        assert self._feed
        self._feed.wait_for_frame()
        with self._open_transaction():
            if self._feed.idle_s >= PAUSE_TIMEOUT_S:
                self._publish_events(self._recognizer.pause_stream())
            if self._feed.idle_s >= DEFAULT_CONFIG.camera_timeout_s:
                self._questions.presence.reset_stream()
            self._questions.presence.is_too_dark = self._feed.tracker_state.too_dark
            self._publish_events(self._recognizer.expire_teaching())

    def build_report(self) -> DiagnosticReport:
        assert self._feed
        is_paused = not self._feed.tracker_state.enabled
        values = {
            **self._outputs.counts,
            "tracker_enabled": not is_paused,
            "teaching_enabled": self._values["teaching"],
        }
        if self._feed.problem and not is_paused:
            return DiagnosticReport(self._feed.problem, values, is_error=True)
        is_waiting = not self.diagnostics.rate_hz and not is_paused
        return DiagnosticReport("no keypoints from a tracker" if is_waiting else "", values)

    def stop_processing(self) -> None:
        with self._edit_recognizer() as recognizer:
            self._feed = self._questions.recognizer = None
            self._questions.presence.reset_stream()
            recognizer.start_teaching("")
            recognizer.flush_stream()

    def release_resources(self) -> None:
        del self._recognizer

    def shut_down(self) -> None:
        super().shut_down()
        self._server.wait_for_delivery()

    def apply_settings(self, **changes: Any) -> None:
        values = self._values | changes
        if "model" in changes and "language" not in changes:
            values["language"] = read_model_language(values["model"]) or values["language"]
        if "model" in changes or values["language"] != self._values["language"]:
            recognizer = self._load_recognizer(values)
            with self._edit_recognizer():
                self._recognizer = recognizer
                self._questions.recognizer = recognizer if self._feed else None
            # rclpy does not allow setting a parameter from within this callback.
            self.executor.create_task(self._update_language_parameter)
        elif changes := {name: changes[name] for name in changes if name != "language"}:
            with self._edit_recognizer() as recognizer:
                recognizer.update_settings(**changes)
        self._values = values

    def _load_recognizer(self, values: dict[str, Any]) -> Recognizer:
        # Any node can set a parameter and read the refusal, so that must not quote a file.
        recognizer = load_recognizer(**values, may_quote_files=False)
        text_topic = self.resolve_topic_name(topics.TEXT)
        self.get_logger().info(escape_text(f"publishing {recognizer.models} on {text_topic}"))
        return recognizer

    def _update_language_parameter(self) -> None:
        """Set `language` to the language that the model brought."""
        self.set_parameters([Parameter("language", value=self._values["language"])])

    @contextmanager
    def _open_transaction(self) -> Iterator[None]:
        """Lock the recognizer, and publish what changed in the block.

        The queued frames are processed first, so that they never answer a later question.
        """
        with self._lock:
            try:
                self._process_frames()
                yield
            finally:
                self._server.publish_changes()

    @contextmanager
    def _edit_recognizer(self) -> Iterator[Recognizer]:
        """Open a transaction in which the recognizer has its own settings, not a question's."""
        with self._open_transaction():
            with self._questions.suspend_question():
                yield self._recognizer
            if self._feed:
                self._teaching.publish_taught(self._recognizer)

    def _process_frames(self) -> None:
        if not self._feed:
            return
        self._feed.enable_crops(self._recognizer.models.needs_crops)
        for observation, time_s in self._feed.take_frames():
            with self.log_errors():
                self._outputs.frame_id = self._feed.frame_id
                self._questions.presence.add_observation(observation, time_s)
                self._publish_events(self._recognizer.add_observation(observation, time_s))
                self._outputs.publish_triangle(observation)
                self.diagnostics.record_frame(time_s)
                self._server.publish_changes()

    def _publish_events(self, events: list[Event]) -> None:
        self._outputs.publish_events(events)
        self._questions.add_events(events)
        if any(event.kind == "taught" for event in events):
            self._teaching.publish_taught(self._recognizer)


def main() -> int:
    return run_node(RecognizerNode)


if __name__ == "__main__":
    sys.exit(main())
