"""The inputs of a word network, which are the same in training and in recognition."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.features.posture import compute_palm_centres
from sign_perception.features.segment import Segment, mirror_limbs
from sign_perception.features.triangle import compute_triangle_features

FRAME_COUNT = 16
DENSE_FRAME_COUNT = 46
"""Three samples for each interval between frames, from which temporal crops are chosen."""
CROPS = ((0, 45), (4, 41), (2, 36), (7, 45))
RESTING_PALMS = np.array([[0.6, 2.3], [-0.6, 2.3]], np.float32)
"""The triangle's corners for missing hands, so that resting and out of view are equivalent."""


def sample_views(segment: Segment) -> tuple[FloatArray, FloatArray]:
    """Return limbs (V, 16, 2, 22, 2) of the temporal crops and a mirror image, and weights (V,)."""
    indices = np.rint([np.linspace(*crop, FRAME_COUNT) for crop in CROPS]).astype(int)
    crops = segment.sample_limbs(DENSE_FRAME_COUNT)[indices]
    ambiguity = segment.ambiguity
    weights = [(1 - ambiguity) / len(CROPS)] * len(CROPS) + [ambiguity]
    return np.concatenate([crops, mirror_limbs(crops[1:2])]), np.array(weights)


def build_word_inputs(limbs: FloatArray) -> dict[str, FloatArray]:
    """Return the network's named inputs for `limbs` (N, 16, 2, 22, 2), NaN for a missing hand."""
    is_visible = ~np.isnan(limbs[..., 0, :1])
    triangle = compute_triangle_features(
        np.where(is_visible, compute_palm_centres(limbs), RESTING_PALMS)
    )
    inputs = {
        "limbs": np.where(np.isnan(limbs), 0, limbs),
        "seen": is_visible[..., 0],
        "triangle": triangle,
    }
    return {name: values.astype(np.float32) for name, values in inputs.items()}
