"""Training batches: examples drawn in balance, augmented, and with their targets."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.random import Generator

from sign_perception.core.arrays import FloatArray
from sign_perception.features.word_inputs import build_word_inputs
from sign_perception.training.words.augment import (
    mirror_points,
    simulate_tracking,
    swap_hand_shapes,
    to_real_limbs,
    vary_geometry,
)
from sign_perception.training.words.examples import Example, Sign
from sign_perception.training.words.network import compute_mixup_weights
from sign_perception.training.words.recipe import Recipe
from sign_perception.training.words.timelines import Kind, TimelineSampler

BALANCE_EXPONENT = 0.3
"""A word with n signers is drawn in proportion to n ** (1 - BALANCE_EXPONENT)."""
FAVOURED_WEIGHT = 2.0


class WordBatchSampler:
    """Draws batches over the classes `signs`, which are followed by one for "not a sign".

    `favoured_words` are drawn more often. A held pose of one of `static_words` is still that word.
    Non-signs are drawn `non_sign_fraction` times as often as all examples, besides composed ones.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        signs: Sequence[Sign],
        recipe: Recipe,
        *,
        favoured_words: Collection[str] = (),
        static_words: Collection[str] = (),
        non_sign_fraction: float = 0.03,
    ) -> None:
        self.recipe, self.sign_count = recipe, len(signs)
        self._timelines = TimelineSampler([example.segment for example in examples])
        self._ambiguities = np.array([example.segment.ambiguity for example in examples])
        self._is_static = np.array([not e.words.isdisjoint(static_words) for e in examples])
        self._probabilities = compute_draw_probabilities(
            examples, favoured_words, non_sign_fraction
        )
        class_indices = {sign: index for index, sign in enumerate(signs)}
        shape = (len(examples), max(len(example.signs) for example in examples))
        self._classes, self._weights = np.full(shape, len(signs)), np.zeros(shape, np.float32)
        self._weights[:, 0] = 1
        for row, example in enumerate(examples):
            for column, (sign, weight) in enumerate(example.signs.items()):
                self._classes[row, column], self._weights[row, column] = class_indices[sign], weight
        self._weights /= self._weights.sum(axis=1, keepdims=True)

    def __call__(self, rng: Generator) -> tuple[dict[str, FloatArray], FloatArray]:
        """Return the network's inputs and the targets (batch size, classes)."""
        recipe, size = self.recipe, self.recipe.batch_size
        triples = rng.choice(len(self._classes), (size, 3), p=self._probabilities)
        indices = triples[:, 1]
        can_cross = self._classes[indices, 0] != self._classes[triples[:, 2], 0]
        kinds = self._timelines.draw_kinds(indices, can_cross, rng)
        is_static = self._is_static[indices]
        kinds[is_static & (rng.random(size) < 0.15)] = Kind.HELD
        limbs = self._timelines.sample_limbs(triples, kinds, rng)
        is_non_sign = (kinds >= Kind.ACROSS_TWO) & ~(is_static & (kinds > Kind.ACROSS_TWO))
        is_non_sign |= swap_hand_shapes(limbs, rng.random(size) < recipe.near_miss_fraction)
        is_mirrored = rng.random(size) < self._ambiguities[indices]
        simulate_tracking(limbs, rng)
        limbs[is_mirrored] = mirror_points(limbs[is_mirrored])
        inputs = build_word_inputs(to_real_limbs(vary_geometry(limbs, rng)))

        classes = np.where(is_non_sign[:, None], self.sign_count, self._classes[indices])
        weights, rows = self._weights[indices], np.arange(size)[:, None]
        mixed = compute_mixup_weights(size)[:, None] * recipe.uses_mixup
        targets = np.zeros((size, self.sign_count + 1), np.float32)
        np.add.at(targets, (rows, classes), weights * (1 - mixed))
        np.add.at(targets, (rows, np.roll(classes, 1, axis=0)), np.roll(weights, 1, axis=0) * mixed)
        return inputs, targets


def compute_draw_probabilities(
    examples: Sequence[Example], favoured_words: Collection[str], non_sign_fraction: float
) -> FloatArray:
    """Return each example's probability. All takes of one sign by one signer count as one."""
    groups = [(example.source, example.signer, *example.signs) for example in examples]
    group_sizes = Counter(groups)
    weights = np.array([1 / group_sizes[group] for group in groups])
    word_weights = Counter[frozenset[str]]()
    for example, weight in zip(examples, weights, strict=True):
        word_weights[example.words] += weight
    weights /= np.array([word_weights[example.words] for example in examples]) ** BALANCE_EXPONENT
    favoured = set(favoured_words)
    weights[[not example.words.isdisjoint(favoured) for example in examples]] *= FAVOURED_WEIGHT
    is_non_sign = np.array([not example.signs for example in examples])
    if is_non_sign.any():
        weights[is_non_sign] *= non_sign_fraction * weights.sum() / weights[is_non_sign].sum()
    return np.asarray(weights / weights.sum())
