"""The detector's training data and its metric. TensorFlow is not needed."""

import json
from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.formats import write_description
from sign_perception.core.observation import Box
from sign_perception.core.topology import INDEXES, RIGHT
from sign_perception.core.track import Track
from sign_perception.papers import box_tracker
from sign_perception.training.papers.boxed_images import label_frames, read_coco
from sign_perception.training.papers.detector_examples import augment_example, build_target_maps
from sign_perception.training.papers.detector_metrics import compute_average_precision
from support.takes import make_sign_track


@pytest.mark.parametrize("seed", range(4))
def test_a_detectors_boxes_follow_their_image_through_the_augmentation(seed):
    rgb = np.zeros((480, 640, 3), np.uint8)
    rgb[210:270, 300:340] = 255
    for rng in map(np.random.default_rng, range(100 * seed, 100 * seed + 100)):
        image, boxes = augment_example(rgb, np.array([[1.0, 300, 210, 340, 270]]), 192, rng)
        if boxes[0, 1:].min() > 0 and boxes.max() < 192:  # The crop contains the whole box.
            break
    x, y, width, height = cv2.boundingRect((image.max(axis=-1) > 120).astype(np.uint8))
    assert boxes[0] == pytest.approx([1, x, y, x + width, y + height], abs=2)
    maps = build_target_maps(boxes, 192)
    (row, column), *others = np.argwhere(maps[..., 1] == 1)
    decoded = Box.from_centre(
        (maps[row, column, 4:6] + (column, row)) * 4, np.exp(maps[row, column, 2:4]) * 4, 1
    )
    assert (decoded[:4], others) == (pytest.approx(boxes[0, 1:], abs=0.01), [])


def test_tracked_boxes_label_only_what_the_image_shows():
    frames = make_sign_track("please").decode_observations()
    observation, _ = frames[len(frames) // 2]
    height_px, hand = observation.size_px[1], observation.right_hand
    body = observation.body.copy()
    body[INDEXES[1 - RIGHT], 1] = height_px - 1  # An untracked resting hand is tolerated.

    def label_hand(moved_hand):
        moved = replace(observation, body=body, hands=(None, moved_hand))
        labels = label_frames(Track.from_observations([(moved, 0.0)]), 1)
        return [boxes[boxes[:, 0] == 1, 4].tolist() for boxes in labels.values()]

    def lower_hand(hidden_fraction):
        bottom_px = height_px + hidden_fraction * np.ptp(hand[:, 1])
        return hand + np.array([0, bottom_px - hand[:, 1].max(), 0])

    assert label_hand(hand) == [[pytest.approx(hand[:, 1].max())]]
    assert label_hand(lower_hand(0.3)) == [[height_px]]
    assert label_hand(lower_hand(0.7)) == [[]]
    assert label_hand(None) == []


def test_average_precision_is_the_area_under_the_envelope():
    detections = np.array([[0.9, 1], [0.8, 0], [0.7, 1], [0.6, 1]])
    assert compute_average_precision(detections, 4) == pytest.approx((1 + 0.75 + 0.75) / 4)


def test_a_coco_file_gives_faces_and_hands_and_names_what_it_lacks(tmp_path):
    names = ["Left Hand", "cat", "face"]
    coco = {
        "images": [{"id": 7, "file_name": "a.png"}],
        "categories": [{"id": index, "name": name} for index, name in enumerate(names)],
        "annotations": [{"image_id": 7, "category_id": n, "bbox": [1, 2, 3, 4]} for n in range(3)],
    }
    (path := tmp_path / "boxes.json").write_text(json.dumps(coco))
    with pytest.raises(SignPerceptionError, match=r"no file .*a\.png"):
        read_coco(path)
    (tmp_path / "a.png").touch()
    assert read_coco(path)[0].boxes.tolist() == [[1, 1, 2, 4, 6], [0, 1, 2, 4, 6]]


@pytest.mark.parametrize(("fields", "expected"), [({}, 3), ({"max_iou": 0.4}, 2)])
def test_only_a_detector_with_max_iou_drops_duplicates(fields, expected, tmp_path, monkeypatch):
    maps = np.zeros((16, 16, 6), np.float32)
    maps[..., :2], maps[..., 2:4] = -9, np.log(8)
    maps[[3, 3, 13], [3, 5, 13], 1] = 3, 2, 1
    network = Mock(return_value=maps, input_shapes={"picture": (64, 64, 3)})
    monkeypatch.setattr(box_tracker, "NetworkRunner", lambda *_: network)
    write_description(tmp_path / "detector.json", threshold=0.5, **fields)
    faces, hands = box_tracker.BoxDetector(tmp_path).detect_boxes(np.zeros((64, 64, 3), "u1"), 0.5)
    assert (faces, len(hands)) == ([], expected)
