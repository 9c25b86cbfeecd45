"""Crops of the face and the hands, which are inputs of the triangle paper's networks."""

from dataclasses import replace

import cv2
import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.core.observation import Box, Observation, compute_body_unit_px
from sign_perception.core.rotation import rotate_image
from sign_perception.core.topology import INDEXES, SIDES, WRISTS

CROP_PX = 100
MIN_VISIBILITY = 0.8
ARM_BOX_SCORE = 0.5
ARM_BOX_SIDE = 0.6
"""In body units."""


def get_part_boxes(observation: Observation) -> list[Box | None]:
    """Return the face, left hand and right hand boxes. The body locates an untracked hand."""
    return [
        observation.face_box,
        *(observation.get_hand_box(side) or _predict_hand_box(observation, side) for side in SIDES),
    ]


def extract_crops(observation: Observation, rgb: Image) -> Image:
    """Return the upright part crops (100, 300, 3) of the camera's `rgb`, black where missing."""
    upright = rotate_image(rgb, observation.rotation_deg)
    return np.hstack([_crop_box(upright, box) for box in get_part_boxes(observation)])


def attach_crops(observation: Observation | None, rgb: Image) -> Observation | None:
    return replace(observation, crops=extract_crops(observation, rgb)) if observation else None


def _crop_box(rgb: Image, box: Box | None) -> Image:
    left, top, right, bottom = (max(round(edge), 0) for edge in box[:4]) if box else (0, 0, 0, 0)
    part = rgb[top:bottom, left:right]
    if not part.size:
        return np.zeros((CROP_PX, CROP_PX, 3), np.uint8)
    interpolation = cv2.INTER_AREA if min(part.shape[:2]) > 2 * CROP_PX else cv2.INTER_LINEAR
    return cv2.resize(part, (CROP_PX, CROP_PX), interpolation=interpolation)


def _predict_hand_box(observation: Observation, side: int) -> Box | None:
    if observation.body is None or observation.body[WRISTS[side], 2] < MIN_VISIBILITY:
        return None
    size = np.full(2, ARM_BOX_SIDE * compute_body_unit_px(observation.body))
    return Box.from_centre(observation.body[INDEXES[side], :2], size, ARM_BOX_SCORE)
