"""Sampling of an alphabet's hand shapes, balanced over the people who made them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sign_perception.core.arrays import BoolArray, FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.importers.hand_shapes import HandShapeSample

BORROWED_WEIGHT = 0.3
"""The weight of samples from another alphabet, which are all of a shape's names but the first."""
MAX_BORROWED_RATIO = 0.5
"""The limit of their total weight, relative to that of the shape's own samples."""
MAX_SOURCE_SAMPLES = 10
"""A source weighs the square root of its sample count up to this, as its samples are similar."""


class ShapeBank:
    def __init__(self, shapes: dict[str, list[str]], samples: Iterable[HandShapeSample]) -> None:
        """`shapes` lists the sample names of each shape. An item `-SOURCE` excludes that source."""
        by_name: dict[str, dict[str, list[FloatArray]]] = defaultdict(lambda: defaultdict(list))
        for sample in samples:
            if len(sample.readings):
                by_name[sample.name][sample.source].append(sample.readings)
        self.shapes = list(shapes)
        self._hands, self._cumulative_weights = {}, {}
        for shape, names in shapes.items():
            hands, weights, is_borrowed = [], [], []
            for name in names:
                for source, group in by_name[name].items():
                    if f"-{source}" in names:
                        continue
                    hands.append(np.concatenate(group))
                    weight = min(len(group), MAX_SOURCE_SAMPLES) ** 0.5
                    is_borrowed += [name != names[0]] * len(hands[-1])
                    weights.append(np.full(len(hands[-1]), weight / len(hands[-1])))
            if not hands:
                raise SignPerceptionError(
                    f'no samples of the shape "{shape}" in {", ".join(names)}'
                )
            self._hands[shape] = np.concatenate(hands)
            self._cumulative_weights[shape] = _discount_borrowed(
                np.concatenate(weights), np.array(is_borrowed)
            ).cumsum()

    def draw_hands(self, shape: str, count: int, random: np.random.Generator) -> FloatArray:
        """Return `count` random hands (count, 21, 2) of `shape`."""
        weights = self._cumulative_weights[shape]
        indices = weights.searchsorted(random.random(count) * weights[-1])
        return np.asarray(self._hands[shape][indices])

    def draw_all_shapes(self, count: int, random: np.random.Generator) -> FloatArray:
        """Return `count` random hands of each shape, in the order of `shapes`."""
        return np.concatenate([self.draw_hands(shape, count, random) for shape in self.shapes])


def _discount_borrowed(weights: FloatArray, is_borrowed: BoolArray) -> FloatArray:
    own_total, borrowed_total = weights[~is_borrowed].sum(), weights[is_borrowed].sum()
    if not own_total or not borrowed_total:
        return weights
    factor = min(BORROWED_WEIGHT, MAX_BORROWED_RATIO * own_total / borrowed_total)
    return np.where(is_borrowed, weights * factor, weights)
