import cv2
import pytest

from sign_perception import Pipeline
from support.scenes import compose_side_by_side, remove_signer


def test_whoever_signs_is_tracked_and_hands_are_never_mixed(please, simulate_frames):
    pipeline, idle, signers, faces_px = Pipeline(), please[0].rgb, [], []
    pause = [compose_side_by_side(idle, idle)] * 20
    left = [compose_side_by_side(rgb, idle) for rgb, _ in please[::2]]
    right = [compose_side_by_side(idle, rgb) for rgb, _ in simulate_frames("sorry")[::2]]
    images = left + pause + right + pause + left
    for index, rgb in enumerate(images):
        for event in filter(lambda event: event.word, pipeline.feed(rgb, index / 15)):
            signers.append((event.word, event.signer_id))
            faces_px.append(pipeline.seen.face_box.centre[0])
        is_on_left = pipeline.seen.face_box.centre[0] < 400
        hands = [hand for hand in pipeline.seen.hands if hand is not None]
        assert all((hand[0, 0] < 400) == is_on_left for hand in hands)
    words, signer_ids = zip(*signers, strict=True)
    assert words == ("please", "sorry", "please")
    assert signer_ids[0] == signer_ids[2] != signer_ids[1]
    assert faces_px == pytest.approx([200, 600, 200], abs=25)


def test_active_signer_stays_tracked_beside_a_moving_bystander_until_leaving(tracker, please):
    idle = please[0].rgb
    background = remove_signer(idle)
    delayed = [idle] * 20 + [rgb for rgb, _ in please]
    for (rgb, stamp_s), bystander in zip(please, delayed, strict=False):
        image = compose_side_by_side(rgb, bystander if stamp_s else background)
        signer = tracker.track(image, stamp_s)
        assert signer.face_box.centre[0] < 400
    image = compose_side_by_side(background, idle)
    successor = [tracker.track(image, stamp_s + index / 10) for index in range(1, 12)][-1]
    assert successor.face_box.centre[0] > 400
    assert successor.signer_id != signer.signer_id


def compose_with_person_behind(front_rgb, behind_rgb):
    """Return an 800x480 image with a face at x = 200, and one of 55% of its size at x = 600."""
    small = cv2.resize(behind_rgb, None, fx=0.55, fy=0.55, interpolation=cv2.INTER_AREA)
    behind = cv2.copyMakeBorder(small, 70, 146, 144, 144, cv2.BORDER_REPLICATE)
    return compose_side_by_side(front_rgb, behind)


def test_person_behind_never_signs_for_the_visitor(tracker, please, resting_rgb):
    for rgb, stamp_s in please[::3]:
        observation = tracker.track(compose_with_person_behind(resting_rgb, rgb), stamp_s)
        assert observation.face_box.centre[0] < 400
        assert all(hand is None or hand[0, 0] < 400 for hand in observation.hands)


def test_visitor_replaces_a_person_who_keeps_moving_behind(tracker, please, resting_rgb):
    moving = [rgb for rgb, _ in please[len(please) // 3 : len(please) * 2 // 3 : 3]]
    faces_px = []
    for index, rgb in enumerate((moving + moving[::-1]) * 2):
        front = resting_rgb if index > 2 else remove_signer(resting_rgb)
        observation = tracker.track(compose_with_person_behind(front, rgb), index / 10)
        faces_px.append(observation.face_box.centre[0])
    assert faces_px[0] > 400 > faces_px[-1]
