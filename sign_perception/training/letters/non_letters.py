"""Hands that form no letter. They are model-labelled, by their distance from every letter."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.features.hand_geometry import MIRROR
from sign_perception.training.letters.shape_augment import augment_hands, transfer_fingers
from sign_perception.training.letters.shape_bank import ShapeBank

CANDIDATE_COUNT = 30_000
HYBRIDS_PER_SHAPE = 800
REFERENCES_PER_SHAPE = 200
DISTANT_FRACTION = 0.3
COMPARED_POINTS = [4, 8, 12, 16, 20, 6, 10, 14, 18]
"""The fingertips and the middle joints."""


def select_non_letters(
    bank: ShapeBank, candidates: FloatArray, random: np.random.Generator
) -> FloatArray:
    """Return the hands (N, 21, 2) that are farthest from the shapes of `bank`.

    They come from `candidates`, in palm lengths, and from hybrids of two letters' fingers.
    """
    letters = bank.draw_all_shapes(HYBRIDS_PER_SHAPE, random)
    is_swapped = random.random((len(letters), 5)) < 0.4
    hybrids = transfer_fingers(letters, random.permutation(letters), is_swapped.astype(np.float32))
    hands = np.concatenate([random.choice(candidates, CANDIDATE_COUNT), hybrids])
    hands = hands[np.isfinite(hands).all(axis=(1, 2))]
    references = augment_hands(bank.draw_all_shapes(REFERENCES_PER_SHAPE, random), random)
    references = _flatten_points(np.concatenate([references, references * MIRROR]))
    squared_distances = [
        ((references**2).sum(axis=1) - 2 * block @ references.T).min(axis=1)
        + (block**2).sum(axis=1)
        for block in np.array_split(_flatten_points(hands), 200)
    ]
    order = np.argsort(-np.concatenate(squared_distances))
    return np.asarray(hands[order[: round(DISTANT_FRACTION * len(hands))]])


def _flatten_points(hands: FloatArray) -> FloatArray:
    return hands[:, COMPARED_POINTS].reshape(len(hands), -1)
