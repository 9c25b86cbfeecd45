"""Transient local topics, which deliver their last message to a subscriber that starts later."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from sign_perception.dialogue.messages import SignerStatus, TrackerState, encode_message

LATCHED_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class StatePublisher:
    """A transient local std_msgs/String publisher that publishes only when the text changes."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(String, topic, LATCHED_QOS)
        self._text: str | None = None
        self._message: SignerStatus | TrackerState | None = None

    def publish_message(self, message: SignerStatus | TrackerState) -> None:
        """Publish `message` as JSON. It is encoded only if it has changed."""
        if message != self._message:
            self._message = message
            self.publish_text(encode_message(message))

    def publish_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._publisher.publish(String(data=text))
