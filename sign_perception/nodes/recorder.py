"""The `recorder` node: the messages between `start` and `stop` become one take of a dataset."""

import sys
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Lock

from std_srvs.srv import Trigger

from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode, describe_error, run_node
from sign_perception.nodes.support.camera_feed import resolve_image_topic
from sign_perception.nodes.support.diagnostics import DiagnosticReport, DiagnosticsPublisher
from sign_perception.nodes.support.log_forwarding import escape_text
from sign_perception.nodes.support.take_feed import TakeFeed
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.recording.recorder import MAX_RECORDING_S, Recorder
from sign_perception.recording.recovery import recover_takes


class RecorderNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._values = self.declare_settings(settings.RECORDER)
        self._take_columns = {setting.name: self._values[setting.name] for setting in settings.TAKE}
        self.watch_settings(settings.TAKE, self._take_columns.update)
        self._lock = Lock()
        self._write_error = ""
        self._dropped_count_at_start = 0

    def start_up(self) -> None:
        values = self._values
        self._recorder = Recorder(expand_path(values["dataset"]).absolute())
        self._recover_takes()
        self._feed = TakeFeed(self)
        self._feed.add_keypoints()
        if values["keypoints_only"]:
            image_topic = resolve_image_topic(self, values["image_topic"], compressed=False)
            self._feed.add_camera_info(image_topic)
        else:
            self._feed.add_camera(values["image_topic"], compressed=values["compressed"])
        for name, action in (
            ("start", self._start_take),
            ("stop", self._stop_take),
            ("discard", self._recorder.discard_take),
        ):
            self.create_service(Trigger, f"~/{name}", partial(self._handle_request, action))
        self._diagnostics = DiagnosticsPublisher(self, self._build_report)
        content = "keypoints" if values["keypoints_only"] else "video and keypoints"
        self.get_logger().info(escape_text(f"recording {content} into {self._recorder.dataset}"))

    def run_loop(self, stop: Event) -> None:
        notice = f"stopped at the limit of {MAX_RECORDING_S:g} s"
        while not stop.is_set():
            self._feed.wait_for_messages(POLL_PERIOD_S)
            with self._lock, self.log_errors():
                self._write_messages()
                if self._recorder.take and self._recorder.elapsed_s > MAX_RECORDING_S:
                    self._run_action(lambda: f"{notice}: {self._stop_take()}")

    def shut_down(self) -> None:
        self._write_messages()
        if self._recorder.take:  # The sign may be incomplete, so the take is marked as recovered.
            self._recorder.take.abandon_take()
            self._recover_takes()

    def _recover_takes(self) -> None:
        for result in recover_takes(self._recorder.dataset):
            self.get_logger().warning(escape_text(str(result)))

    def _handle_request(
        self, action: Callable[[], str], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        def write_and_act() -> str:
            self._write_messages()
            return action()

        with self._lock:
            response.success, response.message = self._run_action(write_and_act)
        return response

    def _run_action(self, action: Callable[[], str]) -> tuple[bool, str]:
        """Return whether `action` succeeded, and its result or its error. Both are logged."""
        try:
            self.get_logger().info(result := escape_text(action()))
        except Exception as error:  # Every request gets a response.
            self.get_logger().error(description := describe_error(error))
            return False, description
        return True, result

    def _write_messages(self) -> None:
        for message in self._feed.drain_messages():
            try:
                self._recorder.write_message(message)
            except SignPerceptionError as error:
                self._write_error = describe_error(error)
                self.get_logger().error(self._write_error)
            if message.topic == self._feed.frames_topic:
                queued_s = (time.time_ns() - message.receive_time_ns) * 1e-9
                self._diagnostics.record_frame(self.get_time_s() - queued_s)

    def _start_take(self) -> str:
        result = self._recorder.start_take(**self._take_columns)
        self._write_error, self._dropped_count_at_start = "", self._feed.dropped_count
        return result

    def _stop_take(self) -> str:
        if self._write_error and not self._recorder.take:
            raise SignPerceptionError(self._write_error)
        result, problem = self._recorder.stop_take()
        lost_count = self._feed.dropped_count - self._dropped_count_at_start
        problems = [problem, f"{lost_count} frames were lost" if lost_count else ""]
        if warning := "; ".join(filter(None, problems)):
            self.get_logger().warning(warning)
        return f"{result}. WARNING: {warning}" if warning else result

    def _build_report(self) -> DiagnosticReport:
        no_frames = "" if self._diagnostics.rate_hz else f"no frames on {self._feed.frames_topic}"
        camera = self._feed.camera
        values = {
            "recording": self._recorder.take is not None,
            "takes_saved": self._recorder.saved_count,
            "frames_dropped": self._feed.dropped_count,
            "reliability": "best effort" if camera and not camera.reliable else "reliable",
        }
        return DiagnosticReport(self._write_error or no_frames, values, bool(self._write_error))


def main() -> int:
    configure_image_transport()
    return run_node(RecorderNode)


if __name__ == "__main__":
    sys.exit(main())
