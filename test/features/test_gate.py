import pickle

import numpy as np
import pytest

from sign_perception.core.config.gate import GateConfig
from sign_perception.core.topology import LEFT, RIGHT
from sign_perception.features.gate import MotionGate
from sign_perception.features.holds import HoldDetector
from sign_perception.features.posture import Posture, compute_palm_centres
from sign_perception.features.word_inputs import build_word_inputs, sample_views

SHAPE = np.random.default_rng(0).normal(0, 0.08, (22, 2))
DOWN = (-0.5, 2.3)
CHEST = (-0.3, 0.9)
CHIN = (0.0, 0.3)
WAVE = [(0, DOWN), (1, DOWN), (1.3, CHEST), (1.7, CHIN), (2.1, CHEST), (2.4, DOWN), (3.5, DOWN)]


def make_postures(keyframes, fps=30, side=RIGHT, is_hidden=lambda stamp_s: False):
    """Yield postures of one hand that moves linearly between (time, position) `keyframes`."""
    times, positions = zip(*keyframes, strict=True)
    for stamp_s in np.arange(0, times[-1], 1 / fps):
        limbs = np.full((2, 22, 2), np.nan)
        if not is_hidden(stamp_s):
            position = [np.interp(stamp_s, times, axis) for axis in np.transpose(positions)]
            limbs[side] = (SHAPE + position) * (1 if side == RIGHT else -1, 1)
        yield Posture(stamp_s, limbs, np.full((2, 2), np.nan))


def segment_postures(postures):
    gate = MotionGate()
    return list(filter(None, [*map(gate.add_posture, postures), gate.flush_segment()]))


@pytest.mark.parametrize("fps", [10, 30, 60, 240])
def test_a_sign_is_found_at_the_same_times_at_any_frame_rate(fps):
    (sign,) = segment_postures(make_postures(WAVE, fps))
    assert (sign.start_s, sign.end_s) == pytest.approx((1.13, 2.27), abs=0.1)


def test_a_sign_is_reported_soon_after_the_hand_is_down():
    gate = MotionGate()
    (stamp_s,) = [posture.stamp_s for posture in make_postures(WAVE) if gate.add_posture(posture)]
    assert stamp_s < 2.5


def test_hands_that_move_at_rest_or_stay_still_while_raised_give_nothing():
    assert not segment_postures(make_postures([(0, DOWN), (1, (0.3, 2.0)), (1.5, DOWN), (3, DOWN)]))
    assert not segment_postures(make_postures([(0, CHEST), (5, CHEST)]))


def test_a_resting_hand_in_view_is_like_one_out_of_view():
    with_resting = list(make_postures(WAVE))
    for posture in with_resting:
        posture.limbs[LEFT] = SHAPE + np.array([0.5, 2.3])
    (visible,), (invisible,) = segment_postures(with_resting), segment_postures(make_postures(WAVE))
    np.testing.assert_array_equal(visible.sample_limbs(16), invisible.sample_limbs(16))


def test_stalled_frames_are_dropped():
    stalling = [*WAVE[:4], *((time + 0.5, position) for time, position in WAVE[3:])]
    (stalled,), (fluent,) = (
        segment_postures(make_postures(stalling)),
        segment_postures(make_postures(WAVE)),
    )
    assert stalled.end_s - fluent.end_s == pytest.approx(0.5, abs=0.04)
    assert stalled.moving_s - fluent.moving_s < 0.25


def test_a_hold_ends_a_sign_and_lowering_the_hand_is_no_second_sign():
    (sign,) = segment_postures(make_postures([*WAVE[:4], (4, CHIN), (4.6, DOWN), (6, DOWN)]))
    assert sign.end_s < 2


def test_a_briefly_lost_hand_is_interpolated():
    (sign,) = segment_postures(make_postures(WAVE, is_hidden=lambda stamp_s: 1.4 < stamp_s < 1.65))
    (whole,) = segment_postures(make_postures(WAVE))
    assert compute_palm_centres(sign.sample_limbs(16))[:, RIGHT] == pytest.approx(
        compute_palm_centres(whole.sample_limbs(16))[:, RIGHT], abs=0.35
    )


def test_a_left_dominant_sign_is_sampled_as_its_mirror_image():
    (left,), (right,) = (
        segment_postures(make_postures(WAVE, side=LEFT)),
        segment_postures(make_postures(WAVE)),
    )
    assert (left.dominant, right.dominant) == (LEFT, RIGHT)
    np.testing.assert_allclose(left.sample_limbs(16), right.sample_limbs(16))


def test_the_end_of_a_stream_closes_an_open_sign():
    (sign,) = segment_postures(make_postures(WAVE[:5]))
    assert sign.end_s == pytest.approx(2.1, abs=0.05)


def test_endless_movement_is_marked_and_needs_bounded_memory():
    gate, segments, sizes = MotionGate(), [], []
    for posture in make_postures([(step / 2, (CHEST, CHIN)[step % 2]) for step in range(240)]):
        segments.append(gate.add_posture(posture))
        if len(segments) % 100 == 0:
            sizes.append(len(pickle.dumps(gate)))
    assert {segment.overlong for segment in segments if segment} == {True}
    assert max(sizes) < 300_000


@pytest.mark.parametrize("seed", range(20))
def test_arbitrary_keypoints_give_finite_model_inputs(seed):
    rng = np.random.default_rng(seed)
    postures = []
    for stamp_s in np.cumsum(rng.choice([0, 0.001, 0.03, 0.1, 0.4], 200)):
        limbs = rng.normal(1, 1, (2, 1, 2)) + SHAPE * rng.integers(0, 2)
        limbs[rng.random(2) < 0.5] = np.nan
        postures.append(Posture(stamp_s, limbs, rng.normal(1.5, 1, (2, 2))))
    segments = segment_postures(postures)
    assert segments
    for segment in segments:
        limbs, weights = sample_views(segment)
        assert weights.sum() == pytest.approx(1)
        assert all(np.isfinite(values).all() for values in build_word_inputs(limbs).values())


def test_a_slow_movement_from_the_first_frame_opens_a_segment():
    (sign,) = segment_postures(make_postures([(0, CHEST), (2, CHIN), (3, CHIN)]))
    assert sign.moving_s > 1.5


def test_a_movement_after_a_hold_is_marked():
    keyframes = [*WAVE[:4], (2.7, CHIN), (3.1, (-0.8, 0.3)), (4, (-0.8, 0.3))]
    assert [s.follows_hold for s in segment_postures(make_postures(keyframes))] == [False, True]


def test_a_pose_gives_one_hold_each_time_that_it_appears():
    detector = HoldDetector(GateConfig())
    postures = make_postures([(0, CHEST), (9, CHEST)], is_hidden=lambda stamp_s: 4 < stamp_s < 5)
    holds = [detector.add_posture(posture, is_moving=False) for posture in postures]
    assert [hold.start_s for hold in holds if hold] == pytest.approx([0, 5], abs=0.05)
    assert detector.flush_hold() is None
