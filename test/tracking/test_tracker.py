import cv2
import numpy as np
import pytest

from sign_perception import SignPerceptionError, Tracker
from sign_perception.core.keypoint_layout import decode_table, encode_table
from sign_perception.core.topology import RIGHT
from sign_perception.datasets.takes import read_takes
from sign_perception.sources.sim import figure
from sign_perception.sources.video import open_video
from support.scenes import compute_error_px, project_hand

FINGERS_OUTSIDE_IMAGE = "79%: the fingers are below the image in the first 12 of 84 frames"


def has_hand(observation):
    return any(hand is not None for hand in observation.hands)


def test_only_visible_hand_is_the_signers_right(tracker, signing_rgb, signing_limbs):
    observation = tracker.track(signing_rgb, 0)
    assert observation.left_hand is None
    assert compute_error_px(observation.right_hand, project_hand(signing_limbs[RIGHT])) < 8
    assert observation.face_box.centre == pytest.approx(figure.FACE_PX, abs=15)
    assert observation.boxes["right_hand"].score > 0.8


def test_mirrored_image_shows_a_left_hand(tracker, signing_rgb):
    observation = tracker.track(signing_rgb[:, ::-1], 0)
    assert observation.right_hand is None
    assert observation.left_hand is not None


def test_distant_signer_is_tracked(tracker, signing_rgb, signing_limbs):
    small = cv2.resize(signing_rgb, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 100, 188, 192, 192, cv2.BORDER_REPLICATE)
    expected = project_hand(signing_limbs[RIGHT]) * 0.4 + (192, 100)
    assert compute_error_px(tracker.track(padded, 0).right_hand, expected) < 5


@pytest.mark.parametrize(
    ("frame", "stamp_s", "cause"),
    [
        (np.zeros((48, 64), np.uint8), 0, "uint8 RGB"),
        (np.zeros((48, 64, 3)), 0, "float64"),
        (np.zeros((0, 64, 3), np.uint8), 0, "uint8 RGB"),
        (np.zeros((1, 9000, 3), np.uint8), 0, "over the limit"),
        (None, 0, "NumPy array"),
        (np.zeros((48, 64, 3), np.uint8), float("nan"), "stamp"),
    ],
)
def test_invalid_frame_raises_with_its_cause(tracker, frame, stamp_s, cause):
    with pytest.raises(SignPerceptionError, match=cause):
        tracker.track(frame, stamp_s)


def test_observation_round_trips_through_its_table(tracker, signing_rgb):
    observation = tracker.track(signing_rgb, 2.5)
    decoded = decode_table(encode_table(observation), 2.5)
    assert (decoded.size_px, decoded.signer_id) == ((640, 480), observation.signer_id)
    assert decoded.left_hand is None
    assert decoded.right_hand == pytest.approx(observation.right_hand, abs=1e-3)
    assert decoded.face_box == pytest.approx(observation.face_box, abs=1e-3)
    assert decode_table(encode_table(None), 0) is None


def test_table_of_another_version_raises():
    table = encode_table(None)
    table[0, 3] += 1
    with pytest.raises(SignPerceptionError, match="layout version 1"):
        decode_table(table, 0)


def test_default_tracker_agrees_with_the_published_networks(please, please_observations):
    thorough_tracker, errors_px = Tracker(thorough=True), []
    for frame, (observation, _) in zip(please[20:70], please_observations[20:70], strict=True):
        expected = thorough_tracker.track(*frame).right_hand
        if expected is not None and observation.right_hand is not None:
            errors_px.append(compute_error_px(observation.right_hand, expected))
    assert len(errors_px) > 30
    assert np.median(errors_px) < 2.5


@pytest.mark.data
def test_close_ups_give_a_hand_and_seldom_a_body(tracker, data):
    photos = read_takes(data / "lse_letters_photos")[::9]
    observations = [tracker.track(cv2.imread(str(photo.path))[..., ::-1], 0) for photo in photos]
    assert all(observation and has_hand(observation) for observation in observations)
    assert not any(observation.rotation_deg for observation in observations)
    assert np.mean([observation.body is None for observation in observations]) > 0.8


@pytest.fixture(scope="module", params=["1", "4"], ids="{}m".format)
def wave_observations(request, data):
    take = next(
        take
        for take in read_takes(data / "robot_gestures_video")
        if (take.label, take.columns["distance_m"]) == ("greeting", request.param)
    )
    tracker = Tracker()
    return [tracker.track(*frame) for frame in open_video(take.path).frames]


@pytest.mark.data
def test_real_hand_is_tracked_while_it_waves(wave_observations):
    assert all(observation.face_box for observation in wave_observations)
    waving = wave_observations[len(wave_observations) // 4 :]
    assert np.mean([has_hand(observation) for observation in waving]) > 0.95


@pytest.mark.data
@pytest.mark.parametrize(
    "wave_observations",
    [pytest.param("1", marks=pytest.mark.xfail(strict=True, reason=FINGERS_OUTSIDE_IMAGE)), "4"],
    indirect=True,
)
def test_real_hand_is_tracked_through_the_whole_clip(wave_observations):
    assert np.mean([has_hand(observation) for observation in wave_observations]) > 0.9


def test_reversed_view_of_a_bgr_frame_is_tracked_like_a_copy(tracker, signing_rgb):
    expected = tracker.track(signing_rgb, 0).right_hand
    tracker.reset()
    bgr = signing_rgb[..., ::-1].copy()
    assert (tracker.track(bgr[..., ::-1], 0).right_hand == expected).all()
