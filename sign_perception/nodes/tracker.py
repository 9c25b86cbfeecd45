"""The `tracker` node: it converts camera images to keypoints, boxes and drawings."""

import sys
import time
from typing import Any

from std_srvs.srv import SetBool

from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.stamps import FrameClock
from sign_perception.dialogue.messages import TrackerState
from sign_perception.nodes.support.base import POLL_PERIOD_S, run_node
from sign_perception.nodes.support.camera_feed import LOSS_ADVICE, CameraFeed
from sign_perception.nodes.support.diagnostics import DiagnosticReport
from sign_perception.nodes.support.latched import StatePublisher
from sign_perception.nodes.support.managed import ManagedNode
from sign_perception.nodes.support.tracker_outputs import TrackerOutputs
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.sources.images import ImageDecoder, get_header_stamp_s
from sign_perception.tracking.hand_sizes import HandSizeMonitor

CAMERA_TIMEOUT_S = 5.0


class TrackerNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("tracker", settings.TRACKER)
        self._is_enabled = True
        self._state_publisher = StatePublisher(self, topics.TRACKER_STATE)
        self._publish_state(is_running=False)
        self.create_service(SetBool, "~/enable", self._handle_enable_request)

    def load_resources(self, values: dict[str, Any]) -> None:
        self._image_topic, self._is_compressed = values.pop("image_topic"), values.pop("compressed")
        self._tracker = TrackerBackend(**values).load_tracker()
        self._outputs = TrackerOutputs(self)

    def start_processing(self) -> None:
        self._feed = CameraFeed(self, self._image_topic, compressed=self._is_compressed)
        self._decoder = ImageDecoder()
        self._frame_clock = FrameClock(self._feed.topic)
        self._hand_sizes = HandSizeMonitor()
        self._receive_s = time.monotonic()
        self._frame_error, self._reported_lost_count, self._has_signer = "", 0, False
        self._publish_state(is_running=self._is_enabled)
        self.get_logger().info(f"tracking {self._feed.topic}")

    def process_input(self) -> None:
        image = self._feed.take_latest_image(POLL_PERIOD_S, is_enabled=self._is_enabled)
        if not self._is_enabled:
            self._receive_s = time.monotonic()
        elif image is not None:
            self._receive_s = time.monotonic()
            try:
                self._process_image(image)
                self._frame_error = ""
            except SignPerceptionError as error:
                self._frame_error = str(error)
                self.log_throttled_warning(self._frame_error)
        self._publish_state(is_running=self._is_enabled)

    def build_report(self) -> DiagnosticReport:
        feed, hand_sizes, self._hand_sizes = self._feed, self._hand_sizes, HandSizeMonitor()
        lost_count, self._reported_lost_count = feed.lost - self._reported_lost_count, feed.lost
        values = {
            "enabled": self._is_enabled,
            "reliability": "reliable" if feed.reliable else "best effort",
            "frames_received": feed.received_count,
            "frames_dropped": feed.skipped_count + feed.lost,
            "frames_lost_in_transport": feed.lost,
            "time_source": "receive time" if self._frame_clock.is_substituting else "stamps",
            "rotation_deg": self._tracker.rotation_deg,
            "signer_present": self.diagnostics.rate_hz > 0 and self._has_signer,
            "hand_size_px": round(hand_sizes.typical_px),
        }
        if not self._is_enabled:
            return DiagnosticReport("", values)
        if error := self._find_error():
            return DiagnosticReport(error, values, is_error=True)
        return DiagnosticReport(self._find_warning(lost_count) or hand_sizes.problem, values)

    def stop_processing(self) -> None:
        self._publish_state(is_running=False)

    def release_resources(self) -> None:
        del self._tracker, self._outputs

    def _process_image(self, image: Any) -> None:
        time_s = self._frame_clock.resolve_time_s(get_header_stamp_s(image.header), time.time())
        rgb, previous_rotation_deg = self._decoder.decode_message(image), self._tracker.rotation_deg
        observation = self._tracker.track(rgb, time_s)
        self._outputs.publish_keypoints(rgb, observation, image.header)
        self.diagnostics.record_frame(time_s)
        self._hand_sizes.add_observation(observation)
        self._has_signer, rotation_deg = observation is not None, self._tracker.rotation_deg
        if rotation_deg != previous_rotation_deg:
            self.get_logger().info(f"detected rotation {rotation_deg}, in degrees clockwise")
        self._outputs.publish_drawings(rgb, rotation_deg, observation, image.header, time_s)

    def _handle_enable_request(
        self, request: SetBool.Request, response: SetBool.Response
    ) -> SetBool.Response:
        self._is_enabled = request.data
        response.success, response.message = True, "enabled" if request.data else "disabled"
        return response

    def _publish_state(self, *, is_running: bool) -> None:
        state = TrackerState(enabled=is_running, too_dark=is_running and self._tracker.is_too_dark)
        self._state_publisher.publish_message(state)

    def _find_error(self) -> str:
        """Return why the stream gives no usable frames, or an empty string."""
        feed = self._feed
        if time.monotonic() - max(self._receive_s, feed.publisher_found_s) >= CAMERA_TIMEOUT_S:
            reason = feed.explain_missing_frames()
            error = f"no frames on {feed.topic} for {CAMERA_TIMEOUT_S:g} s or more: {reason}"
            self.log_throttled_warning(error)
            return error
        return ("" if self.diagnostics.rate_hz else self._frame_error) or self._frame_clock.problem

    def _find_warning(self, lost_count: int) -> str:
        """Return what degrades the stream. `lost_count` frames were lost since the last report."""
        if lost_count > self.diagnostics.rate_hz:
            warning = f"most frames are lost in transport: {LOSS_ADVICE}"
        elif not self.diagnostics.rate_hz:
            return f"no frames on {self._feed.topic}"
        elif not (warning := self._tracker.lighting_problem):
            return self._frame_error
        self.log_throttled_warning(warning)
        return warning


def main() -> int:
    configure_image_transport()
    return run_node(TrackerNode)


if __name__ == "__main__":
    sys.exit(main())
