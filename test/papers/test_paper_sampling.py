"""The triangle paper's selection of 16 frames."""

from dataclasses import replace

import numpy as np
import pytest

from sign_perception.papers.paper_sampling import sample_paper_sequence
from sign_perception.training.papers.image_augmentation import render_images
from support.paper_frames import make_frames


def get_stamps(sequence):
    return [frame.stamp_s for frame in sequence.frames]


def test_a_long_clip_is_sampled_at_its_step():
    sequence = sample_paper_sequence(make_frames(500 - 6 * np.arange(39)))
    assert (get_stamps(sequence), sequence.dominant) == (list(range(2, 34, 2)), 1)


def test_rests_and_stalls_are_dropped_and_the_step_is_reduced():
    heights = [500] * 12 + [480, 460, 440] + [440] * 10 + list(range(420, 100, -20))
    assert get_stamps(sample_paper_sequence(make_frames(heights))) == [
        12,
        13,
        14,
        15,
        16,
        *range(25, 36),
    ]


@pytest.mark.parametrize(("moving_count", "is_kept"), [(11, True), (10, False)])
def test_a_short_clip_is_padded_with_zeros_or_discarded(moving_count, is_kept):
    sequence = sample_paper_sequence(make_frames(500 - 20 * np.arange(moving_count + 1)))
    assert (sequence is not None) == is_kept
    assert (
        not is_kept
        or sequence.compute_triangle_channel().any(axis=1).tolist() == [True] * 11 + [False] * 5
    )


def test_a_low_confidence_face_or_hand_is_imputed_except_for_the_dominant_hand():
    low_scores = {3: (0.54, 0.9, 0.9), 5: (0.9, 0.54, 0.9), 7: (0.9, 0.9, 0.54)}
    stamps = get_stamps(sample_paper_sequence(make_frames(500 - 20 * np.arange(15), low_scores)))
    assert stamps == [index for index in range(1, 15) if index != 7]


def test_hands_keep_their_identity_by_the_nearest_centroid():
    frames = make_frames(500 - 20 * np.arange(17))
    frames[8:] = [
        replace(
            frame, centres=frame.centres[[0, 2, 1]], crops=(frame.crops[0], *frame.crops[:0:-1])
        )
        for frame in frames[8:]
    ]
    images = render_images(sample_paper_sequence(frames), "hands")
    assert images.shape == (16, 100, 200, 3)
    assert (images[:, 0, [0, -1], 0] == (200, 100)).all()
