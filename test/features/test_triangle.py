import numpy as np
import pytest

from sign_perception.features.triangle import (
    TriangleStream,
    compute_shape_features,
    compute_triangle_features,
    get_triangle_corners,
)

FIGURE_10 = [
    ([0.286, 0.340, 0.374], [0.33, 0.41, 0.26]),
    ([0.295, 0.338, 0.367], [0.33, 0.39, 0.27]),
    ([0.286, 0.346, 0.368], [0.35, 0.39, 0.26]),
]


@pytest.mark.parametrize(("sides", "angles"), FIGURE_10)
def test_sides_of_figure_10_give_its_angles(sides, angles):
    features = compute_shape_features(np.array(sides))
    # The paper truncates its angles to two decimals and lists them from the second side's on.
    assert features[[4, 5, 3]] == pytest.approx(angles, abs=0.011)


def test_features_of_a_3_4_5_triangle_are_in_the_order_of_table_2():
    left, right = (0, 4), (3, 0)
    (features,) = compute_triangle_features(np.array([[left, right]], float))
    inner = np.array([90, 36.8699, 53.1301]) / 180
    expected = [5 / 12, 3 / 12, 4 / 12, *inner, *(1 - inner), 2.4 / 12, 6 / 144, 0, 0]
    assert features == pytest.approx(expected, abs=1e-5)


def test_movement_is_the_signed_change_over_the_largest_distance_so_far():
    hands = np.array([[(0, 2), (distance, 0)] for distance in (2, 4, 1)], float)
    assert compute_triangle_features(hands)[:, 11:] == pytest.approx(
        np.array([[0, 0], [0.5, 0], [-0.75, 0]])
    )


def test_distance_from_the_camera_does_not_matter():
    hands = np.random.default_rng(0).normal(size=(16, 2, 2))
    assert compute_triangle_features(hands * 7) == pytest.approx(
        compute_triangle_features(hands), abs=1e-6
    )


def test_collinear_and_coincident_points_give_finite_features():
    hands = np.random.default_rng(0).integers(-1, 2, (500, 2, 2)).astype(np.float32)
    features = compute_triangle_features(hands)
    assert np.isfinite(features).all()
    assert abs(features).max() <= 1.001


def test_stream_agrees_with_the_batch_though_a_hand_is_out_of_view(please_observations):
    assert any(observation.left_hand is None for observation, _ in please_observations)
    stream = TriangleStream()
    streamed = np.array(
        [stream.compute_features(observation) for observation, _ in please_observations]
    )
    corners = np.array(
        [get_triangle_corners(observation) for observation, _ in please_observations]
    )
    assert streamed == pytest.approx(compute_triangle_features(corners[:, 1:] - corners[:, :1]))
    assert stream.compute_features(None) is None
