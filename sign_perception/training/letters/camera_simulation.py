"""Simulation of the frame rate, noise and faults of a camera and the tracker."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import FINGERS
from sign_perception.training.letters.movements import RATE_HZ, compute_centre, stretch_frames
from sign_perception.training.letters.shape_augment import JOINTS

JOINT_NOISE = np.ones((21, 1), np.float32)
JOINT_NOISE[JOINTS] = [[0.7], [1.0], [1.3], [1.7]]
"""The relative noise of each point. Fingertips are noisier than knuckles."""


def simulate_camera(
    hands: FloatArray, fps: int, noise: float, fault_rate: float, random: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Return the stamps (T,) and hands (T, 21, 2) of frames of `hands`, which is at `RATE_HZ`.

    `noise` is in palm lengths. `fault_rate` is the number of dropouts, and of distortions, per
    second.
    """
    stamps_s = np.arange(random.random() / fps, len(hands) / RATE_HZ, 1 / fps)
    if len(stamps_s) < 2:
        stamps_s = np.array([0, 1 / fps])
    count = len(stamps_s)
    positions = np.clip(
        (stamps_s + random.normal(0, 0.08 / fps, count)) * RATE_HZ, 0, len(hands) - 1
    )
    frames = hands[positions.astype(int)]

    def draw_smooth_noise(period_s: float, *shape: int) -> FloatArray:
        knots = random.standard_normal((round(count / fps / period_s) + 2, *shape), np.float32)
        return stretch_frames(knots, count / RATE_HZ)

    errors = (
        random.standard_normal(frames.shape, np.float32) * 0.7 + draw_smooth_noise(0.2, 21, 2) * 0.5
    )
    errors[:, JOINTS] += draw_smooth_noise(0.15, len(FINGERS), 1, 2) * 0.5
    frames = frames + (errors * JOINT_NOISE + draw_smooth_noise(0.05, 1, 2) * 0.5) * noise
    for start in np.flatnonzero(random.random(count) < fault_rate / fps):
        span = slice(start, start + random.integers(1, max(2, fps // 4)))
        warp = random.normal(0, 0.15, (2, 2))
        warp[0, 0] -= 2 * (random.random() < 0.3)  # The palm is mistaken for the back.
        frames[span] += (frames[start] - compute_centre(frames[start])) @ warp
        frames[span, JOINTS[random.integers(5), 2:]] += random.normal(0, 0.35, 2)
    for start in np.flatnonzero(
        random.random(count) < 2 * fault_rate / fps
    ):  # A sleeve hides the wrist.
        frames[start : start + random.integers(1, fps // 2), :2] += random.normal(0, 0.15, 2) * [
            [1],
            [0.7],
        ]
    for start in np.flatnonzero(random.random(count) < fault_rate / fps):
        frames[start : start + random.integers(1, max(2, fps // 6))] = np.nan
    return stamps_s, frames
