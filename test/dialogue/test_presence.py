from dataclasses import replace
from itertools import groupby

import pytest

from sign_perception.dialogue.presence import PresenceMonitor, classify_framing
from support.visitor import add_stamps, leave_room, stand_still


def list_changes(observations):
    """Return (time, signer id, framing) for each change of the monitor's state."""
    monitor, states = PresenceMonitor(), []
    for observation, time_s in add_stamps(observations):
        monitor.add_observation(observation, time_s)
        states.append((time_s, monitor.signer_id, monitor.framing))
    return [next(group) for _, group in groupby(states, key=lambda state: state[1:])]


def test_arrival_is_reported_within_one_second_and_departure_within_two():
    changes = list_changes(leave_room(1) + stand_still(2, signer_id=4) + leave_room(3))
    expected = [(None, "no_camera"), (None, "nobody"), (4, "ok"), (None, "nobody")]
    assert [change[1:] for change in changes] == expected
    assert 1 < changes[2][0] < 2
    assert 4 < changes[3][0] < 5


def test_a_false_detection_an_occlusion_and_a_brief_other_id_change_nothing():
    observations = stand_still(1) + leave_room(1) + stand_still(1) + stand_still(1, signer_id=2)
    observations += stand_still(1) + leave_room(2) + stand_still(0.2, signer_id=3) + leave_room(1)
    assert [change[1] for change in list_changes(observations)] == [None, 1, None]


def test_a_person_who_replaces_another_is_reported_with_the_new_id():
    changes = list_changes(stand_still(1) + stand_still(2, signer_id=2))
    assert [change[1] for change in changes] == [None, 1, 2]


@pytest.mark.parametrize(
    ("scale", "offset_px", "expected"),
    [
        (1, (0, 0), "ok"),
        (0.15, (250, 100), "too_far"),
        (3.2, (-700, -200), "too_near"),
        (1, (0, -150), "face_out_of_frame"),
        (1, (350, 0), "face_out_of_frame"),
    ],
)
def test_framing_follows_the_size_and_position_of_the_body(scale, offset_px, expected):
    (observation,) = stand_still(0.1)
    body = observation.body * (scale, scale, 1) + (*offset_px, 0)
    assert classify_framing(replace(observation, body=body)) == expected


def test_a_hand_without_a_body_has_its_face_out_of_frame():
    assert classify_framing(replace(stand_still(0.1)[0], body=None)) == "face_out_of_frame"
