"""A queue of the serialised messages that belong in a take, in the order of their arrival."""

import time
from collections import deque
from threading import Condition
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, PointCloud2

from sign_perception.core import topics
from sign_perception.datasets.messages import (
    CAMERA_INFO_TYPE,
    SerializedMessage,
    get_camera_info_topic,
)
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.camera_feed import GRAPH_POLL_PERIOD_S, CameraSubscription
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE

MAX_QUEUE_LENGTH = 450
"""Five seconds of images, keypoints and camera info, which is how long the disk may stall."""
QOS_DEPTH = 30


class TakeFeed:
    def __init__(self, node: BaseNode) -> None:
        self.camera: CameraSubscription | None = None
        self._node = node
        self._keypoints_topic = str(node.resolve_topic_name(topics.KEYPOINTS))
        self._overflow_count = 0
        self._messages: deque[SerializedMessage] = deque(maxlen=MAX_QUEUE_LENGTH)
        self._arrival = Condition()

    @property
    def dropped_count(self) -> int:
        return self._overflow_count + (self.camera.lost if self.camera else 0)

    @property
    def frames_topic(self) -> str:
        return self.camera.topic if self.camera else self._keypoints_topic

    def add_camera(self, name: str, *, compressed: bool) -> None:
        def handle_image(type_name: str, payload: bytes) -> None:
            self._enqueue_message(camera.topic, type_name, payload)

        camera = CameraSubscription(
            self._node, name, handle_image, compressed=compressed, raw=True, depth=QOS_DEPTH
        )
        self.camera = camera
        self._node.create_steady_timer(GRAPH_POLL_PERIOD_S, camera.poll_graph)
        self.add_camera_info(camera.topic)

    def add_camera_info(self, image_topic: str) -> None:
        self._subscribe_topic(
            CameraInfo,
            CAMERA_INFO_TYPE,
            get_camera_info_topic(image_topic),
            qos_profile_sensor_data,
        )

    def add_keypoints(self) -> None:
        self._subscribe_topic(PointCloud2, POINT_CLOUD_TYPE, self._keypoints_topic, QOS_DEPTH)

    def wait_for_messages(self, timeout_s: float) -> None:
        with self._arrival:
            self._arrival.wait_for(lambda: self._messages, timeout_s)

    def drain_messages(self, timeout_s: float = 0) -> list[SerializedMessage]:
        self.wait_for_messages(timeout_s)
        with self._arrival:
            messages = list(self._messages)
            self._messages.clear()
        return messages

    def _subscribe_topic(self, message_type: Any, type_name: str, topic: str, qos: Any) -> None:
        self._node.create_subscription(
            message_type,
            topic,
            lambda payload: self._enqueue_message(topic, type_name, payload),
            qos,
            raw=True,
        )

    def _enqueue_message(self, topic: str, type_name: str, payload: bytes) -> None:
        with self._arrival:
            self._overflow_count += len(self._messages) == MAX_QUEUE_LENGTH
            # System time, as in `ros2 bag record`: it advances while simulated time is paused.
            self._messages.append(SerializedMessage(topic, type_name, time.time_ns(), payload))
            self._arrival.notify()
