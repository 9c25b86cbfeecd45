"""The `camera` node, which publishes a video, bag, webcam or the simulated signer as a camera."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from threading import Event

from rclpy.duration import Duration
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String

from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.opencv_io import silence_opencv_logs
from sign_perception.dialogue.messages import SignerStatus, decode_message
from sign_perception.nodes.support.base import DISCOVERY_DELAY_S, POLL_PERIOD_S, BaseNode, run_node
from sign_perception.nodes.support.camera_feed import resolve_image_topic
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.log_forwarding import escape_text
from sign_perception.nodes.support.messages import make_image_message, make_jpeg_message
from sign_perception.sources.frames import Frame, Source
from sign_perception.sources.selection import open_source
from sign_perception.sources.sim.live import SIM_LIVE, LiveSigner

FRAME_ID = "camera"
FRAME_PERIOD_S = 1 / 30
MAX_STEP_S = 2.0
"""A longer gap in a recording is shortened to this duration."""
MAX_FREEZE_S = 2.5
"""The last frame is repeated for up to this long, which ends a sign or a word in progress."""
IDLE_FREEZE_S = 0.6
"""The repetition stops early once the recognizer has been idle during it for this long."""
RECOGNIZER_TIMEOUT_S = 20.0
"""How long playback waits for a recognizer node that exists but reports no frames."""


class CameraNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = self.declare_settings(settings.CAMERA)
        self._source = self._open_source()
        is_compressed = self._settings["compressed"]
        self._topic = resolve_image_topic(
            self, self._settings["image_topic"], compressed=is_compressed
        )
        message_type = CompressedImage if is_compressed else Image
        self._publisher = self.create_publisher(message_type, self._topic, 5)
        self._make_message = make_jpeg_message if is_compressed else make_image_message
        self._status: SignerStatus | None = None
        self.create_subscription(String, topics.STATUS, self._store_status, LATCHED_QOS)
        self._name = escape_text(self._source.name)
        self.get_logger().info(f"playing {self._name} on {self._topic} once it has a subscriber")

    def run_loop(self, stop: Event) -> None:
        while not self._publisher.get_subscription_count():
            if stop.wait(POLL_PERIOD_S):
                return
        start_stamp, start_s = self.get_clock().now(), time.monotonic()
        frames = self._source.frames if self._source.live else self._schedule_frames(stop, start_s)
        for rgb, offset_s in frames:
            if self._source.live:
                stamp = self.get_clock().now()
            else:
                stamp = start_stamp + Duration(seconds=offset_s)
                stop.wait(start_s + offset_s - time.monotonic())
            if stop.is_set():
                return
            header = Header(stamp=stamp.to_msg(), frame_id=FRAME_ID)
            self._publisher.publish(self._make_message(rgb, header))
        self.get_logger().info(f"{self._name} has ended")

    def _open_source(self) -> Source:
        name, language = self._settings["source"], self._settings["language"]
        if not name:
            raise SignPerceptionError(f"set source: {settings.SOURCE.description}")
        if name != SIM_LIVE:
            return open_source(name, self._settings["bag_topic"], language)
        signer = LiveSigner(language)
        self.create_subscription(
            String, topics.SIM_TEXT, lambda message: signer.queue_text(message.data), 50
        )
        return signer.open_source()

    def _store_status(self, message: String) -> None:
        self._status = decode_message(SignerStatus, message.data)

    def _schedule_frames(self, stop: Event, start_s: float) -> Iterator[Frame]:
        """Yield the frames to publish, each with its increasing offset from `start_s`."""
        first_frame = next(self._source.frames)
        yield from self._repeat_until_received(first_frame, stop, start_s)
        offset_s = time.monotonic() - start_s
        frames: Iterator[Frame] = chain([first_frame], self._source.frames)
        while True:
            last_frame = first_frame._replace(stamp_s=math.inf)
            with closing(self._source.frames):
                for frame in frames:
                    step_s = frame.stamp_s - last_frame.stamp_s
                    offset_s += min(step_s, MAX_STEP_S) if step_s > 0 else FRAME_PERIOD_S
                    last_frame = frame
                    yield Frame(frame.rgb, offset_s)
            for _ in self._iterate_freeze_steps():
                offset_s += FRAME_PERIOD_S
                yield Frame(last_frame.rgb, offset_s)
            if not self._settings["loop"]:
                return
            self._source = self._open_source()
            frames = self._source.frames

    def _repeat_until_received(self, frame: Frame, stop: Event, start_s: float) -> Iterator[Frame]:
        """Yield `frame` until the recognizer's status shows that it receives keypoints.

        A recording plays once, and only this round trip proves that every connection is matched.
        The tracker replaces its first, best-effort subscription, so that one is sent nothing.
        """
        while self._status is None or self._status.framing == "no_camera":
            elapsed_s = time.monotonic() - start_s
            has_recognizer = self._has_recognizer()
            if elapsed_s > (RECOGNIZER_TIMEOUT_S if has_recognizer else DISCOVERY_DELAY_S):
                return
            if has_recognizer and self._has_reliable_subscriber():
                yield Frame(frame.rgb, elapsed_s)
            if stop.wait(POLL_PERIOD_S):
                return

    def _has_recognizer(self) -> bool:
        """The node is in the graph while it loads its models, before it has a publisher."""
        is_loading = ("recognizer", self.get_namespace()) in self.get_node_names_and_namespaces()
        return is_loading or self.count_publishers(self.resolve_topic_name(topics.STATUS)) > 0

    def _has_reliable_subscriber(self) -> bool:
        return any(
            endpoint.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for endpoint in self.get_subscriptions_info_by_topic(self._topic)
        )

    def _iterate_freeze_steps(self) -> Iterator[None]:
        """Yield once for each repetition of the last frame. A photo is held for the full time."""
        can_end_early = self._source.count != 1 and not self._settings["loop"]
        idle_s = 0.0
        for _ in range(round(MAX_FREEZE_S / FRAME_PERIOD_S)):
            is_busy = (status := self._status) is None or status.signing or status.partial_text
            idle_s = 0.0 if is_busy else idle_s + FRAME_PERIOD_S
            if can_end_early and idle_s > IDLE_FREEZE_S:
                return
            yield


def main() -> int:
    silence_opencv_logs()
    return run_node(CameraNode)


if __name__ == "__main__":
    sys.exit(main())
