"""Fingerspelling of the simulated signer, from `poses.json` in a language's model directory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.formats import read_description
from sign_perception.core.topology import RIGHT
from sign_perception.features.segment import interpolate_rows
from sign_perception.model_store.alphabet import Alphabet, Letter
from sign_perception.sources.sim.hand import PARTS, compute_hand_points

POSES_FILE = "poses.json"
HAND_POSITION = np.array([-0.9, 0.42, 0.0])
PALM_LENGTH = 0.38
"""The palm length in body units. The hand is nearer to the camera than at rest."""
ELBOW_UNDER, ELBOW_BESIDE = np.array([-0.85, 1.42, 0.0]), np.array([-1.35, 1.0, 0.0])
RAISE_S = 0.4
START_OFFSET = 1.0
"""The hand rises open, to this many palm lengths below `HAND_POSITION`."""
CHANGE_S = 0.35
TURN_SPEED = 400
"""The rotation limit in degrees per second. The tracker loses a drawn hand that is faster."""
HOLD_S = 0.5
BOUNCE_S = 0.2
BOUNCE_DEPTH = 0.7
RELEASE = "release"

Keyframe = tuple[FloatArray, float]
"""A pose (6, 3) with a seventh row for its offset in palm lengths, and the time to reach it."""


@dataclass(frozen=True)
class PoseMotion:
    step_s: float
    keys: list[tuple[str, float, float]]
    """The name of each pose, and its offset in palm lengths."""


@dataclass(frozen=True)
class PosesDescription:
    poses: dict[str, dict[str, tuple[float, float, float]]]
    motions: dict[str, PoseMotion]


class LetterPoses:
    def __init__(self, directory: Path) -> None:
        self.alphabet = Alphabet.read_directory(directory)
        self._keyframes = _parse_keyframes(
            read_description(directory / POSES_FILE, PosesDescription)
        )
        self.digits = [name for name in self._keyframes if name.isdecimal()]

    def get_hand_frames(self, letter: str, fps: float) -> FloatArray:
        """Return the frames (T, 21, 3) of `letter` in palm lengths. T is 1 for a static letter."""
        return _compute_hands(_interpolate_keyframes(self._keyframes[letter], fps))

    def animate_letters(self, letters: Sequence[str], rest: FloatArray, fps: float) -> FloatArray:
        """Return limbs (T, 2, 22, 3) in body units that spell `letters`, from `rest` to `rest`."""
        released = self._keyframes[RELEASE][0][0]
        keyframes: list[Keyframe] = [(_shift_pose(released, 0, START_OFFSET), 0)]
        for previous, name in zip(["", *letters], letters, strict=False):
            (first, _), *moves = self._keyframes[name]
            if name == previous and not moves:
                keyframes += [(_shift_pose(first, 0, BOUNCE_DEPTH), BOUNCE_S), (first, BOUNCE_S)]
            elif previous and self._share_hand_shape(previous, name):
                keyframes += [(released, CHANGE_S), (released, 0.15), (first, CHANGE_S)]
            else:
                turn = np.linalg.norm(first[0] - keyframes[-1][0][0])
                keyframes.append((first, max(CHANGE_S, turn / TURN_SPEED)))
            keyframes += [(first, 0.1), *moves, (moves[-1][0], 0.2)] if moves else [(first, HOLD_S)]
        spelled = build_spelling_limbs(_compute_hands(_interpolate_keyframes(keyframes, fps)), rest)
        easing = _compute_easing(RAISE_S, fps)[:, None, None, None]
        rise, fall = (
            rest + (spelled[0] - rest) * easing,
            spelled[-1] + (rest - spelled[-1]) * easing,
        )
        return np.concatenate([rise, spelled, fall])

    def _share_hand_shape(self, previous: str, name: str) -> bool:
        first, second = (self.alphabet.letters.get(key, Letter(key)) for key in (previous, name))
        return first.shape == second.shape or previous == second.twin


def _parse_keyframes(description: PosesDescription) -> dict[str, list[Keyframe]]:
    rows = {
        name: np.array([*(parts[part] for part in PARTS), (0, 0, 0)], float)
        for name, parts in description.poses.items()
    }
    return {name: [(pose, 0.0)] for name, pose in rows.items()} | {
        name: [(_shift_pose(rows[pose], x, y), motion.step_s) for pose, x, y in motion.keys]
        for name, motion in description.motions.items()
    }


def _shift_pose(pose: FloatArray, x: float, y: float) -> FloatArray:
    return np.vstack([pose[:-1], pose[-1] + (x, y, 0)])


def _compute_easing(duration_s: float, fps: float) -> FloatArray:
    return np.sin(np.linspace(0, np.pi / 2, round(duration_s * fps) + 1)[1:]) ** 2


def _interpolate_keyframes(keyframes: Sequence[Keyframe], fps: float) -> FloatArray:
    positions = [
        index + _compute_easing(span_s, fps) for index, (_, span_s) in enumerate(keyframes[1:])
    ]
    return interpolate_rows(
        np.stack([pose for pose, _ in keyframes]), np.concatenate([[0], *positions])
    )


def _compute_hands(poses: FloatArray) -> FloatArray:
    return np.stack([compute_hand_points(pose[:-1]) + pose[-1] for pose in poses])


def build_spelling_limbs(hands: FloatArray, rest: FloatArray) -> FloatArray:
    """Return limbs (T, 2, 22, 3) for `hands` (T, 21, 3). The elbow rises as they point down."""
    limbs = np.repeat(rest[None], len(hands), axis=0)
    downward = np.clip(hands[:, 9, 1:2] - hands[:, 0, 1:2], 0, 1)
    limbs[:, RIGHT, :-1] = hands * PALM_LENGTH + HAND_POSITION
    limbs[:, RIGHT, -1] = ELBOW_UNDER + (ELBOW_BESIDE - ELBOW_UNDER) * downward
    return limbs
