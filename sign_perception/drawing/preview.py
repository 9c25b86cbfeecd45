"""The visitor's view of the camera: mirrored, with a light overlay on the hands."""

import cv2

from sign_perception.core.arrays import Image
from sign_perception.core.observation import Observation
from sign_perception.core.topology import FINGERS
from sign_perception.features.skeleton import draw_chains

MAX_PREVIEW_SIDE_PX = 640
HAND_COLOUR = (255, 255, 255)


def shrink_image(rgb: Image) -> Image:
    """Return `rgb` with no side over `MAX_PREVIEW_SIDE_PX`. A small image is not copied."""
    scale = MAX_PREVIEW_SIDE_PX / max(rgb.shape[:2])
    if scale >= 1:
        return rgb
    return cv2.resize(rgb, [max(round(side_px * scale), 1) for side_px in rgb.shape[1::-1]])


def draw_preview(rgb: Image, observation: Observation | None) -> Image:
    """Return the upright frame `rgb` as a mirror shows it, with the hands of `observation`."""
    image = cv2.flip(shrink_image(rgb), 1)
    width_px = image.shape[1]
    scale = width_px / rgb.shape[1]
    for hand in observation.hands if observation else ():
        if hand is not None:
            points = hand[:, :2] * (-scale, scale) + (width_px - 1, 0)
            draw_chains(image, [points[finger] for finger in FINGERS], HAND_COLOUR, 1)
    return image
