"""Augmentation of hand shapes: other proportions, other poses and other viewpoints."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import FINGERS, PALM
from sign_perception.features.hand_geometry import MIRROR, normalize_hands

ROTATION_STD = 0.25
STRETCH_STD = 0.12
FINGER_ROTATION_STD = 0.03
FINGER_LENGTH_STD = 0.05
NOISE_STD = 0.02
MAX_BLEND_DISTANCE = 0.4
BLEND_FRACTIONS = (-0.15, 0.5)
JOINTS = np.array(FINGERS)[:, 1:]


def make_rotation_matrices(angles: FloatArray | float) -> FloatArray:
    """Return matrices (..., 2, 2) that rotate row vectors by `angles`, in radians."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, sin, -sin, cos], axis=-1).reshape(*np.shape(angles), 2, 2)


def draw_mirror_factors(count: int, random: np.random.Generator) -> FloatArray:
    """Return factors (count, 1, 2) that mirror each hand with a probability of one half."""
    return np.where(random.integers(2, size=(count, 1, 1)), MIRROR, np.float32(1))


def draw_affine_matrices(
    count: int, random: np.random.Generator, strength: float = 1.0
) -> FloatArray:
    """Return random matrices (count, 2, 2) that stretch, shear and rotate."""
    stretch = np.eye(2) + random.normal(0, STRETCH_STD * strength, (count, 2, 2))
    rotation = make_rotation_matrices(random.normal(0, ROTATION_STD * strength, count))
    return np.asarray(stretch @ rotation, np.float32)


def perturb_fingers(
    hands: FloatArray, random: np.random.Generator, strength: float = 1.0
) -> FloatArray:
    """Return `hands` (N, 21, 2) with a random length and direction per finger, and with noise."""

    def draw_normal(deviation: float, *shape: int) -> FloatArray:
        return random.standard_normal((len(hands), *shape), np.float32) * deviation * strength

    fingers, hands = hands[:, JOINTS], hands.copy()
    matrices = make_rotation_matrices(draw_normal(FINGER_ROTATION_STD, 5))
    matrices *= np.exp(draw_normal(FINGER_LENGTH_STD, 5, 1, 1))
    hands[:, JOINTS] = fingers[:, :, :1] + (fingers - fingers[:, :, :1]) @ matrices
    noise_scales = random.random((len(hands), 1, 1), np.float32) * 1.5
    return np.asarray(hands + draw_normal(NOISE_STD, 21, 2) * noise_scales)


def augment_hands(hands: FloatArray, random: np.random.Generator) -> FloatArray:
    """Return `hands` (N, 21, 2) with perturbed fingers and a random affine map, normalised."""
    return normalize_hands(
        perturb_fingers(hands, random) @ draw_affine_matrices(len(hands), random)
    )


def align_hands(hands: FloatArray, targets: FloatArray) -> FloatArray:
    """Rotate `hands` (..., 21, 2) onto the palms of `targets`, mirrored if that fits better."""
    target = targets[..., PALM, :] @ [1, 1j]
    candidates = np.stack([hands @ [1, 1j], hands @ [-1, 1j]])
    fits = (target * candidates[..., PALM].conj()).sum(axis=-1, keepdims=True)
    rotated = candidates * np.exp(1j * np.angle(fits))
    best = np.where(abs(fits[0]) >= abs(fits[1]), rotated[0], rotated[1])
    return np.stack([best.real, best.imag], axis=-1).astype(np.float32)


def blend_hands(hands: FloatArray, others: FloatArray, random: np.random.Generator) -> FloatArray:
    """Interpolate `hands` (N, 21, 2) toward `others` of the same letter, if those are similar."""
    offsets = align_hands(others, hands) - hands
    is_similar = np.linalg.norm(offsets, axis=-1).mean(axis=-1) < MAX_BLEND_DISTANCE
    fractions = random.uniform(*BLEND_FRACTIONS, len(hands)) * is_similar
    return np.asarray(hands + offsets * fractions[:, None, None].astype(np.float32))


def transfer_fingers(hands: FloatArray, others: FloatArray, fractions: FloatArray) -> FloatArray:
    """Move each finger of `hands` (N, 21, 2) toward its pose in `others` by `fractions` (N, 5)."""
    fingers, donors = hands[:, JOINTS], align_hands(others, hands)[:, JOINTS]
    offsets = donors - donors[:, :, :1] + fingers[:, :, :1] - fingers
    hands = hands.copy()
    hands[:, JOINTS] = fingers + offsets * fractions[:, :, None, None]
    return hands
