"""A stick figure of a take. It is drawn from keypoints, so a report holds no image of a person."""

from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.core.topology import ARMS, EYES, FINGERS, MOUTH, PALM, SHOULDERS, SIDES
from sign_perception.core.track import Track

THUMBNAIL_SIZE = 100
FACE_OUTLINE = [*EYES, *MOUTH[::-1], EYES[0]]


class Polyline(NamedTuple):
    """`part` is "body", "hand" or "path", and `points` is in the syntax of SVG."""

    part: str
    points: str


def draw_thumbnail(track: Track) -> list[Polyline]:
    """Return one pose of `track` and the paths of the palms, within `THUMBNAIL_SIZE` units."""
    observations = [observation for observation, _ in track.decode_observations() if observation]
    if not observations:
        return []
    lines: list[tuple[str, FloatArray]] = []
    for side in SIDES:
        hands = (observation.hands[side] for observation in observations)
        if palms := [hand[PALM].mean(axis=0) for hand in hands if hand is not None]:
            lines.append(("path", np.array(palms)))
    pose = min(observations, key=_get_highest_palm_y)
    if pose.body is not None:
        lines += [("body", pose.body[indices]) for indices in (FACE_OUTLINE, SHOULDERS, *ARMS)]
    for hand in pose.hands:
        if hand is not None:
            lines += [("hand", hand[finger]) for finger in FINGERS]
    if not lines:
        return []
    all_points = np.concatenate([points[:, :2] for _, points in lines])
    centre = (all_points.min(axis=0) + all_points.max(axis=0)) / 2
    scale = 0.9 * THUMBNAIL_SIZE / max(np.ptp(all_points, axis=0).max(), 1)
    return [
        Polyline(part, _format_points((points[:, :2] - centre) * scale + THUMBNAIL_SIZE / 2))
        for part, points in lines
    ]


def _get_highest_palm_y(observation: Observation) -> float:
    heights = [hand[PALM, 1].mean() for hand in observation.hands if hand is not None]
    return float(min(heights, default=np.inf))


def _format_points(points: FloatArray) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())
