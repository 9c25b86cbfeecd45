"""Agreement with the real cv_bridge in both directions. `make test-robot` installs it."""

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")
cv_bridge = pytest.importorskip("cv_bridge")

from std_msgs.msg import Header

from sign_perception.nodes.support.messages import make_image_message, make_jpeg_message
from sign_perception.sources.images import decode_image_message

BRIDGE = cv_bridge.CvBridge()
RGB = cv2.resize(np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8), (66, 48))


@pytest.mark.parametrize(
    ("encoding", "shape"),
    [
        ("rgb8", (3,)),
        ("bgr8", (3,)),
        ("rgba8", (4,)),
        ("bgra8", (4,)),
        ("mono8", ()),
        ("yuv422", (2,)),
        ("bayer_rggb8", ()),
        ("bayer_grbg8", ()),
    ],
)
def test_raw_images_decode_to_the_same_pixels_as_in_cv_bridge(encoding, shape):
    pixels = np.random.default_rng(1).integers(0, 256, (48, 66, *shape), np.uint8)
    message = BRIDGE.cv2_to_imgmsg(pixels, encoding)
    np.testing.assert_array_equal(
        decode_image_message(message), BRIDGE.imgmsg_to_cv2(message, "rgb8")
    )


def test_compressed_images_from_cv_bridge_are_decoded():
    message = BRIDGE.cv2_to_compressed_imgmsg(RGB[..., ::-1].copy(), "png")
    np.testing.assert_array_equal(decode_image_message(message), RGB)


def test_cv_bridge_decodes_the_published_images():
    bgr = BRIDGE.imgmsg_to_cv2(make_image_message(RGB, Header()), "bgr8")
    np.testing.assert_array_equal(bgr, RGB[..., ::-1])
    decoded = BRIDGE.compressed_imgmsg_to_cv2(make_jpeg_message(RGB, Header()), "rgb8")
    assert abs(decoded.astype(int) - RGB).mean() < 3
