"""Template matching for taught letters: nearest neighbours for holds, and DTW for motions."""

from collections.abc import Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.features.hand_geometry import MIRROR, compute_shape_vectors, normalize_hands
from sign_perception.features.letter_take import compute_velocities
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer

MATCH_DISTANCE = 0.33
"""The descriptor distance at which a letter and "no taught letter" are equally probable."""
TEMPERATURE = 0.03
DISAGREEMENT_COST = 0.15
"""Added to a distance if the shape network classifies the hand and the takes differently."""
CONFUSABLE_DISTANCE = 0.13


class ShapeTemplates:
    def __init__(self, samples: Sequence[FloatArray], model: NetworkLetterScorer | None) -> None:
        """`samples` holds the hands (K, 21, 2) of each letter."""
        with_mirrored = [np.concatenate([hands, hands * MIRROR]) for hands in samples]
        self._starts = np.cumsum([0, *map(len, with_mirrored)])[:-1]
        self._vectors = compute_shape_vectors(np.concatenate(with_mirrored))
        self.model_shapes = np.array(
            [
                np.mean([model.score_shape(hand) for hand in normalize_hands(hands)], axis=0)
                for hands in samples
            ]
            if model
            else [[1.0]] * len(samples)
        )
        """The mean output (letters, shapes + 1) of `model` for each letter's samples."""

    def compute_distances(self, shape: FloatArray) -> FloatArray:
        """Return the distance (letters,) from the descriptor `shape` to each letter's samples."""
        return np.minimum.reduceat(np.linalg.norm(self._vectors - shape, axis=-1), self._starts)

    def compute_probabilities(
        self, shape: FloatArray, model_probabilities: FloatArray
    ) -> FloatArray:
        """Return probabilities (letters,). The remainder to 1 is that of no taught letter."""
        agreement = np.sqrt(self.model_shapes * model_probabilities).sum(axis=1)
        odds = np.exp(
            (MATCH_DISTANCE - self.compute_distances(shape) - DISAGREEMENT_COST * (1 - agreement))
            / TEMPERATURE
        )
        return np.asarray(odds / (1 + odds.sum()))

    def find_confusable_pairs(self) -> list[tuple[int, int]]:
        groups = np.split(self._vectors, self._starts[1:])
        distances = np.array(
            [np.mean([*map(self.compute_distances, rows)], axis=0) for rows in groups]
        )
        return [
            (a, b)
            for a, b in np.argwhere(distances + distances.T < 2 * CONFUSABLE_DISTANCE).tolist()
            if a < b
        ]


SATURATION_SPEED = 2.0
"""Well above this speed, in palm lengths per second, only the direction of motion counts."""
SHAPE_TOLERANCE = 0.3
SHAPE_WEIGHT = 2.5
WARP_COST = 0.06


class MotionTemplates:
    def __init__(self, takes: Sequence[FloatArray]) -> None:
        """Each of `takes` (T, 21, 2) is matched both as recorded and mirrored."""
        with_mirrored = [hands * factors for hands in takes for factors in (1, MIRROR)]
        self._lengths = np.array([len(hands) for hands in with_mirrored])
        steps = np.minimum(np.arange(self._lengths.max()), self._lengths[:, None] - 1)
        self._shapes, self._velocities = (
            np.stack(
                [
                    compute_features(hands)[rows]
                    for hands, rows in zip(with_mirrored, steps, strict=True)
                ]
            )
            for compute_features in (
                compute_shape_vectors,
                lambda hands: _compress_velocity(compute_velocities(hands)),
            )
        )
        path_lengths = np.linalg.norm(self._velocities, axis=-1).cumsum(axis=1)
        self._path_lengths = path_lengths[np.arange(len(with_mirrored)), self._lengths - 1] + 1e-6
        self.reset_costs()

    def reset_costs(self) -> None:
        self._costs = np.full((len(self._lengths), self._lengths.max() + 2), np.inf)
        self._costs[:, :2] = 0

    def match_step(self, shape: FloatArray, velocity: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return, per take, the DTW cost of a motion that ends now, and the shape distance.

        The cost is 0 for the take itself, and 1 for its shape held still.
        """
        distances = np.linalg.norm(self._shapes - shape, axis=-1)
        local_costs = np.linalg.norm(self._velocities - _compress_velocity(velocity), axis=-1)
        local_costs += SHAPE_WEIGHT * np.maximum(distances - SHAPE_TOLERANCE, 0)
        previous, skipped = self._costs, np.pad(local_costs[:, :-1], [(0, 0), (1, 0)], mode="edge")
        repeat_costs, skip_costs = (
            previous[:, 2:] + local_costs / 2,
            previous[:, :-2] + skipped + local_costs,
        )
        advance_costs = previous[:, 1:-1] + local_costs
        self._costs[:, 2:] = np.minimum(
            advance_costs, np.minimum(repeat_costs, skip_costs) + WARP_COST
        )
        relative_costs = (
            self._costs[np.arange(len(self._lengths)), self._lengths + 1] / self._path_lengths
        )
        return relative_costs.reshape(-1, 2).min(axis=1), distances.reshape(
            len(distances) // 2, -1
        ).min(axis=1)


def _compress_velocity(velocity: FloatArray) -> FloatArray:
    """Map `velocity` (..., 6, 2) to vectors (..., 12) whose norm is at most 1."""
    flat = velocity.reshape(*velocity.shape[:-2], -1) / velocity.shape[-2] ** 0.5
    return np.asarray(
        flat / np.hypot(np.linalg.norm(flat, axis=-1, keepdims=True), SATURATION_SPEED)
    )
