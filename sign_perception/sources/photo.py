"""Photos as streams of one frame, animated images, and the decoding of compressed images."""

from collections.abc import Generator
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL import ImageSequence

from sign_perception.core.arrays import MAX_SIDE_PX, Image, check_image_size
from sign_perception.core.errors import SignPerceptionError
from sign_perception.sources.frames import Frame, Source

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
HEIF_SUFFIXES = {".heic", ".heif", ".hif", ".avif"}
"""FFmpeg opens these as videos, and decodes only one tile of the image."""
PHOTO_FORMATS = "JPEG, PNG, BMP, WebP or TIFF"
ANIMATED_FORMATS = ("WEBP", "PNG")
DEFAULT_FRAME_DURATION_MS = 100
JPEG_END_MARKER = b"\xff\xd9"
DAMAGED_MESSAGE = f"the data is damaged, truncated, or not {PHOTO_FORMATS}"


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES | HEIF_SUFFIXES


def open_photo(path: Path) -> Source:
    """Open the image at `path`, rotated by its EXIF orientation. An animation is a video."""
    if path.suffix.lower() in HEIF_SUFFIXES:
        raise SignPerceptionError(f"{path}: unsupported format: convert it to {PHOTO_FORMATS}")
    try:
        header = _read_header(BytesIO(data := path.read_bytes()))
        if header.format in ANIMATED_FORMATS and (count := getattr(header, "n_frames", 1)) > 1:
            return Source(str(path), _read_animation_frames(path, header), count)
        rgb = cv2.cvtColor(decode_image_bytes(data), cv2.COLOR_BGR2RGB)
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error
    except SignPerceptionError as error:
        raise SignPerceptionError(f"{path}: not a photo that can be read: {error}") from error
    return Source(str(path), (frame for frame in [Frame(rgb, 0.0)]), count=1)


def decode_image_bytes(data: bytes, flags: int = cv2.IMREAD_COLOR) -> Image:
    """Return `cv2.imdecode` of `data` with `flags`, after checking the size in its header."""
    header = _read_header(stream := BytesIO(data))
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    # Older OpenCV pads a truncated JPEG. An end marker inside the header is a thumbnail's.
    if pixels is None or (header.format == "JPEG" and data.rfind(JPEG_END_MARKER) < stream.tell()):
        raise SignPerceptionError(DAMAGED_MESSAGE)
    return pixels


def _read_header(stream: BytesIO) -> PIL.Image.Image:
    try:
        header = PIL.Image.open(stream)
    except PIL.Image.DecompressionBombError as error:
        raise SignPerceptionError(f"it is over the limit of {MAX_SIDE_PX} pixels a side") from error
    except (OSError, ValueError) as error:
        raise SignPerceptionError(DAMAGED_MESSAGE) from error
    check_image_size(*header.size)
    return header


def _read_animation_frames(path: Path, animation: PIL.Image.Image) -> Generator[Frame, None, None]:
    stamp_s = 0.0
    try:
        for image in ImageSequence.Iterator(animation):
            yield Frame(np.array(image.convert("RGB")), stamp_s)
            stamp_s += (image.info.get("duration") or DEFAULT_FRAME_DURATION_MS) / 1000
    except (OSError, ValueError, SyntaxError) as error:  # Pillow's PNG parser raises SyntaxError.
        raise SignPerceptionError(f"{path}: {DAMAGED_MESSAGE}") from error
