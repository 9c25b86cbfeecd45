"""The drawings that the LSE paper's networks train on. TensorFlow is not needed."""

import numpy as np
import pytest

from sign_perception.training.papers.letter_batches import LetterBatchSampler, LetterExample
from sign_perception.training.papers.tables import Duration
from support.spelling import HandScript
from support.takes import make_sign_track


def list_observations(frames):
    return [
        observation
        for observation, _ in frames
        if observation and observation.right_hand is not None
    ]


@pytest.mark.parametrize("trails", [False, True])
@pytest.mark.parametrize("is_sequential", [False, True])
def test_batches_are_seeded_and_have_trails_only_on_request(is_sequential, trails):
    close_up = list_observations(HandScript("ssp").form_letter("l", 1).make_observations())
    with_body = list_observations(make_sign_track("please").decode_observations())
    examples = [
        LetterExample(label, "signer", frames)
        for label, frames in zip("abc", (close_up[:1], close_up, with_body), strict=True)
    ]
    sampler = LetterBatchSampler(examples, 12, is_sequential=is_sequential, trails=trails)
    (drawings, targets), (repeated, _) = (sampler(np.random.default_rng(0)) for _ in range(2))
    assert np.array_equal(drawings, repeated)
    assert (drawings.ndim, targets.any(axis=0).all()) == (4 + is_sequential, True)
    assert len({drawing.tobytes() for drawing in drawings if drawing.any()}) == 12
    assert drawings[..., 1].any() == trails


@pytest.mark.parametrize(
    ("take_count", "epochs", "expected"),
    [(10, None, 300), (200, None, 1500), (10_000, None, 40_000), (200, 2, 40)],
)
def test_a_small_dataset_gets_more_epochs_than_the_papers(take_count, epochs, expected):
    assert Duration(40, 1500).count_steps(take_count, 10, epochs) == expected
