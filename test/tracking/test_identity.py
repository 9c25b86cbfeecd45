import numpy as np
import pytest

from sign_perception.sources.video import open_video
from support.scenes import remove_signer, translate_image


def track_signer_ids(tracker, images, start_s=0):
    """Return the signer id, or None, for each of `images` at 10 fps."""
    observations = [tracker.track(rgb, start_s + index / 10) for index, rgb in enumerate(images)]
    return [observation and observation.signer_id for observation in observations]


@pytest.fixture(scope="module")
def other_rgb(resting_rgb):
    """The same figure in a shirt of another colour."""
    rgb = resting_rgb.copy()
    is_shirt = abs(rgb.astype(int) - rgb[330, 320]).max(axis=2) < 40
    rgb[is_shirt] = (150, 40, 40)
    return rgb


@pytest.mark.parametrize(("occluded_count", "expected_id"), [(3, 1), (12, 1), (25, 2)])
def test_id_survives_only_a_short_occlusion(tracker, signing_rgb, occluded_count, expected_id):
    grey = np.full_like(signing_rgb, 128)
    ids = track_signer_ids(tracker, [signing_rgb] * 3 + [grey] * occluded_count + [signing_rgb] * 4)
    assert (ids[0], ids[2 + occluded_count], ids[-1]) == (1, None, expected_id)


@pytest.mark.parametrize("start_s", [0.2, 1.5, 60, -60])
def test_id_changes_with_the_person_at_any_gap(tracker, resting_rgb, other_rgb, start_s):
    assert track_signer_ids(tracker, [resting_rgb] * 2) == [1, 1]
    assert track_signer_ids(tracker, [other_rgb] * 3, start_s)[-1] == 2


def test_id_survives_a_short_gap_in_the_stamps(tracker, resting_rgb):
    assert [tracker.track(resting_rgb, stamp_s).signer_id for stamp_s in (0, 1.5)] == [1, 1]


def test_similar_person_at_another_position_gets_a_new_id(tracker, resting_rgb):
    left, right = (translate_image(resting_rgb, x_px) for x_px in (-170, 170))
    ids = track_signer_ids(tracker, [left] * 2 + [remove_signer(left)] * 4 + [right] * 4)
    assert (ids[0], ids[-1]) == (1, 2)


def test_reset_restarts_the_ids(tracker, resting_rgb):
    assert [tracker.track(resting_rgb, stamp_s).signer_id for stamp_s in (0, 60)] == [1, 2]
    tracker.reset()
    assert tracker.track(resting_rgb, 120).signer_id == 1


@pytest.mark.data
@pytest.mark.parametrize(("name", "expected_id"), [("yes", 1), ("book", 2), ("please", 2)])
def test_real_people_are_told_apart_after_an_occlusion(tracker, data, name, expected_id):
    first, second = (
        next(open_video(data / "asl_webcam_video" / f"{stem}.mkv").frames).rgb
        for stem in ("help", name)
    )
    ids = track_signer_ids(tracker, [first] * 2 + [np.full_like(first, 128)] * 3 + [second] * 3)
    assert (ids[0], ids[-1]) == (1, expected_id)
