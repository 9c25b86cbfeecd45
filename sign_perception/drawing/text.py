"""Text rendering in Matplotlib's DejaVu Sans, which covers Latin, Greek and Cyrillic."""

from functools import cache, lru_cache

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from sign_perception.core.arrays import Image

FONT_HEIGHT_FRACTION = 0.7
TEXT_WIDTH_FRACTION = 0.96

Colour = tuple[int, int, int]


def draw_centred_text(band: Image, text: str, colour: Colour) -> None:
    """Draw one line of `text` into `band`, in the largest font that fits."""
    mask = _render_mask(text, *band.shape[1::-1])
    left, top, width, height = cv2.boundingRect(mask)
    if width:
        region = np.s_[top : top + height, left : left + width]
        opacity = mask[region] / np.float32(255)
        ink = np.tile(np.array([colour] * width, np.uint8), (height, 1, 1))
        band[region] = cv2.blendLinear(ink, band[region], opacity, 1 - opacity)


@lru_cache(maxsize=64)
def wrap_text(text: str, width_px: int, line_height_px: int) -> tuple[str, ...]:
    """Split `text` at its newlines, and at spaces wherever a line would exceed `width_px`."""
    font = _load_font(FONT_HEIGHT_FRACTION * line_height_px)
    lines: list[str] = []
    for paragraph in text.splitlines():
        for index, word in enumerate(paragraph.split()):
            if index and font.getlength(f"{lines[-1]} {word}") <= TEXT_WIDTH_FRACTION * width_px:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return tuple(lines)


@lru_cache(maxsize=32)
def _render_mask(text: str, width_px: int, height_px: int) -> Image:
    """Return the coverage of `text`, (height_px, width_px) uint8."""
    font_size_px = FONT_HEIGHT_FRACTION * height_px
    length_px = max(_load_font(font_size_px).getlength(text), 1)
    font = _load_font(font_size_px * min(TEXT_WIDTH_FRACTION * width_px / length_px, 1))
    mask = PIL.Image.new("L", (width_px, height_px))
    ImageDraw.Draw(mask).text((width_px / 2, height_px / 2), text, 255, font, "mm")
    return np.asarray(mask)


def _load_font(size_px: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_get_font_path(), max(int(size_px), 1))


@cache
def _get_font_path() -> str:
    import matplotlib  # Slow to import, and most runs draw no text.

    return f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"
