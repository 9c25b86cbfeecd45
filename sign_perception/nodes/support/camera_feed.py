"""A subscription to a camera topic that adapts to the topic's type and QoS."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.topics import OUTPUT_IMAGE_TOPICS
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.direct_subscription import DirectSubscription
from sign_perception.sources.images import COMPRESSED_IMAGE_TYPE, RAW_IMAGE_TYPE

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

LOSS_ADVICE = (
    "make the camera reliable or compressed, "
    "or run `sysctl -w net.core.rmem_max=16777216` and restart the tracker"
)
MESSAGE_TYPES = {RAW_IMAGE_TYPE: Image, COMPRESSED_IMAGE_TYPE: CompressedImage}
GRAPH_POLL_PERIOD_S = 0.2
STREAMING_POLL_PERIOD_S = 1.0
"""The period of the graph poll while images arrive."""
QUEUE_DEPTH = 100
"""With this depth a late frame is dropped here, where it is counted, and never by DDS. Fast DDS
2.14 can loop forever in a take from a full queue of large images."""


def resolve_image_topic(node: BaseNode, name: str, *, compressed: bool) -> str:
    """Return the remapped full name, with image_transport's suffix if `compressed`."""
    try:
        topic = str(node.resolve_topic_name(name))
    except (RuntimeError, ValueError) as error:
        raise SignPerceptionError(f'image_topic "{name}" is not a valid topic name') from error
    return topic.removesuffix("/compressed") + "/compressed" if compressed else topic


class CameraSubscription:
    """A subscription that matches the reliability and the message type of the topic's publishers.

    No fixed QoS suits every camera: a reliable subscriber receives nothing from a best-effort
    publisher, and a best-effort subscriber loses large images.
    """

    def __init__(
        self,
        node: BaseNode,
        name: str,
        handle_image: Callable[[str, Any], None],
        *,
        compressed: bool,
        raw: bool = False,
        depth: int = QUEUE_DEPTH,
        group: CallbackGroup | None = None,
    ) -> None:
        """`handle_image` receives the type name and the message, or its bytes if `raw`."""
        self.topic = resolve_image_topic(node, name, compressed=compressed)
        self.lost = 0
        """The number of messages that DDS reported as lost."""
        self.reliable = False
        self.publisher_found_s = -math.inf
        """The `time.monotonic()` at which the topic last went from no publisher to one."""
        self._node, self._handle_image, self._raw, self._depth = node, handle_image, raw, depth
        self._group = group
        self._type_name = COMPRESSED_IMAGE_TYPE if compressed else RAW_IMAGE_TYPE
        self._has_publisher = False
        self._inspected_s = -math.inf
        self._subscription: Any = None
        self._subscription_key: tuple[bool, str] | None = None
        self._inspect_publishers()
        self._update_subscription()

    def explain_missing_frames(self) -> str:
        """Return the likely reason why no frames arrive, with its remedy."""
        image_topics = [
            name
            for name, type_names in sorted(self._node.get_topic_names_and_types())
            if MESSAGE_TYPES.keys() & type_names
            and self._node.count_publishers(name)
            and not name.endswith(OUTPUT_IMAGE_TOPICS)
        ]
        if self.topic in image_topics:
            if self.reliable or self._type_name == COMPRESSED_IMAGE_TYPE:
                return "its publisher sends none: check the camera and its driver"
            return f"its best-effort publisher sends none, or they are lost; if so, {LOSS_ADVICE}"
        if image_topics:
            return f"set image_topic to one of {', '.join(image_topics)}"
        return "there is no image topic: start the camera, with the same ROS_DOMAIN_ID"

    def poll_graph(self) -> None:
        """Adapt to the current publishers. The owner calls it every `GRAPH_POLL_PERIOD_S`."""
        self._inspect_publishers()
        self._update_subscription()

    def _inspect_publishers(self) -> None:
        endpoints = self._node.get_publishers_info_by_topic(self.topic)
        publishers = [endpoint for endpoint in endpoints if endpoint.topic_type in MESSAGE_TYPES]
        if publishers:
            policies = {publisher.qos_profile.reliability for publisher in publishers}
            self.reliable = policies == {ReliabilityPolicy.RELIABLE}
            self._type_name = publishers[0].topic_type
            if not self._has_publisher:
                self.publisher_found_s = time.monotonic()
        self._has_publisher, self._inspected_s = bool(publishers), time.monotonic()

    def _update_subscription(self, *, is_enabled: bool = True) -> None:
        """Recreate the subscription if its QoS or type is out of date.

        Only the thread that takes the messages may call this, since DDS refuses a second type for
        a topic while the first is in use.
        """
        key = (self.reliable, self._type_name) if is_enabled else None
        if key != self._subscription_key:
            if self._subscription:
                self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self._subscription = key and self._create_subscription(*key)
            self._subscription_key = key

    def _create_subscription(self, is_reliable: bool, type_name: str) -> Any:
        policy = ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT
        return self._node.create_subscription(
            MESSAGE_TYPES[type_name],
            self.topic,
            partial(self._handle_image, type_name),
            QoSProfile(depth=self._depth, reliability=policy),
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._count_lost_messages, use_default_callbacks=False
            ),
            raw=self._raw,
            callback_group=self._group,
        )

    def _count_lost_messages(self, status: Any) -> None:
        self.lost += status.total_count_change


class CameraFeed(CameraSubscription):
    """A camera subscription that a worker thread polls, and that keeps only the newest image."""

    def __init__(self, node: BaseNode, name: str, *, compressed: bool) -> None:
        self.received_count = self.skipped_count = 0
        self._is_streaming = False
        self._reader = DirectSubscription(node.context)
        super().__init__(node, name, lambda *_: None, compressed=compressed, group=self._reader)

    def take_latest_image(self, timeout_s: float, *, is_enabled: bool = True) -> Any:
        """Wait up to `timeout_s`, and return the newest message or None.

        Unless `is_enabled`, the subscription is destroyed, so that the camera need not send.
        """
        # Until a publisher is found, the subscription's reliability is only a guess.
        is_streaming = self._is_streaming and self._has_publisher
        if not is_streaming or time.monotonic() - self._inspected_s >= STREAMING_POLL_PERIOD_S:
            self._inspect_publishers()
        self._update_subscription(is_enabled=is_enabled)
        messages = self._reader.take_messages(self._subscription, timeout_s)
        self._is_streaming = bool(messages)
        if not messages:
            return None
        self.received_count += len(messages)
        self.skipped_count += len(messages) - 1
        return messages[-1]
