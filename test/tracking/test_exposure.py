import cv2
import numpy as np
import pytest

from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.core.topology import RIGHT
from sign_perception.tracking.exposure import ExposureMeter
from sign_perception.tracking.frame_view import FrameView
from support.scenes import compute_error_px, project_hand, remove_signer


def change_light(rgb, gain, offset=0):
    return cv2.convertScaleAbs(rgb, alpha=gain, beta=offset)


@pytest.mark.parametrize(("gain", "offset"), [(1 / 8, 0), (1 / 5, 130)], ids=["dark", "glare"])
def test_low_contrast_gives_the_same_hand(tracker, signing_rgb, signing_limbs, gain, offset):
    observation = tracker.track(change_light(signing_rgb, gain, offset), 0)
    assert compute_error_px(observation.right_hand, project_hand(signing_limbs[RIGHT])) < 8
    assert (tracker.is_too_dark, tracker.lighting_problem) == (False, "")


@pytest.mark.parametrize(("gain", "has_curve"), [(1, False), (1 / 6, True)])
def test_only_low_contrast_is_stretched(signing_rgb, gain, has_curve):
    meter, rgb = ExposureMeter(config=TrackingConfig()), change_light(signing_rgb, gain)
    meter.measure_frame(FrameView(rgb), 0, None, [])
    assert (meter.tone_curve is not None) == has_curve
    assert np.ptp(meter.tone_curve[rgb] if has_curve else rgb) > 150


def test_empty_image_is_too_dark_only_without_light(tracker, signing_rgb):
    empty, results = remove_signer(signing_rgb), []
    for index, gain in enumerate([1, 0.05, 1]):
        assert tracker.track(change_light(empty, gain), index / 2) is None
        results.append((tracker.is_too_dark, "too dark" in tracker.lighting_problem))
    assert results == [(False, False), (True, True), (False, False)]


def test_overexposed_signer_has_no_hands_until_the_exposure_recovers(tracker, signing_rgb):
    assert tracker.track(signing_rgb, 0).right_hand is not None
    observation = tracker.track(change_light(signing_rgb, 2.0), 0.25)
    assert observation.hands == (None, None)
    assert "overexposed" in tracker.lighting_problem
    observations = [tracker.track(signing_rgb, index / 2) for index in range(1, 7)]
    assert observations[0].right_hand is None
    assert observations[-1].right_hand is not None
