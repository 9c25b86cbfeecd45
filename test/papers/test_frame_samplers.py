"""Frame selection on a stream."""

import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.keypoint_layout import decode_table, encode_table
from sign_perception.core.observation import Observation
from sign_perception.papers.frame_samplers import sample_take
from sign_perception.pipeline.loader import load_recognizer


def remove_keypoints(observation):
    return Observation(
        observation.stamp_s,
        observation.size_px,
        None,
        (None, None),
        detected_boxes=tuple(observation.boxes.values()),
    )


def test_a_stream_of_boxes_gives_a_clip_and_is_refused_by_a_model_of_keypoints(please_observations):
    frames = [
        (decode_table(encode_table(remove_keypoints(observation)), stamp_s), stamp_s)
        for observation, stamp_s in please_observations
    ]
    assert frames[60][0].get_hand_box(1) == pytest.approx(
        please_observations[60][0].get_hand_box(1)
    )
    sequence = sample_take(frames, "stream")
    assert (len(sequence.frames), sequence.dominant) == (16, 1)
    assert 1 < sequence.frames[0].stamp_s < sequence.frames[-1].stamp_s < 3.6
    with pytest.raises(SignPerceptionError, match="gives no keypoints"):
        load_recognizer().add_observation(*frames[0])
