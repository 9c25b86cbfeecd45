"""Imputation of a hand that the tracker has lost, from the wrist and elbow of its arm.

A taught sign has too few takes for the others to compensate for a gap in one.
"""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.gate import GateConfig
from sign_perception.core.observation import Observation
from sign_perception.core.topology import ELBOWS, LEFT, SIDES, WRISTS
from sign_perception.features.posture import ELBOW, BodyNormalizer, Posture, compute_palm_centres

MAX_WRIST_HEIGHT = 1.6
"""A hand is imputed only if its wrist is less than this far below the face, in body units."""
MIN_VISIBILITY = 0.8
KNUCKLES = np.array([0.09 - 0.08j, 0.27 - 0.06j, 0.28, 0.27 + 0.045j, 0.25 + 0.08j])
JOINT_STEPS = np.array([0.08 - 0.02j, 0.06, 0.065, 0.06, 0.05])
FLAT_HAND = np.append(0, KNUCKLES[:, None] + JOINT_STEPS[:, None] * np.arange(4))
"""A right hand that points along the real axis, in body units."""


class ImputingNormalizer(BodyNormalizer):
    """A lost hand keeps its last raised shape, or lies flat along the forearm if it had none."""

    def __init__(self) -> None:
        super().__init__()
        self._shapes: list[FloatArray | None] = [None, None]

    def compute_posture(self, observation: Observation) -> Posture | None:
        posture = super().compute_posture(observation)
        if posture is None or observation.body is None:
            return None
        for side in SIDES:
            limb, wrist = posture.limbs[side], posture.wrists[side]
            if observation.hands[side] is not None:
                self._shapes[side] = (
                    limb[:ELBOW] - wrist
                    if compute_palm_centres(limb)[1] < GateConfig.rest_height
                    else None
                )
            elif wrist[1] >= GateConfig.rest_height:
                self._shapes[side] = None
            elif (
                wrist[1] < MAX_WRIST_HEIGHT and observation.body[WRISTS[side], 2] >= MIN_VISIBILITY
            ):
                limb[ELBOW] = self.to_body_units(observation.body[ELBOWS[side], :2])
                shape = self._shapes[side]
                limb[:ELBOW] = wrist + (
                    _make_flat_hand(side, wrist - limb[ELBOW]) if shape is None else shape
                )
                posture.is_unobserved[side] = True
        return posture


def _make_flat_hand(side: int, forearm: FloatArray) -> FloatArray:
    """Return a flat hand (21, 2), relative to its wrist, that points along `forearm` (2,)."""
    points = (FLAT_HAND.conj() if side == LEFT else FLAT_HAND) * np.exp(
        1j * np.arctan2(forearm[1], forearm[0])
    )
    return np.column_stack([points.real, points.imag])
