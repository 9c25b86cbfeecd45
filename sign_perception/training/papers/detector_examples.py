"""Training examples for the detector: the augmentation of section 3.2 and CenterNet's targets."""

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.papers.box_tracker import DETECTOR_CLASSES, STRIDE_PX
from sign_perception.training.papers.image_augmentation import adjust_colours

INPUT_SIDE_PX = 448
"""A hand of a signer who fills half of a 16:9 frame's height is then about 20 pixels wide."""
SCALE_RANGE = (0.55, 1.4)
CROP_JITTER = 0.3
"""The largest offset of a crop from the centre of a random box, as a fraction of its side."""
MAX_PATCH_COUNT = 5
PATCH_SIDE_FRACTION = 0.07
HEAT_SIGMA = 0.15
"""The standard deviation of the Gaussian at a box's centre, as a fraction of the box's size."""


def augment_example(
    rgb: Image, boxes: FloatArray, side_px: int, rng: np.random.Generator
) -> tuple[Image, FloatArray]:
    """Randomly flip, scale, crop, recolour and occlude `rgb`, and transform `boxes` (N, 5).

    The crop of `side_px` is taken near a box, at about the scale of `INPUT_SIDE_PX`.
    """
    scale = INPUT_SIDE_PX / max(rgb.shape) * np.exp(rng.uniform(*np.log(SCALE_RANGE)))
    factors = np.array([scale * rng.choice([1, -1]), scale]) * rng.lognormal(0, 0.06, 2)
    centres = [*boxes[:, 1:].reshape(-1, 2, 2).mean(axis=1), rng.uniform(0, rgb.shape[1::-1])]
    position = side_px * (0.5 + rng.uniform(-CROP_JITTER, CROP_JITTER, 2))
    shift = position - factors * centres[rng.integers(len(centres))]
    image = cv2.warpAffine(rgb, np.c_[np.diag(factors), shift], (side_px, side_px))
    corners = np.sort(boxes[:, 1:].reshape(-1, 2, 2) * factors + shift, axis=1)
    saturation = 0 if rng.random() < 0.1 else rng.uniform(0.7, 1.3)
    brightness, contrast = rng.uniform(-30, 30), rng.uniform(0.7, 1.3)
    image = adjust_colours(image, brightness, contrast, saturation, rng.uniform(-0.04, 0.04))
    image = cv2.multiply(image, (*rng.uniform(0.85, 1.15, 3), 0))
    patch_px = round(PATCH_SIDE_FRACTION * side_px)
    for x, y in rng.integers(side_px, size=(rng.integers(MAX_PATCH_COUNT + 1), 2)):
        image[y : y + patch_px, x : x + patch_px] = 0
    return image, np.c_[boxes[:, :1], corners.reshape(-1, 4)]


def build_target_maps(boxes: FloatArray, side_px: int) -> FloatArray:
    """Return CenterNet's targets (H, W, 7) for `boxes` (N, 5).

    The channels are two class heat maps, the log size and the offset in cells, and the weight of
    each cell in the size and offset loss.
    """
    cell_count = side_px // STRIDE_PX
    maps = np.zeros((cell_count, cell_count, len(DETECTOR_CLASSES) + 5), np.float32)
    grid = np.stack(np.meshgrid(range(cell_count), range(cell_count)), axis=-1)
    for class_index, corners in zip(
        boxes[:, 0].astype(int), boxes[:, 1:].reshape(-1, 2, 2) / STRIDE_PX, strict=True
    ):
        centre, size = corners.mean(axis=0), np.maximum(corners[1] - corners[0], 0.5)
        if centre.min() < 0 or centre.max() >= cell_count:
            continue
        sigma = np.maximum(HEAT_SIGMA * size, 0.5)
        heat = np.exp(-(((grid - centre.astype(int)) / sigma) ** 2).sum(axis=-1) / 2)
        maps[..., class_index] = np.maximum(maps[..., class_index], heat)
        mask = heat > np.maximum(maps[..., -1], 0.3)
        maps[mask, 2:4] = np.log(size)
        maps[mask, 4:6] = (centre - grid)[mask]
        maps[mask, 6] = heat[mask]
    return maps
