"""Inputs of the LSE paper's networks: skeleton drawings of 224x224 pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.observation import Observation
from sign_perception.core.topology import WRIST
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.skeleton import SKELETON_SIZE_PX, render_skeleton, to_skeleton_points

DRAWING_PX = 224
SEQUENCE_LENGTH = 6
"""The number of drawings that a recurrent network reads live. It is trained on 2 to 10."""
CLOSE_UP_PALM_PX = 60
DRAWINGS_DESCRIPTION_FILE = "drawings.json"
TRAIL_POINTS = [WRIST, 8, 20]
"""The wrist and the tips of the index and the little finger."""
TRAIL_GREEN_RANGE = (80, 255)


@dataclass(frozen=True)
class DrawingsDescription:
    """The content of `DRAWINGS_DESCRIPTION_FILE`. Release 0.3.0 wrote no such file."""

    trails: bool = False
    """Whether each drawing also shows the path of the hand during the whole letter."""


def render_drawings(frames: Sequence[Observation], count: int, *, trails: bool) -> FloatArray:
    """Return uint8 drawings (count, 224, 224, 3) of `count` evenly spaced `frames`."""
    selected = [frames[index] for index in select_frame_indices(len(frames), count)]
    return render_observations(selected, collect_hands(frames) if trails else None)


def select_frame_indices(frame_count: int, count: int) -> list[int]:
    """Return `count` evenly spaced indices below `frame_count`."""
    return [round(index) for index in np.linspace(0, frame_count - 1, count).tolist()]


def render_observations(
    observations: Sequence[Observation], trail_hands: FloatArray | None
) -> FloatArray:
    """Return uint8 drawings (N, 224, 224, 3), with the trails of `trail_hands` (T, 21, 2+).

    A frame with a body is drawn whole. A close-up has no arms to give a scale, so its hand is
    centred, scaled to `CLOSE_UP_PALM_PX` and drawn as a right hand. With trails, each close-up
    is centred separately, because the trails show the motion.
    """
    hands = collect_hands(observations)
    is_close_up = any(observation.body is None for observation in observations)
    scale = CLOSE_UP_PALM_PX / float(np.median(compute_palm_length(hands[..., :2])))
    drawing_centre = np.array([*SKELETON_SIZE_PX, 0]) / 2
    drawings = {}
    for original, hand in dict(zip(observations, hands, strict=True)).items():
        observation, factor, shift = original, 1.0, np.zeros(3)
        if is_close_up:
            centre = hands.mean(axis=(0, 1)) if trail_hands is None else hand.mean(axis=0)
            factor, shift = scale, drawing_centre - centre * scale
            observation = Observation(0, SKELETON_SIZE_PX, None, (None, hand * factor + shift))
        drawing = render_skeleton(observation)
        if trail_hands is not None:
            paths = trail_hands[:, TRAIL_POINTS, :2] * factor + shift[:2]
            _draw_trails(drawing, to_skeleton_points(paths, observation))
        drawings[original] = cv2.resize(drawing, (DRAWING_PX, DRAWING_PX))
    return np.array([drawings[observation] for observation in observations])


def mirror_drawings(drawings: FloatArray) -> FloatArray:
    """Mirror `drawings` (..., 224, 224, 3), and swap the side colours if both sides are drawn."""
    rows = drawings.reshape(-1, DRAWING_PX, 3)
    mirrored = cv2.flip(rows, 1)
    if cv2.sumElems(rows)[0]:
        mirrored = cv2.cvtColor(mirrored, cv2.COLOR_RGB2BGR)
    return np.asarray(mirrored.reshape(drawings.shape))


def collect_hands(observations: Sequence[Observation]) -> FloatArray:
    """Return the highest hand (N, 21, 3) of each of `observations`."""
    return np.array([get_highest_hand(observation) for observation in observations])


def get_highest_hand(observation: Observation) -> FloatArray:
    return min(
        (hand for hand in observation.hands if hand is not None), key=lambda h: h[:, 1].mean()
    )


def _draw_trails(drawing: Image, paths: FloatArray) -> None:
    """Draw `paths` (T, N, 2) into the unused green channel, brighter toward their end."""
    points = np.rint(paths).astype(np.int32)
    segments = np.stack([points[:-1], points[1:]], axis=2)
    green = np.zeros(drawing.shape[:2], np.uint8)
    for lines, level in zip(segments, np.linspace(*TRAIL_GREEN_RANGE, len(segments)), strict=True):
        cv2.polylines(green, list(lines), False, (level,), 2)
    cv2.insertChannel(green, drawing, 1)
