"""Conversion between ROS messages and arrays or observations."""

from array import array
from typing import Any

import cv2
from sensor_msgs.msg import CompressedImage, PointCloud2, PointField
from sensor_msgs.msg import Image as RawImage
from std_msgs.msg import Float32MultiArray, Header, MultiArrayDimension

from sign_perception.core.arrays import FloatArray, Image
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

POINT_FIELDS = [
    PointField(name=name, offset=index * TABLE_DTYPE.itemsize, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate(TABLE_COLUMNS)
]


def make_image_message(rgb: Image, header: Header) -> RawImage:
    height, width = rgb.shape[:2]
    return RawImage(
        header=header,
        height=height,
        width=width,
        encoding="rgb8",
        step=3 * width,
        data=_make_byte_array(rgb),
    )


def make_jpeg_message(rgb: Image, header: Header, *, quality: int = 95) -> CompressedImage:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return CompressedImage(
        header=header, format="rgb8; jpeg compressed bgr8", data=_make_byte_array(jpeg)
    )


def make_keypoints_message(observation: Observation | None, header: Header) -> PointCloud2:
    return PointCloud2(
        header=header,
        height=1,
        width=TABLE_ROWS,
        fields=POINT_FIELDS,
        point_step=POINT_BYTES,
        row_step=POINT_BYTES * TABLE_ROWS,
        data=_make_byte_array(encode_table(observation)),
    )


def parse_keypoints_message(cloud: PointCloud2, stamp_s: float) -> Observation | None:
    return decode_table(parse_table_bytes(cloud.data), stamp_s)


def make_triangle_message(features: FloatArray) -> Float32MultiArray:
    message = Float32MultiArray(data=features.tolist())
    size = len(features)
    message.layout.dim = [MultiArrayDimension(label="triangle", size=size, stride=size)]
    return message


def _make_byte_array(values: Any) -> "array[int]":
    """Return `values` as the only type that rclpy accepts without checking each byte."""
    return array("B", values.tobytes())
