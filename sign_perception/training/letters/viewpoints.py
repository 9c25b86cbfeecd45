"""Rotation of hands in depth. Most sets store no depth, so it is estimated (model-labelled)."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.hand_geometry import compute_palm_length

VIEW_STD = (0.45, 0.22)
"""The standard deviations of yaw and pitch, in radians."""
FEATURE_COUNT = 384
RIDGE = 10.0
BLOCK_SIZE = 8192


class DepthEstimator:
    """A ridge regression from random features of a hand's point distances to its points' depths."""

    def __init__(self, hands: FloatArray, random: np.random.Generator) -> None:
        """Fit the regression to the tracker's output `hands` (N, 21, 3)."""
        self._pairs = np.triu_indices(HAND_POINTS, 1)
        distances = self._compute_distances(hands[..., :2])
        self._mean, self._std = distances.mean(axis=0), distances.std(axis=0) + 1e-3
        projection = random.standard_normal((len(self._mean), FEATURE_COUNT), np.float32)
        self._projection = projection / len(self._mean) ** 0.5
        self._bias = random.standard_normal(FEATURE_COUNT, np.float32)
        features = self._compute_features(hands[..., :2]).astype(float)
        depths = hands[..., 2] / compute_palm_length(hands[..., :2])[:, None]
        covariance = features.T @ features + RIDGE * np.eye(FEATURE_COUNT)
        self._weights = np.linalg.solve(covariance, features.T @ depths).astype(np.float32)

    def estimate_depths(self, hands: FloatArray) -> FloatArray:
        """Return the depths (N, 21, 1) of `hands` (N, 21, 2), in palm lengths from the wrist."""
        blocks = np.split(hands, range(BLOCK_SIZE, len(hands), BLOCK_SIZE))
        depths = np.concatenate([self._compute_features(block) @ self._weights for block in blocks])
        return depths[..., None]

    def rotate_hands(self, hands: FloatArray, angles: FloatArray) -> FloatArray:
        """Rotate `hands` (N, 21, 2), in palm lengths, about the wrist by yaw and pitch `angles`."""
        wrists = hands[:, :1]
        rotated = (hands - wrists) * np.cos(angles) + self.estimate_depths(hands) * np.sin(angles)
        return np.asarray(rotated + wrists, np.float32)

    def _compute_distances(self, hands: FloatArray) -> FloatArray:
        points = (hands[..., 0] + 1j * hands[..., 1]).astype(np.complex64)
        distances = abs(points[:, self._pairs[0]] - points[:, self._pairs[1]])
        return np.asarray(distances / compute_palm_length(hands)[:, None], np.float32)

    def _compute_features(self, hands: FloatArray) -> FloatArray:
        standardized = (self._compute_distances(hands) - self._mean) / self._std
        return np.asarray(np.maximum(standardized @ self._projection + self._bias, 0))


def draw_view_angles(count: int, random: np.random.Generator) -> FloatArray:
    """Return random yaw and pitch angles (count, 1, 2)."""
    return np.asarray(random.normal(0, VIEW_STD, (count, 1, 2)), np.float32)
