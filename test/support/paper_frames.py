"""Synthetic frames for the triangle paper's preprocessing."""

import numpy as np

from sign_perception.papers.channels import FrameRegions


def make_frames(heights_px, scores_by_index=None):
    """Return frames in which one hand rests and the other is at each of `heights_px`.

    The images are 512 pixels high, as in the paper, and each frame's stamp is its index.
    """
    crops = tuple(np.full((100, 100, 3), grey, np.uint8) for grey in (50, 100, 200))
    return [
        FrameRegions(
            index,
            (512, 512),
            np.array([[256.0, 0], [400, 500], [256, height_px]]),
            np.array((scores_by_index or {}).get(index, (0.9, 0.9, 0.9))),
            crops,
        )
        for index, height_px in enumerate(heights_px)
    ]
