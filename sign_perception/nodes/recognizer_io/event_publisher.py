"""The recognizer node's outputs: events, text, letters and triangle features."""

from collections import Counter
from dataclasses import replace

from std_msgs.msg import Float32MultiArray, String

from sign_perception.core import topics
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation
from sign_perception.features.triangle import TriangleStream
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.messages import make_triangle_message

QUEUE_DEPTH = 50
COUNTER_NAMES = {
    "sign": "signs",
    "letter": "letters",
    "spelled": "spelled",
    "rejected": "rejected",
    "taught": "taught",
}


class EventPublisher:
    def __init__(self, node: BaseNode) -> None:
        self.frame_id = ""
        """The camera's frame id, which is the `source` of each event."""
        self.counts = Counter(dict.fromkeys(COUNTER_NAMES.values(), 0))
        self._triangle_stream = TriangleStream()
        self._text_publisher = node.create_publisher(String, topics.TEXT, QUEUE_DEPTH)
        self._letter_publisher = node.create_publisher(String, topics.LETTERS, QUEUE_DEPTH)
        self._event_publisher = node.create_publisher(String, topics.EVENTS, QUEUE_DEPTH)
        self._triangle_publisher = node.create_publisher(Float32MultiArray, topics.TRIANGLE, 10)

    def publish_events(self, events: list[Event]) -> None:
        for event in events:
            if event.word:
                self._text_publisher.publish(String(data=event.word))
            elif event.kind == "letter":
                self._letter_publisher.publish(String(data=event.text))
            json_text = replace(event, source=self.frame_id).to_json()
            self._event_publisher.publish(String(data=json_text))
            self.counts[COUNTER_NAMES[event.kind]] += 1
            self._triangle_stream.reset_movement()

    def publish_triangle(self, observation: Observation | None) -> None:
        """Publish the triangle features of `observation` if the topic has a subscriber."""
        has_subscriber = self._triangle_publisher.get_subscription_count()
        features = self._triangle_stream.compute_features(observation if has_subscriber else None)
        if features is not None:
            self._triangle_publisher.publish(make_triangle_message(features))
