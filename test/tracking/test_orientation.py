from dataclasses import replace

import numpy as np
import pytest

from sign_perception import SignPerceptionError, Tracker
from sign_perception.core.keypoint_layout import decode_table, encode_table
from sign_perception.core.rotation import rotate_image
from sign_perception.features.crops import extract_crops
from sign_perception.tracking.photo_tracker import PhotoTracker
from support.scenes import compute_error_px, remove_signer


def mount_camera(rgb, rotation_deg):
    """Return the image of a camera whose frames need the clockwise `rotation_deg`."""
    return np.rot90(rgb, rotation_deg // 90)


@pytest.mark.parametrize("rotation_deg", [90, 180, 270])
def test_rotated_camera_gives_upright_keypoints_and_crops(tracker, signing_rgb, rotation_deg):
    expected, camera_rgb = tracker.track(signing_rgb, 0), mount_camera(signing_rgb, rotation_deg)
    tracker.reset()
    observation = tracker.track(camera_rgb, 0)
    assert (observation.rotation_deg, observation.size_px) == (rotation_deg, (640, 480))
    assert compute_error_px(observation.right_hand, expected.right_hand) < 1
    assert (rotate_image(camera_rgb, rotation_deg) == signing_rgb).all()
    expected_crops = extract_crops(replace(observation, rotation_deg=0), signing_rgb)
    assert (extract_crops(observation, camera_rgb) == expected_crops).all()
    assert decode_table(encode_table(observation), 0).rotation_deg == rotation_deg

    points = np.rint(observation.right_hand[:, :2]).astype(int)
    camera_x, camera_y = observation.to_camera_points(points).astype(int).T
    assert (camera_rgb[camera_y, camera_x] == signing_rgb[points[:, 1], points[:, 0]]).all()
    box = observation.to_camera_box(observation.boxes["right_hand"])
    assert box.left < camera_x.min() < camera_x.max() < box.right
    assert box.top < camera_y.min() < camera_y.max() < box.bottom


def test_rotation_is_found_on_arrival_kept_in_an_empty_room_and_corrected(tracker, signing_rgb):
    empty, rotations_deg = remove_signer(signing_rgb), []
    scenes = [(empty, 180), (signing_rgb, 180), (empty, 180), (signing_rgb, 0)]
    for index, (rgb, rotation_deg) in enumerate(scenes):
        tracker.track(mount_camera(rgb, rotation_deg), index / 2)
        rotations_deg.append(tracker.rotation_deg)
    assert rotations_deg == [0, 180, 180, 0]


def test_fixed_rotation_is_never_changed(signing_rgb):
    camera_rgb = mount_camera(signing_rgb, 90)
    assert Tracker(rotation="0").track(camera_rgb, 0).size_px == (480, 640)
    upright = Tracker(rotation=90).track(camera_rgb, 0)
    assert (upright.rotation_deg, upright.size_px) == (90, (640, 480))
    photo = PhotoTracker(rotation="90").track_photo(camera_rgb)[0]
    assert compute_error_px(photo.right_hand, upright.right_hand) < 8


def test_invalid_rotation_raises_with_the_choices():
    with pytest.raises(SignPerceptionError, match="auto, 0, 90, 180, 270"):
        Tracker(rotation=45)
