"""Scaling of an image into a frame with another aspect ratio."""

import cv2

from sign_perception.core.arrays import Image


def letterbox_image(rgb: Image, size_px: tuple[int, int]) -> Image:
    """Return `rgb`, undistorted and centred in a black image of `size_px` (width, height)."""
    width, height = size_px
    if rgb.shape[:2] == (height, width):
        return rgb
    scale = min(width / rgb.shape[1], height / rgb.shape[0])
    scaled_size_px = [max(round(side * scale), 1) for side in rgb.shape[1::-1]]
    scaled = cv2.resize(rgb, scaled_size_px, interpolation=cv2.INTER_AREA)
    padding_x, padding_y = width - scaled_size_px[0], height - scaled_size_px[1]
    top, left = padding_y // 2, padding_x // 2
    return cv2.copyMakeBorder(
        scaled, top, padding_y - top, left, padding_x - left, cv2.BORDER_CONSTANT
    )
