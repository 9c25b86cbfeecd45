"""The tracker's crops, matched with the keypoints of the same frame by their stamps."""

from collections import deque
from dataclasses import replace

from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sign_perception.core import topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.observation import Observation
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.direct_subscription import DirectSubscription
from sign_perception.sources.images import decode_image_message

QUEUE_DEPTH = 60
TIMEOUT_S = 0.025
"""Less than a frame period, so that keypoints without crops do not accumulate."""


class CropsFeed:
    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._queue: deque[Image] = deque(maxlen=QUEUE_DEPTH)
        self._reader = DirectSubscription(node.context)
        self._subscription = node.create_subscription(
            Image, topics.CROPS, lambda _: None, QUEUE_DEPTH, callback_group=self._reader
        )

    def attach_crops(self, observation: Observation, header: Header) -> Observation:
        """Return `observation` with the crops that have the stamp of `header`."""
        for timeout_s in (0, TIMEOUT_S):
            self._queue.extend(self._reader.take_messages(self._subscription, timeout_s))
            if any(message.header.stamp == header.stamp for message in self._queue):
                while (message := self._queue.popleft()).header.stamp != header.stamp:
                    pass
                return replace(observation, crops=decode_image_message(message))
        raise SignPerceptionError(f"a frame's keypoints arrived without its {topics.CROPS}")

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
