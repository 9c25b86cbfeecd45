"""A hand track with one label per frame, as the letter network is trained on."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.segment import interpolate_rows


@dataclass
class LabelledSequence:
    """`hands` (T, 21, 2) in palm lengths at `RATE_HZ`, with a letter or a state name per frame."""

    hands: FloatArray = field(default_factory=lambda: np.zeros((0, HAND_POINTS, 2), np.float32))
    labels: NDArray[np.object_] = field(default_factory=lambda: np.zeros(0, object))

    @property
    def last_hand(self) -> FloatArray:
        return np.asarray(self.hands[-1])

    def append_frames(self, hands: FloatArray, *labels: str) -> None:
        """Append `hands` (T, 21, 2). Each of `labels` applies to an equal part of them."""
        parts = (np.arange(len(hands)) + 0.5) * len(labels) // max(len(hands), 1)
        self.hands = np.concatenate([self.hands, hands.astype(np.float32)])
        self.labels = np.concatenate([self.labels, np.array(labels, object)[parts.astype(int)]])

    def select_frames(self, positions: FloatArray) -> LabelledSequence:
        """Return the sequence interpolated at the fractional frame indices `positions`."""
        hands = interpolate_rows(self.hands, positions).astype(np.float32)
        return LabelledSequence(hands, self.labels[np.rint(positions).astype(int)])
