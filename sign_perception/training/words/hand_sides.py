"""Postures for clips that store two hands in no order. The sides are model-labelled."""

from collections.abc import Sequence

import keras
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS, RIGHT, WRIST
from sign_perception.datasets.importers.hand_slots import sort_hands
from sign_perception.features.hand_geometry import MIRROR
from sign_perception.features.posture import Posture, compute_palm_centres
from sign_perception.features.segment import mirror_limbs


class SideClassifier:
    """Tells right hands from left ones, trained on `tracked_limbs` (N, 2, 22, 2)."""

    def __init__(self, tracked_limbs: FloatArray) -> None:
        limbs = np.concatenate([tracked_limbs, mirror_limbs(tracked_limbs)])[:, RIGHT]
        hands = limbs[~np.isnan(limbs[:, 0, 0]), :HAND_POINTS]
        inputs = _compute_features(np.concatenate([hands, hands * MIRROR]))
        is_right = np.arange(len(inputs), dtype=np.float32)[:, None] < len(hands)
        keras.utils.set_random_seed(0)
        hidden = [keras.layers.Dense(128, "relu") for _ in range(2)]
        self._network = keras.Sequential(
            [keras.layers.GaussianNoise(0.04), *hidden, keras.layers.Dense(1)]
        )
        loss = keras.losses.BinaryCrossentropy(from_logits=True)
        self._network.compile(keras.optimizers.Adam(2e-3), loss, steps_per_execution=32)
        self._network.fit(inputs, is_right, batch_size=256, epochs=10, verbose=0)

    def build_postures(self, clips: Sequence[tuple[FloatArray, float]]) -> list[list[Posture]]:
        """Return the postures of each clip: its hands (T, 2, 21, 2) and its frame interval."""
        all_hands = np.concatenate([hands for hands, _ in clips]).astype(np.float32)
        is_visible = ~np.isnan(all_hands[..., 0, 0])
        direct, mirrored = (
            self._network.predict(_compute_features(hands), batch_size=8192, verbose=0)[:, 0]
            for hands in (all_hands[is_visible], all_hands[is_visible] * MIRROR)
        )
        log_odds = np.zeros(is_visible.shape)
        log_odds[is_visible] = (direct - mirrored) / 2
        boundaries = np.cumsum([len(hands) for hands, _ in clips])[:-1]
        no_wrists, postures = np.full((2, 2), np.nan), []
        for (hands, frame_s), odds in zip(clips, np.split(log_odds, boundaries), strict=True):
            # The network ignores the elbow, so a copy of the wrist fills its slot.
            limbs = sort_hands(hands, odds)[:, :, [*range(HAND_POINTS), WRIST]].astype(np.float32)
            postures.append(
                [Posture(index * frame_s, frame, no_wrists) for index, frame in enumerate(limbs)]
            )
        return postures


def _compute_features(hands: FloatArray) -> FloatArray:
    """Return the position and shape (N, 44) of `hands` (N, 21, 2)."""
    centres = compute_palm_centres(hands)
    shapes = (hands - centres[:, None]) * 4
    return np.concatenate([centres, shapes.reshape(len(hands), -1)], axis=-1, dtype=np.float32)
