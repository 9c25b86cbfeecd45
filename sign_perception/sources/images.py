"""The decoder from sensor_msgs images to RGB arrays, for live topics and for bags."""

import re
from typing import Any

import cv2
import numpy as np
from rosbags.image import ImageError
from rosbags.image.image import Format, convert_color, to_cvtype

from sign_perception.core.arrays import Image, IntArray, check_image_size
from sign_perception.core.errors import SignPerceptionError
from sign_perception.sources.photo import decode_image_bytes

RAW_IMAGE_TYPE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE_TYPE = "sensor_msgs/msg/CompressedImage"

GENERIC_ENCODINGS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}
"""cv_bridge's `passthrough` gives these names to OpenCV's arrays, whose channel order is BGR."""
SENSOR_BIT_DEPTHS = (8, 10, 12, 14, 16)
DEPTH_FORMAT = re.compile(r"compressedDepth|^(16U|32F)C1")
UNSUPPORTED_FORMAT = re.compile(r"[hx]\.?26[45]|hevc|av1|vp[89]|theora|zstd", re.IGNORECASE)
BT601_TO_RGB = np.array(
    [[1.164, 0, 1.596, -222.9], [1.164, -0.392, -0.813, 135.6], [1.164, 2.017, 0, -276.8]]
)
"""The affine map from limited-range (Y, U, V), which OpenCV offers only for subsampled chroma."""


class ImageDecoder:
    """Decodes the Image or CompressedImage messages of one stream, from rclpy or from rosbags.

    Cameras put 10-bit or 12-bit values in 16-bit encodings. The bit depth is taken from the
    largest value so far, so that the brightness does not change from frame to frame.
    """

    def __init__(self) -> None:
        self._max_value = 0

    def decode_message(self, message: Any) -> Image:
        """Return the RGB image. Raises `SignPerceptionError` if `message` has none."""
        is_compressed = hasattr(message, "format")
        try:
            pixels, encoding = (
                _decompress_pixels(message) if is_compressed else _unpack_pixels(message)
            )
            if pixels.dtype.itemsize == 2:
                pixels, encoding = self._scale_to_8_bits(pixels), encoding.replace("16", "8")
            return convert_color(pixels, encoding, "rgb8")
        except (ImageError, cv2.error, SignPerceptionError) as error:
            name = message.format if is_compressed else message.encoding
            raise SignPerceptionError(f'cannot read a "{name}" image: {error}') from error

    def _scale_to_8_bits(self, pixels: IntArray) -> IntArray:
        colour_channels = np.atleast_3d(pixels)[..., :3]
        self._max_value = max(self._max_value, int(colour_channels.max()))
        bit_depth = next(depth for depth in SENSOR_BIT_DEPTHS if self._max_value < 1 << depth)
        return (pixels >> (bit_depth - 8)).astype(np.uint8)


def decode_image_message(message: Any) -> Image:
    """Return the RGB image of a single message. A stream should keep one `ImageDecoder`."""
    return ImageDecoder().decode_message(message)


def get_header_stamp_s(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def _decompress_pixels(message: Any) -> tuple[IntArray, str]:
    """Return the pixels of a CompressedImage and their encoding.

    `format` starts with the camera's encoding. Colour data is BGR whatever that is, but a Bayer
    mosaic and 16-bit data are compressed as they are, in one channel.
    """
    if DEPTH_FORMAT.search(message.format):
        raise SignPerceptionError("it is a depth image: use the colour topic")
    if UNSUPPORTED_FORMAT.search(message.format):
        raise SignPerceptionError("unsupported compression: use a raw, JPEG or PNG topic")
    pixels = decode_image_bytes(bytes(message.data), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise SignPerceptionError(f"its values are {pixels.dtype}: use the colour topic")
    bayer_pattern = re.match(r"bayer_[rgb]{4}", message.format)
    layout = "bgr" if pixels.ndim == 3 else bayer_pattern[0] if bayer_pattern else "mono"
    return pixels, f"{layout}{8 * pixels.itemsize}"


def _unpack_pixels(message: Any) -> tuple[IntArray, str]:
    """Return the pixels of an Image without the row padding, and their encoding."""
    check_image_size(message.width, message.height)
    if message.encoding == "nv24":
        return _convert_nv24(message), "rgb8"
    encoding = GENERIC_ENCODINGS.get(message.encoding, message.encoding)
    bit_depth, layout, _, channel_count = to_cvtype(encoding)
    if layout == Format.GENERIC:
        raise SignPerceptionError("it names no colours, like a depth image: use the colour topic")
    row_count = message.height * 3 // 2 if layout.name.startswith("YUV_NV") else message.height
    rows = _slice_rows(message, row_count, message.width * channel_count * bit_depth // 8)
    dtype = f"{'>' if message.is_bigendian else '<'}u{bit_depth // 8}"
    pixels = np.ascontiguousarray(rows).view(dtype)
    return pixels.reshape(row_count, -1, channel_count) if channel_count > 1 else pixels, encoding


def _convert_nv24(message: Any) -> Image:
    """Convert a luma plane that is followed by interleaved chroma at full resolution."""
    rows = _slice_rows(message, 3 * message.height, message.step)
    chroma = rows[message.height :].reshape(message.height, message.step, 2)
    yuv = np.dstack([rows[: message.height], chroma])[:, : message.width]
    return cv2.transform(yuv, BT601_TO_RGB)


def _slice_rows(message: Any, row_count: int, row_size: int) -> IntArray:
    """Return the first `row_size` bytes of each of the `row_count` rows of `message.data`."""
    data = np.frombuffer(message.data, np.uint8)
    size = f"{message.width}x{message.height}"
    if not message.width * message.height:
        raise SignPerceptionError(f"its size is {size}")
    if not 0 < row_size <= message.step:
        raise SignPerceptionError(f"a step of {message.step} is too small for {size}")
    if row_count * message.step > len(data):
        raise SignPerceptionError(f"its data is truncated: {len(data)} bytes for {size}")
    return data[: row_count * message.step].reshape(row_count, message.step)[:, :row_size]
