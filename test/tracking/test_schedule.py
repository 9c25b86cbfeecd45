import numpy as np

from sign_perception.tracking.weights import BODY_NETWORK
from support.scenes import remove_signer, translate_image


def add_camera_motion(frames):
    return [
        (translate_image(rgb, 110 * np.sin(3 * stamp_s), 35 * np.sin(4 * stamp_s)), stamp_s)
        for rgb, stamp_s in frames
    ]


def test_camera_motion_neither_creates_nor_hides_a_sign(recognize_frames, please, signing_rgb):
    assert (
        recognize_frames(add_camera_motion((signing_rgb, index / 15) for index in range(38))) == []
    )
    assert recognize_frames(add_camera_motion(please)) == ["please"]


def test_static_empty_room_is_seldom_searched(tracker, signing_rgb):
    initial_count = sum(tracker.call_counts.values())
    background = remove_signer(signing_rgb)
    assert not any(tracker.track(background, index / 30) for index in range(150))
    assert sum(tracker.call_counts.values()) - initial_count <= 9
    assert tracker.track(signing_rgb, 5.0)


def test_no_body_remains_on_the_wall_after_the_signer_has_left(tracker, signing_rgb):
    assert tracker.track(signing_rgb, 0)
    assert tracker.track(remove_signer(signing_rgb), 0.5) is None


def test_still_signer_needs_the_body_network_once_a_second(tracker, signing_rgb):
    tracker.track(signing_rgb, 0)
    initial_count = tracker.call_counts[BODY_NETWORK]
    assert all(tracker.track(signing_rgb, index / 30) for index in range(1, 91))
    assert tracker.call_counts[BODY_NETWORK] - initial_count == 3
