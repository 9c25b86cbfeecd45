import numpy as np

from sign_perception.core.topology import LEFT, RIGHT
from sign_perception.sources.sim import figure
from support.scenes import compute_error_px, project_hand


def test_hand_that_stops_abruptly_is_refined_until_its_crop_fits(
    tracker, signing_rgb, signing_limbs
):
    tracker.track(signing_rgb, 0)
    moved = figure.Figure().draw_frame(signing_limbs + np.array([0.15, 0, 0]))
    first, *_, refined, last = (tracker.track(moved, n / 30).right_hand for n in range(1, 6))
    assert compute_error_px(first, refined) > 0.3
    assert (refined == last).all()


def test_sides_survive_crossing_hands(tracker, signing_limbs):
    renderer, checked_count = figure.Figure(), 0
    for index, shift in enumerate(np.interp(range(70), [0, 30, 40, 70], [-0.6, 0.4, 0.4, -0.6])):
        limbs = signing_limbs[[RIGHT, RIGHT]]
        limbs[:, :21, 0] += shift
        limbs[:, 21, 0] += shift / 4
        limbs[LEFT] = limbs[LEFT] * (-1, 1, 1) + (0, 0.3, 0)
        observation = tracker.track(renderer.draw_frame(limbs), index / 30)
        for side, hand in enumerate(observation.hands):
            if hand is not None and abs(shift) > 0.3:
                assert compute_error_px(hand, project_hand(limbs[side])) < 25
                checked_count += 1
    assert checked_count > 60
