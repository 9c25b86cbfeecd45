"""The visitor's view of the camera."""

import numpy as np

from sign_perception.core.observation import Observation
from sign_perception.drawing.preview import draw_preview


def test_the_image_and_its_hands_are_mirrored_and_reduced_together():
    rgb = np.zeros((720, 1280, 3), np.uint8)
    rgb[:, :100, 0] = 200
    hand = np.tile([300.0, 400, 0], (21, 1))
    preview = draw_preview(rgb, Observation(0, (1280, 720), None, (hand, None)))
    assert preview.shape == (360, 640, 3)
    assert preview[0, [0, -1], 0].tolist() == [0, 200]
    assert np.argwhere(preview[..., 1] > 128).mean(axis=0).round().tolist() == [200, 489]
    assert not rgb[..., 1].any()
