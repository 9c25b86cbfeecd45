"""Typical inputs of the published networks, on which their int8 ranges are calibrated."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.datasets.takes import read_takes
from sign_perception.sources.selection import open_source
from sign_perception.tracking import body, hand
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.network import NetworkSet
from sign_perception.tracking.weights import (
    BODY_NETWORK,
    HAND_NETWORK,
)

TAKE_COUNTS = {"asl_words_video": 90, "robot_gestures_video": 30, "asl_letters_photos": 30}
"""The number of training takes of each dataset on which the ranges are calibrated."""
FRAME_INDICES = slice(0, 40, 19)
CROP_PX = {BODY_NETWORK: 256, HAND_NETWORK: 224}


def collect_calibration_crops(data: Path, networks: dict[str, bytes]) -> dict[str, list[Image]]:
    """Return typical inputs of each network, including regions that contain no hand."""
    network_set = NetworkSet(networks)
    bodies, hands = body.BodyEstimator(network_set), hand.HandEstimator(network_set)
    crops: dict[str, list[Image]] = {BODY_NETWORK: [], HAND_NETWORK: []}
    for rgb in _iterate_frames(data):
        frame = FrameView(rgb)
        regions = hands.detect_palms(frame, frame.get_full_region(zoom_out=1.5))[:1]
        if person := bodies.find_body(frame, bodies.detect_people(frame)):
            crops[BODY_NETWORK].append(person.region.crop_image(rgb, CROP_PX[BODY_NETWORK]))
            regions += [hands.centre_on_hand(frame, hand.predict_hand_region(person.points, 1))]
        crops[HAND_NETWORK] += [region.crop_image(rgb, CROP_PX[HAND_NETWORK]) for region in regions]
    return crops


def _iterate_frames(data: Path) -> Iterator[Image]:
    random = np.random.default_rng(0)
    for name, count in TAKE_COUNTS.items():
        takes = [take for take in read_takes(data / name) if take.split == "train"]
        for index in random.choice(len(takes), count, replace=False):
            frames = open_source(str(takes[index].path)).frames
            for frame in islice(
                frames, FRAME_INDICES.start, FRAME_INDICES.stop, FRAME_INDICES.step
            ):
                yield frame.rgb
