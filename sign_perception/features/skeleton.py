"""The LSE paper's drawing: arms and hands on black, the left side red and the right side blue."""

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.observation import Observation
from sign_perception.core.topology import ARMS, FINGERS, SIDES, WRIST

SKELETON_SIZE_PX = (320, 240)
SIDE_COLOURS = ((255, 0, 0), (0, 0, 255))
MIN_VISIBILITY = 0.5


def render_skeleton(observation: Observation | None) -> Image:
    """Return the 320x240 drawing. A frame with another aspect ratio is letterboxed."""
    image = np.zeros((SKELETON_SIZE_PX[1], SKELETON_SIZE_PX[0], 3), np.uint8)
    if observation:
        for side in SIDES:
            limb = get_limb_chains(observation, side)
            chains = [to_skeleton_points(chain, observation) for chain in limb]
            draw_chains(image, chains, SIDE_COLOURS[side], 1)
    return image


def to_skeleton_points(points: FloatArray, observation: Observation) -> FloatArray:
    """Convert `points` (..., 2) from the pixels of `observation` to those of its drawing."""
    (width_px, height_px), (drawing_width, drawing_height) = observation.size_px, SKELETON_SIZE_PX
    scale = min(drawing_width / width_px, drawing_height / height_px)
    margin = (drawing_width - width_px * scale) / 2, (drawing_height - height_px * scale) / 2
    return np.asarray(points * scale + margin)


def get_limb_chains(observation: Observation, side: int) -> list[FloatArray]:
    """Return the arm and each finger of `side` as polylines of shape (N, 2)."""
    hand = observation.hands[side]
    chains = [] if hand is None else [hand[finger, :2] for finger in FINGERS]
    if observation.body is not None:
        arm = observation.body[ARMS[side]]
        if hand is not None:  # The hand network's wrist is the more recent estimate.
            arm[-1] = (*hand[WRIST, :2], 1)
        chains.append(arm[arm[:, 2] > MIN_VISIBILITY, :2])
    return chains


def draw_chains(
    image: Image, chains: list[FloatArray], colour: tuple[int, ...], width_px: int
) -> None:
    for chain in chains:
        points = np.rint(chain).astype(np.int32)
        cv2.polylines(image, [points], False, colour, width_px, cv2.LINE_AA)
        for point in points.tolist():
            cv2.circle(image, point, width_px + 1, colour, cv2.FILLED, cv2.LINE_AA)
