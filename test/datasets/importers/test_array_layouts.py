import numpy as np
import pytest

from sign_perception.datasets.importers.arrays import read_array_takes, read_array_tracks
from sign_perception.datasets.importers.hand_clips import MISSING
from sign_perception.datasets.importers.hand_slots import sort_hands


def test_shuffled_hands_are_sorted_by_continuity_where_their_shape_misleads():
    x = np.linspace(-0.5, 0.5, 40)
    positions = np.stack([np.c_[-x, x * 0 + 1], np.c_[x, x * 0 + 0.6]], axis=1)
    hands = positions[:, :, None].repeat(21, axis=2)
    log_odds = np.tile([-2.0, 2.0], (40, 1))
    log_odds[18:22] *= -1
    swaps = np.random.default_rng(0).integers(0, 2, 40)
    order = np.arange(40)[:, None], np.c_[swaps, 1 - swaps]
    assert np.array_equal(sort_hands(hands[order], log_odds[order]), hands)


def test_webcam_arrays_keep_their_sides_and_aspect_and_get_the_datasets_kinds(tmp_path):
    pose, hands = np.full((6, 33, 2), 1000, np.int16), np.full((6, 2, 21, 2), MISSING, np.int16)
    hands[:, 1], pose[2:] = (500, 1000), MISSING
    np.savez(tmp_path / "keypoints.npz", pose=pose, hands=hands)
    rows = ["idle,idle,0", "yes,word,2", "3,digit,4"]
    (tmp_path / "index.csv").write_text(
        "label,kind,start,frames,aspect\n" + "".join(f"{row},2,1.5\n" for row in rows)
    )
    columns = [(take.row["label"], take.row["kind"]) for take in read_array_takes(tmp_path)]
    assert columns == [("(none)", "word"), ("yes", "word"), ("3", "letter")]
    observations = [track.decode_observations()[0][0] for _, track in read_array_tracks(tmp_path)]
    for observation in observations:
        assert (observation.size_px, observation.left_hand) == ((720, 480), None)
        assert observation.right_hand[0, :2] == pytest.approx((180, 240), abs=0.01)
    # A word with no pose gets a synthetic body, without which it has no body units.
    assert [observation.body is not None for observation in observations] == [True, True, False]
