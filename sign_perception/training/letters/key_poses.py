"""The hand poses of the letters of one composed word, with coarticulation."""

from collections.abc import Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import PALM
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.training.letters.movements import compute_centre, make_right_handed
from sign_perception.training.letters.shape_augment import (
    align_hands,
    draw_affine_matrices,
    perturb_fingers,
    transfer_fingers,
)
from sign_perception.training.letters.shape_bank import ShapeBank
from sign_perception.training.letters.viewpoints import DepthEstimator, draw_view_angles

SIMILAR_PALM_DISTANCE = 0.3
"""Between letters whose palms are closer than this, in palm lengths, only the fingers may move."""
COARTICULATION = 0.12
"""At full fluency, the mean fraction by which a finger stays near a neighbouring letter's pose."""
MAX_COARTICULATION = 0.4


class KeyPoseSampler:
    def __init__(
        self,
        alphabet: Alphabet,
        bank: ShapeBank,
        non_letters: FloatArray,
        depth: DepthEstimator,
        random: np.random.Generator,
    ) -> None:
        """`non_letters` (N, 21, 2) are the relaxed hands, and the poses of unknown names."""
        self._alphabet, self._bank, self._non_letters = alphabet, bank, non_letters
        self._depth, self._random = depth, random

    def draw_poses(self, letters: Sequence[str], variation: float, fluency: float) -> FloatArray:
        """Return one right hand (len(letters), 21, 2) per letter, all seen from one viewpoint."""
        random, count = self._random, len(letters)
        hands = np.stack([make_right_handed(self._draw_hand(name))[0] for name in letters])
        hands = perturb_fingers(hands, random, variation) @ draw_affine_matrices(
            count, random, 0.3 * variation
        )
        for index in range(1, count):
            previous, hand = hands[index - 1 : index], hands[index : index + 1]
            distance = np.linalg.norm(previous[0, PALM] - hand[0, PALM], axis=-1).mean()
            if distance < SIMILAR_PALM_DISTANCE and random.random() < 0.6:
                hands[index] = transfer_fingers(previous, hand, np.ones((1, 5)))[0]
        for shift in (-1, 1) if fluency else ():
            neighbours = hands[np.clip(np.arange(count) + shift, 0, count - 1)]
            fractions = random.exponential(COARTICULATION * fluency / 2, (count, 5))
            hands = transfer_fingers(hands, neighbours, np.minimum(fractions, MAX_COARTICULATION))
        hands = self._depth.rotate_hands(hands, draw_view_angles(1, random) * variation)
        hands = hands @ draw_affine_matrices(1, random, variation)
        spread = random.choice([0.03, 0.08, 0.2, 0.4], p=[0.35, 0.35, 0.25, 0.05])
        positions = random.normal(0, spread, (count, 1, 2)) - compute_centre(hands) / 2
        scales = random.lognormal(0, 0.03, (count, 1, 1))
        return np.asarray((hands + positions) * scales, np.float32)

    def relax_hand(self, hand: FloatArray, min_fraction: float) -> FloatArray:
        """Move `hand` (21, 2) toward a non-letter pose, by a fraction of `min_fraction` to 1."""
        relaxed = align_hands(self._draw_hand("")[0], hand - hand[0]) + hand[0]
        return np.asarray(hand + (relaxed - hand) * self._random.uniform(min_fraction, 1))

    def adjust_hand(self, hand: FloatArray, name: str) -> FloatArray:
        """Move the fingers of `hand` (21, 2) toward another sample of the letter `name`."""
        fractions = self._random.random((1, 5))
        adjusted = transfer_fingers((hand - hand[0])[None], self._draw_hand(name), fractions)
        return np.asarray(adjusted[0] + hand[0])

    def _draw_hand(self, name: str) -> FloatArray:
        if letter := self._alphabet.letters.get(name):
            return self._bank.draw_hands(letter.shape, 1, self._random)
        return np.asarray(self._non_letters[self._random.integers(len(self._non_letters), size=1)])
