"""The augmentation of the triangle paper's Table 1."""

import numpy as np

from sign_perception.features.crops import attach_crops
from sign_perception.papers.channels import ChannelSequence, FrameRegions
from sign_perception.training.papers.image_augmentation import (
    IDENTITY,
    TABLE_1,
    render_images,
    sample_augmentation,
)


def test_augmentation_keeps_to_table_1_and_is_the_same_for_every_frame(please, please_observations):
    rng = np.random.default_rng(0)
    draws = [sample_augmentation(rng) for _ in range(400)]
    for name, (low, high) in TABLE_1.items():
        applied = [draw[name] for draw in draws if draw[name] not in (0, 1)]
        assert 160 < len(applied) < 240
        assert low <= min(applied) < max(applied) <= high
    sequence = ChannelSequence(
        [FrameRegions.from_observation(attach_crops(please_observations[60][0], please[60].rgb))]
        * 3,
        1,
    )
    for channel in ("hands", "face"):
        first, *rest = render_images(sequence, channel, draws[0])
        assert all(np.array_equal(first, other) for other in rest)
        moved = render_images(sequence, channel, IDENTITY | {"zoom": 1.2, "shift_x": 0.15}).astype(
            int
        )
        assert (abs(moved - render_images(sequence, channel)).max() > 1) == (channel == "face")
