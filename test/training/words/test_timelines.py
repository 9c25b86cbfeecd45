import numpy as np

from sign_perception.core.topology import LEFT, RIGHT
from sign_perception.features.segment import Segment
from sign_perception.training.words.timelines import Kind, TimelineSampler


def make_segment(y):
    """Return a right hand that moves from x = 0 to x = 1 at the height `y`."""
    limbs = np.full((20, 2, 22, 2), np.nan)
    limbs[:, RIGHT] = np.column_stack([np.linspace(0, 1, 20), np.full(20, y)])[:, None]
    return Segment(0, 1, np.linspace(0, 1, 20), limbs)


def sample_paths(kind):
    """Return 200 wrist paths of the example at height 0.5, between those at 0 and 1."""
    sampler = TimelineSampler([make_segment(y) for y in (0, 0.5, 1)])
    triples, kinds = np.tile([0, 1, 2], (200, 1)), np.full(200, kind)
    limbs = sampler.sample_limbs(triples, kinds, np.random.default_rng(0))
    assert np.isnan(limbs[:, :, LEFT]).all()
    return limbs[:, :, RIGHT, 0]


def test_a_cropped_sign_keeps_its_direction_and_a_repeated_one_returns():
    assert (np.diff(sample_paths(Kind.CROPPED).real) > -1e-5).all()
    assert (np.diff(sample_paths(Kind.REPEATED).real).min(axis=1) < -0.05).mean() > 0.95


def test_a_sign_in_a_sentence_reaches_at_most_halfway_to_its_neighbours():
    heights = sample_paths(Kind.IN_SENTENCE).imag
    assert 0.24 < heights.min() < 0.3 < 0.7 < heights.max() < 0.76


def test_a_row_across_two_signs_starts_in_one_and_ends_in_the_next():
    assert np.allclose(sample_paths(Kind.ACROSS_TWO).imag[:, [0, -1]], (0.5, 1), atol=1e-3)


def test_a_held_pose_does_not_move():
    assert np.ptp(sample_paths(Kind.HELD).real, axis=1).max() < 1e-5
