"""Posture estimation from boxes, so that the motion gate works with a tracker without keypoints."""

import numpy as np

from sign_perception.core.observation import Box, Observation
from sign_perception.features.crops import get_part_boxes
from sign_perception.features.posture import ELBOW, BodyNormalizer, Posture

FACE_HEIGHTS_PER_BODY_UNIT = 1.75


def estimate_body_unit_px(face: Box) -> float:
    return max(FACE_HEIGHTS_PER_BODY_UNIT * face.size[1], 1.0)


class BoxNormalizer(BodyNormalizer):
    """A `BodyNormalizer` that puts every keypoint of a limb at the centre of its hand's box."""

    def compute_posture(self, observation: Observation) -> Posture | None:
        face, *hands = get_part_boxes(observation)
        if face is None:
            return None
        self.update_reference(face, estimate_body_unit_px(face), observation.stamp_s)
        centres = self.to_body_units(
            np.array([box.centre if box else (np.nan,) * 2 for box in hands])
        )
        return Posture(observation.stamp_s, centres[:, None].repeat(ELBOW + 1, axis=1), centres)
