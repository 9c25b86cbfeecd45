"""The messages of a take in their serialised form, as bags store them. This needs no ROS."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from sign_perception.core import topics
from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.keypoint_layout import (
    POINT_BYTES,
    TABLE_COLUMNS,
    TABLE_DTYPE,
    TABLE_ROWS,
    decode_table,
    encode_table,
    parse_table_bytes,
)
from sign_perception.core.observation import Observation
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE
from sign_perception.sources.bag_storage import get_standard_typestore
from sign_perception.sources.images import COMPRESSED_IMAGE_TYPE, decode_image_message

CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
FLOAT32_DATATYPE = 7
"""The value of `sensor_msgs/PointField.FLOAT32`."""
JPEG_QUALITY = 95
FRAME_ID = "camera"


class SerializedMessage(NamedTuple):
    topic: str
    type: str
    receive_time_ns: int
    payload: bytes
    """The message in CDR."""

    def deserialize_payload(self) -> Any:
        return get_standard_typestore().deserialize_cdr(self.payload, self.type)


def make_header(time_ns: int) -> Any:
    stamp = _make_message("builtin_interfaces/msg/Time", *divmod(time_ns, 10**9))
    return _make_message("std_msgs/msg/Header", stamp, FRAME_ID)


def serialize_jpeg(rgb: Image, header: Any, receive_time_ns: int) -> SerializedMessage:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    data = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].ravel()
    image = _make_message(COMPRESSED_IMAGE_TYPE, header, "rgb8; jpeg compressed bgr8", data)
    return _serialize_message("/image/compressed", image, receive_time_ns)


def serialize_keypoints(
    observation: Observation | None, header: Any, receive_time_ns: int
) -> SerializedMessage:
    offsets = range(0, POINT_BYTES, TABLE_DTYPE.itemsize)
    fields = [
        _make_message("sensor_msgs/msg/PointField", name, offset, FLOAT32_DATATYPE, 1)
        for name, offset in zip(TABLE_COLUMNS, offsets, strict=True)
    ]
    data = encode_table(observation).ravel().view(np.uint8)
    cloud = _make_message(
        POINT_CLOUD_TYPE, header, 1, TABLE_ROWS, fields, False, POINT_BYTES, len(data), data, False
    )
    return _serialize_message(f"/{topics.KEYPOINTS}", cloud, receive_time_ns)


def get_frame_size_px(frame: SerializedMessage) -> tuple[int, int] | None:
    """Return the width and height of an image or keypoints message, or None if unknown."""
    try:
        if frame.type != POINT_CLOUD_TYPE:
            height, width = decode_image_message(frame.deserialize_payload()).shape[:2]
            return width, height
        observation = decode_table(parse_table_bytes(frame.deserialize_payload().data), 0)
    except SignPerceptionError:
        return None
    return observation.size_px if observation else None


def make_uncalibrated_camera_info(frame: SerializedMessage) -> SerializedMessage | None:
    """Return a CameraInfo with the size of `frame` and the zeros that mean no calibration."""
    if (size_px := get_frame_size_px(frame)) is None:
        return None
    header = frame.deserialize_payload().header
    region = _make_message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    matrices = map(np.zeros, (0, 9, 9, 12))
    info = _make_message(CAMERA_INFO_TYPE, header, *size_px[::-1], "", *matrices, 0, 0, region)
    return _serialize_message(get_camera_info_topic(frame.topic), info, frame.receive_time_ns)


def get_camera_info_topic(image_topic: str) -> str:
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"


def _make_message(type_name: str, *fields: Any) -> Any:
    return get_standard_typestore().types[type_name](*fields)


def _serialize_message(topic: str, message: Any, receive_time_ns: int) -> SerializedMessage:
    payload = bytes(get_standard_typestore().serialize_cdr(message, message.__msgtype__))
    return SerializedMessage(topic, message.__msgtype__, receive_time_ns, payload)
