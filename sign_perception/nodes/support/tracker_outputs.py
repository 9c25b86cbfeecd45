"""The publishers of the tracker node. Optional outputs are built only for a subscriber."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from rclpy.publisher import Publisher
from sensor_msgs.msg import Image as ImageMessage
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header, String

from sign_perception.core import topics
from sign_perception.core.arrays import Image
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation
from sign_perception.core.rotation import rotate_image
from sign_perception.dialogue.messages import decode_message
from sign_perception.drawing.annotated import Annotator
from sign_perception.drawing.preview import draw_preview
from sign_perception.features.crops import extract_crops
from sign_perception.features.skeleton import render_skeleton
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.jpeg_topics import JpegPublisher
from sign_perception.nodes.support.messages import make_image_message, make_keypoints_message


class TrackerOutputs:
    def __init__(self, node: BaseNode) -> None:
        self._keypoints = node.create_publisher(PointCloud2, topics.KEYPOINTS, 30)
        self._crops = node.create_publisher(ImageMessage, topics.CROPS, 30)
        self._skeleton = node.create_publisher(ImageMessage, topics.SKELETON, 1)
        self._annotated = node.create_publisher(ImageMessage, topics.ANNOTATED, 5)
        self._annotated_jpeg = JpegPublisher(node, topics.ANNOTATED_JPEG)
        self._preview = JpegPublisher(node, topics.PREVIEW)
        self._publish_detections = _create_detections_publisher(node)
        self._annotator = annotator = Annotator()
        node.create_subscription(String, topics.EVENTS, self._handle_event, 10)
        node.create_subscription(
            String, topics.PROMPT, lambda text: annotator.set_prompt(text.data), 10
        )

    def _handle_event(self, message: String) -> None:
        if event := decode_message(Event, message.data):
            self._annotator.add_event(event)

    def publish_keypoints(
        self, rgb: Image, observation: Observation | None, header: Header
    ) -> None:
        """Publish the recognizer's inputs. The crops go first, since it joins them on arrival."""
        if observation:
            _publish_image(self._crops, lambda: extract_crops(observation, rgb), header)
        self._keypoints.publish(make_keypoints_message(observation, header))
        self._publish_detections(observation, header)

    def publish_drawings(
        self,
        rgb: Image,
        rotation_deg: int,
        observation: Observation | None,
        header: Header,
        time_s: float,
    ) -> None:
        """Publish the upright images for people, from the camera's frame `rgb`."""

        @cache
        def draw_annotated() -> Image:
            upright_observation = observation and replace(observation, rotation_deg=0)
            upright_rgb = rotate_image(rgb, rotation_deg)
            return self._annotator.draw_frame(upright_rgb, upright_observation, time_s)

        self._preview.publish_image(
            lambda: draw_preview(rotate_image(rgb, rotation_deg), observation), header
        )
        self._annotated_jpeg.publish_image(draw_annotated, header)
        _publish_image(self._annotated, draw_annotated, header)
        _publish_image(self._skeleton, lambda: render_skeleton(observation), header)


def _publish_image(publisher: Publisher, draw_image: Callable[[], Image], header: Header) -> None:
    if publisher.get_subscription_count():
        publisher.publish(make_image_message(draw_image(), header))


def _create_detections_publisher(node: BaseNode) -> Callable[[Observation | None, Header], Any]:
    try:
        from sign_perception.nodes.support.detections import MESSAGE_TYPE, make_detections_message
    except ImportError:
        node.get_logger().info(f"vision_msgs is not installed: no {topics.DETECTIONS}")
        return lambda *_: None
    publisher = node.create_publisher(MESSAGE_TYPE, topics.DETECTIONS, 10)

    def publish_detections(observation: Observation | None, header: Header) -> None:
        if publisher.get_subscription_count():
            publisher.publish(make_detections_message(observation, header))

    return publish_detections
