"""Continuous streams: signs in a row, late stamps, and settings that change during a sign."""

from itertools import pairwise

import numpy as np
import pytest

from sign_perception import Pipeline, SignPerceptionError
from sign_perception.features.segment import find_core_frames
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.sim import figure
from sign_perception.sources.sim.signer import get_rest_limbs, load_tracks
from support.scenes import get_words


def render_continuous_signs(labels):
    """Return frames of each sign's core, joined by fast transitions with no rest."""
    tracks, rest = load_tracks(), get_rest_limbs()
    cores = [tracks[label][find_core_frames(tracks[label][..., :2])] for label in labels]
    script = [rest] * 10
    for part in [*cores, [rest] * 20]:
        script += [*np.linspace(script[-1], part[0], 7)[1:-1], *part]
    renderer = figure.Figure()
    return [(renderer.draw_frame(limbs), index / 30) for index, limbs in enumerate(script)]


def add_observations(recognizer, observations):
    return [event for stamped in observations for event in recognizer.add_observation(*stamped)]


def test_signs_in_a_row_are_recognised_in_order_beyond_the_maximum_segment_length():
    labels = ["please", "help", "sorry", "eat", "please", "yes", "sorry", "help"]
    pipeline, frames = Pipeline(), render_continuous_signs(labels)
    events = [event for frame in frames for event in pipeline.feed(*frame) if event.word]
    assert frames[-1][1] > 8
    assert get_words(events) == labels
    assert all(earlier.end <= later.start for earlier, later in pairwise(events))


def test_vocabulary_change_discards_the_current_sign_and_applies_to_the_next(please_observations):
    recognizer, middle = load_recognizer(vocabulary="yes,no"), len(please_observations) * 2 // 5
    events = add_observations(recognizer, please_observations[:middle])
    recognizer.update_settings(vocabulary="please,sorry")
    assert events + add_observations(recognizer, please_observations[middle:]) == []
    assert get_words(add_observations(recognizer, please_observations)) == ["please"]


def test_invalid_settings_change_nothing(please_observations):
    recognizer = load_recognizer(mode="letters")
    with pytest.raises(SignPerceptionError, match=r'"plese" \(nearest: please'):
        recognizer.update_settings(mode="words", vocabulary="plese")
    assert str(recognizer.models) == "26 letters"
    recognizer.update_settings(mode="words")
    assert get_words(add_observations(recognizer, please_observations)) == ["please"]


def test_mode_change_discards_the_word_that_is_being_spelled(simulate_frames):
    pipeline, events = Pipeline(mode="letters"), []
    for frame in simulate_frames("carla,l-e-o"):
        events += (new_events := pipeline.feed(*frame))
        if new_events and len(events) == 2:
            pipeline.listen(mode="auto")
    assert get_words(events + pipeline.flush()) == ["leo"]


def test_repeated_and_late_stamps_do_not_split_a_sign(recognize_frames, please):
    stamps_s = [stamp_s for _, stamp_s in please]
    for index in range(5, len(please), 12):
        stamps_s[index] = stamps_s[index - 1] - 0.01 * (index % 2)
    assert recognize_frames(zip((frame.rgb for frame in please), stamps_s, strict=True)) == [
        "please"
    ]


def test_pipeline_changes_its_mode_and_expected_words(simulate_frames):
    pipeline = Pipeline(vocabulary="yes")
    pipeline.listen(mode="letters")
    pipeline.expect(["Carlas"])
    events = [event for frame in simulate_frames("carla")[::3] for event in pipeline.feed(*frame)]
    assert get_words(events + pipeline.flush()) == ["carlas"]


def test_hand_that_is_still_held_from_the_previous_answer_spells_nothing(simulate_frames):
    yes, pipeline = simulate_frames("yes"), Pipeline(mode="words")
    frames = yes[:52] + [yes[52]] * 90 + yes[-20:] + simulate_frames("l-e-o")
    events = []
    for index, frame in enumerate(frames):
        events += pipeline.feed(frame.rgb, index / 30)
        if index == 80:
            pipeline.listen(mode="letters")
            events.clear()
    assert [event.text for event in events + pipeline.flush()] == [*"leo", "leo"]
