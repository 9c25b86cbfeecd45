"""The triangle paper's augmentation of crops (Table 1). All frames of a sign get the same one."""

import cv2
import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.papers.channels import CROP_CHANNELS, ChannelSequence

TABLE_1 = {
    "rotation": (-20, 20),
    "shear": (5, 12),
    "zoom": (0.8, 1.2),
    "shift_x": (0, 0.15),
    "shift_y": (0, 0.05),
    "brightness": (-20, 20),
    "contrast": (0.7, 2),
    "saturation": (0.75, 1.25),
    "hue": (-0.1, 0.1),
}
IDENTITY = {name: float(name in ("zoom", "contrast", "saturation")) for name in TABLE_1}
FACE_ONLY_PARAMETERS = ("zoom", "shift_x", "shift_y")
"""These could crop the fingers out of a hand's image."""


def sample_augmentation(rng: np.random.Generator) -> dict[str, float]:
    """Draw each parameter from its range with probability 0.5, or else leave it neutral."""
    return {
        name: rng.uniform(*limits) if rng.random() < 0.5 else IDENTITY[name]
        for name, limits in TABLE_1.items()
    }


def render_images(
    sequence: ChannelSequence, channel: str, augmentation: dict[str, float] | None = None
) -> Image:
    """Return the images (T, height, width, 3) of `channel`. "figure" is never augmented."""
    images = np.array(
        [frame.render_channel(channel, sequence.dominant) for frame in sequence.frames]
    )
    if not augmentation or channel not in CROP_CHANNELS:
        return images
    if channel == "face":
        return _augment_crops(images, augmentation)
    augmentation = augmentation | {name: IDENTITY[name] for name in FACE_ONLY_PARAMETERS}
    hands = [_augment_crops(crops, augmentation) for crops in np.split(images, 2, axis=2)]
    return np.concatenate(hands, axis=2)


def adjust_colours(
    rgb: Image, brightness: float, contrast: float, saturation: float, hue: float
) -> Image:
    """Return a recoloured copy of `rgb`. `hue` is a fraction of the colour circle."""
    hsv = cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2HSV)
    hsv[..., 0] = (hsv[..., 0] + 360 * hue) % 360
    hsv[..., 1] = np.minimum(hsv[..., 1] * saturation, 1)
    adjusted = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
    mean = np.float32(cv2.mean(adjusted)[:3])  # type: ignore[arg-type]
    return np.asarray(np.clip((adjusted - mean) * contrast + mean + brightness, 0, 255), np.uint8)


def _augment_crops(crops: Image, parameters: dict[str, float]) -> Image:
    side_px = crops.shape[1]
    rotation = cv2.getRotationMatrix2D((0, 0), parameters["rotation"], parameters["zoom"])[:, :2]
    linear = rotation @ np.array([[1, np.tan(np.radians(parameters["shear"]))], [0, 1]])
    offset = parameters["shift_x"], parameters["shift_y"]
    shift = (0.5 - linear.sum(axis=1) / 2 + offset) * side_px
    colours = [parameters[name] for name in ("brightness", "contrast", "saturation", "hue")]
    augmented = crops.copy()
    for crop in augmented:
        if crop.any():  # The crop of an undetected hand stays black.
            warped = cv2.warpAffine(
                crop, np.c_[linear, shift], (side_px, side_px), borderMode=cv2.BORDER_REPLICATE
            )
            crop[:] = adjust_colours(warped, *colours)
    return augmented
