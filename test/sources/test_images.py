from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.sources.images import ImageDecoder, decode_image_message
from support.images import encode_all_formats
from support.media import make_compressed_message, make_image, make_raw_message

RGB = make_image()
ENCODED = encode_all_formats(RGB)
INTERIOR_COLUMNS = [0, 3, 8, 11]  # Demosaicing blurs the edge between the two colours.
GREY = np.arange(96, dtype=np.uint8).reshape(8, 12) * 2


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize("encoding", ENCODED)
def test_each_encoding_gives_the_same_image(encoding, padding):
    decoded = decode_image_message(make_raw_message(encoding, ENCODED[encoding], padding=padding))
    columns = INTERIOR_COLUMNS if "bayer" in encoding else slice(None)
    assert abs(decoded.astype(int) - RGB)[:, columns].max() <= 3


def test_nv24_gives_the_same_image():
    luma, chroma = np.split(ENCODED["nv12"], [8])
    chroma = chroma.reshape(4, 6, 2).repeat(2, axis=0).repeat(2, axis=1)
    message = make_raw_message("nv24", np.vstack([luma, chroma.reshape(16, 12)]))
    assert abs(decode_image_message(message).astype(int) - RGB).max() <= 3


@pytest.mark.parametrize("bit_depth", [8, 10, 12, 14, 16])
def test_16_bit_encodings_are_scaled_by_the_bit_depth_of_their_values(bit_depth):
    values = GREY.astype(np.uint16) << (bit_depth - 8)
    for message in (
        make_raw_message("mono16", values),
        make_raw_message("mono16", values.astype(">u2")),
        make_raw_message("rgb16", np.dstack([values] * 3)),
        make_compressed_message("mono16; png compressed ", values),
        make_raw_message("8UC1", GREY),
    ):
        assert (decode_image_message(message) == GREY[..., None]).all()


def test_a_dark_frame_keeps_the_bit_depth_of_its_stream():
    decoder, values = ImageDecoder(), GREY.astype(np.uint16) * 16
    decoder.decode_message(make_raw_message("mono16", values))
    decoded = decoder.decode_message(make_raw_message("mono16", values // 8))
    assert (decoded[..., 0] == GREY // 8).all()


@pytest.mark.parametrize(
    ("image_format", "pixels"),
    [
        ("rgb8; png compressed bgr8", ENCODED["bgr8"]),
        ("", ENCODED["bgra8"]),
        ("bayer_rggb8; png compressed bgr8", ENCODED["bgr8"]),
        ("bayer_rggb8; png compressed ", ENCODED["bayer_rggb8"]),
        ("bayer_rggb16; png compressed ", ENCODED["bayer_rggb8"].astype(np.uint16) * 16),
    ],
)
def test_compressed_data_is_bgr_unless_it_is_a_mosaic(image_format, pixels):
    decoded = decode_image_message(make_compressed_message(image_format, pixels))
    assert (decoded == RGB)[:, INTERIOR_COLUMNS].all()


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (make_raw_message("16UC1", GREY.astype(np.uint16)), "depth"),
        (make_compressed_message("16UC1; compressedDepth png", GREY), "depth"),
        (make_raw_message("rgb8", RGB, height=9), "truncated: 288 bytes for 12x9"),
        (make_raw_message("rgb8", RGB, height=0), "size is 12x0"),
        (make_raw_message("rgb8", GREY), "step of 12"),
        (make_raw_message("rgb8", RGB, height=9000), "limit of 8192"),
        (make_compressed_message("png", np.zeros((1, 9000), np.uint8)), "limit of 8192"),
        (SimpleNamespace(format="jpeg", data=cv2.imencode(".jpg", RGB)[1][:-9]), "truncated"),
        (make_raw_message("hsv", RGB), "hsv"),
        (SimpleNamespace(format="jpeg", data=b"\xff\xd8\xff"), "damaged"),
        (SimpleNamespace(format="jpeg", data=b""), "damaged"),
        (SimpleNamespace(format="h264", data=b"\0\0\0\1"), "h264.*unsupported"),
        (SimpleNamespace(format="zstd", data=b"\0"), "zstd.*unsupported"),
    ],
)
def test_an_invalid_image_is_refused_with_its_cause(message, cause):
    with pytest.raises(SignPerceptionError, match=cause):
        decode_image_message(message)
