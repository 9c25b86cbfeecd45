"""Movements that are none of a dataset's words. They are composed, and so model-labelled."""

from collections.abc import Sequence

import numpy as np

from sign_perception.core.topology import RIGHT
from sign_perception.features.posture import compute_palm_centres
from sign_perception.features.segment import Segment
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.training.words.augment import to_real_limbs
from sign_perception.training.words.examples import Example

SHIFT_RANGE = (0.3, 0.6)
"""In body units."""


def compose_non_signs(
    examples: Sequence[Example], count: int, rng: np.random.Generator
) -> list[Example]:
    """Return `count` paths of `examples`, shifted and rotated, with another's hand, rotated too."""
    non_signs = []
    for path_index, hand_index in rng.integers(len(examples), size=(count, 2)):
        limbs = examples[path_index].segment.sample_limbs(FRAME_COUNT)[:: rng.choice([1, -1])]
        path = compute_palm_centres(limbs) @ (1, 1j)
        centre = np.nanmean(path)
        shift = np.exp(2j * np.pi * rng.random()) * rng.uniform(*SHIFT_RANGE)
        path = (path - centre) * np.exp(1j * rng.normal(0, 0.7)) + centre + shift
        hand = examples[hand_index].segment.sample_limbs(FRAME_COUNT)[:, RIGHT]
        shape = (hand - compute_palm_centres(hand)[:, None]) @ (1, 1j)
        shape *= np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.6, 2))
        points = path[..., None] + np.stack([-shape.conj(), shape], axis=1)
        segment = Segment(0, 1, np.linspace(0, 1, FRAME_COUNT), to_real_limbs(points))
        non_signs.append(Example(segment, {}, source="composed"))
    return non_signs
