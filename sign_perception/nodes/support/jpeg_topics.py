"""The JPEG topics from the tracker to the screen. Neither end does work while no page is open."""

import math
import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from sign_perception.core.arrays import Image
from sign_perception.drawing.preview import shrink_image
from sign_perception.nodes.support.messages import make_jpeg_message

FRAME_PERIOD_S = 1 / 12
"""The shortest mean period between images, which bounds the CPU time that a page costs."""
JPEG_QUALITY = 75


class JpegPublisher:
    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(CompressedImage, topic, 1)
        self._due_time_s = -math.inf

    def publish_image(self, draw_image: Callable[[], Image], header: Header) -> None:
        """Draw, encode and publish an image, if there is a subscriber and a frame is due."""
        now_s = time.monotonic()
        if now_s >= self._due_time_s and self._publisher.get_subscription_count():
            self._due_time_s = max(self._due_time_s + FRAME_PERIOD_S, now_s)
            self._publisher.publish(
                make_jpeg_message(shrink_image(draw_image()), header, quality=JPEG_QUALITY)
            )


class JpegSubscription:
    """A best-effort subscription that exists only on demand, and never blocks its publisher."""

    def __init__(self, node: Node, topic: str, handle_jpeg: Callable[[bytes], None]) -> None:
        self._node, self._topic, self._handle_jpeg = node, topic, handle_jpeg
        self._subscription: Subscription | None = None

    def set_active(self, is_active: bool) -> None:
        """Subscribe or unsubscribe. On unsubscribing, empty bytes replace the last image."""
        if is_active and self._subscription is None:
            self._subscription = self._node.create_subscription(
                CompressedImage,
                self._topic,
                lambda image: self._handle_jpeg(image.data.tobytes()),
                QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT),
            )
        elif not is_active and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self._handle_jpeg(b"")
