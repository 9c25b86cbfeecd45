import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sign_perception.core.keypoint_layout import HAND_ROWS
from sign_perception.core.observation import compute_hand_size
from sign_perception.core.track import Track
from sign_perception.datasets.screening import TrackArrays
from sign_perception.model_store.taught_examples import extract_word
from support.takes import make_sign_track

FRAME_INDICES = st.integers(0, 110)


@pytest.mark.parametrize("word", ["yes", "please"])
def test_ordinary_take_is_clear_and_its_hand_sizes_equal_those_of_its_observations(word):
    arrays = TrackArrays(track := make_sign_track(word))
    hands_by_frame = [observation.hands for observation, _ in track.decode_observations()]
    sizes = [[compute_hand_size(h) for h in hands if h is not None] for hands in hands_by_frame]
    assert arrays.compute_hand_sizes_px() == pytest.approx(list(map(max, filter(None, sizes))))
    assert arrays.has_clear_word()


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    word=st.sampled_from(["yes", "please"]),
    frames=st.lists(FRAME_INDICES, min_size=2, max_size=2).map(sorted),
    lost_frames=st.lists(FRAME_INDICES, min_size=2, max_size=2).map(sorted),
    step=st.integers(1, 4),
    time_scale=st.sampled_from([0.2, 1, 1, 3, 8]),
)
def test_gate_finds_a_usable_sign_in_every_clear_take(word, frames, lost_frames, step, time_scale):
    track, selection = make_sign_track(word), slice(*frames, step)
    for rows in HAND_ROWS:
        track.tables[slice(*lost_frames), rows] = np.nan
    track = Track(track.stamps_s[selection] * time_scale, track.tables[selection])
    assert not TrackArrays(track).has_clear_word() or not extract_word(track).is_imputed
