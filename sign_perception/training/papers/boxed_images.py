"""Images with face and hand boxes, read from a COCO file or model-labelled by the tracker."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.observation import BOX_GROWTH, Observation
from sign_perception.core.topology import ELBOWS, INDEXES, SIDES
from sign_perception.core.track import Track
from sign_perception.papers.box_tracker import DETECTOR_CLASSES
from sign_perception.sources.photo import open_photo
from sign_perception.sources.selection import open_source

MAX_STORED_SIDE_PX = 640
"""A video frame is held in memory as a JPEG whose longer side is at most this size."""
MIN_VISIBLE_FRACTION = 0.5
"""The tracker extrapolates a hand beyond the image. A box with less inside it is no label."""


@dataclass(frozen=True)
class BoxedImage:
    """An image file or JPEG bytes, with its boxes.

    Each row of `boxes` (N, 5) is an index into `DETECTOR_CLASSES`, then left, top, right and bottom
    in pixels.
    """

    source: Path | bytes
    boxes: FloatArray

    def load_image(self) -> Image:
        if isinstance(self.source, Path):
            return next(open_photo(self.source).frames).rgb
        return np.asarray(cv2.imdecode(np.frombuffer(self.source, np.uint8), cv2.IMREAD_COLOR))


def read_coco(path: Path) -> list[BoxedImage]:
    """Read the boxes of every category whose name contains "face", "head" or "hand".

    Image file names are relative to the directory of `path`.
    """
    try:
        coco = json.loads(path.read_bytes())
        class_indices = {
            category["id"]: class_index
            for category in coco["categories"]
            for class_index, name in enumerate(DETECTOR_CLASSES)
            if name in category["name"].lower().replace("head", "face")
        }
        boxes = defaultdict(list)
        for annotation in coco["annotations"]:
            if (class_index := class_indices.get(annotation["category_id"])) is not None:
                x, y, width, height = map(float, annotation["bbox"])
                boxes[annotation["image_id"]].append([class_index, x, y, x + width, y + height])
        files = {
            image["id"]: path.parent / image["file_name"].replace("\\", "/")
            for image in coco["images"]
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SignPerceptionError(f"{path}: not a COCO file of boxes ({error!r})") from error
    if len(set(class_indices.values())) < len(DETECTOR_CLASSES):
        raise SignPerceptionError(f"{path}: it needs a category of faces and one of hands")
    if missing := [file for file in files.values() if not file.is_file()]:
        raise SignPerceptionError(
            f"{path}: no file {missing[0]} ({len(missing)} of {len(files)} images are missing)"
        )
    return [
        BoxedImage(file, np.reshape(boxes[image_id], (-1, 5))) for image_id, file in files.items()
    ]


def label_frames(track: Track, frame_count: int) -> dict[float, FloatArray]:
    """Map the stamps of up to `frame_count` evenly spaced frames to their boxes (N, 5).

    A frame is skipped if it has no face, or if the tracker missed a raised hand.
    """
    frames = track.decode_observations()
    indices = ((np.arange(frame_count) + 0.5) / frame_count * len(frames)).astype(int)
    return {
        stamp_s: _compute_visible_boxes(observation)
        for observation, stamp_s in (frames[index] for index in indices if frames)
        if observation and observation.face_box and not _has_untracked_hand(observation)
    }


def extract_boxed_images(
    path: Path, boxes_by_stamp: dict[float, FloatArray]
) -> Iterator[BoxedImage]:
    """Yield the frames of the recording `path` whose stamps are in `boxes_by_stamp`."""
    with closing(open_source(str(path.absolute())).frames) as source:
        for rgb, stamp_s in source:
            if (boxes := boxes_by_stamp.get(stamp_s)) is not None:
                scale = min(MAX_STORED_SIDE_PX / max(rgb.shape), 1)
                resized = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                jpeg = cv2.imencode(".jpg", resized)[1].tobytes()
                yield BoxedImage(jpeg, boxes * (1, *[scale] * 4))


def _has_untracked_hand(observation: Observation) -> bool:
    """Return whether a hand above its elbow has no keypoints. A resting hand often has none."""
    if (body := observation.body) is None:
        return False
    is_raised = body[INDEXES, 1] < np.minimum(body[ELBOWS, 1], observation.size_px[1])
    return any(is_raised[side] and observation.hands[side] is None for side in SIDES)


def _compute_visible_boxes(observation: Observation) -> FloatArray:
    """Return the tight boxes (N, 5) of `observation`, clipped to its image."""
    face, *hands = observation.boxes.values()
    assert face
    tight_hands = (hand.scale_size(1 / BOX_GROWTH) for hand in hands if hand)
    boxes = np.array([[0, *face[:4]], *([1, *hand[:4]] for hand in tight_hands)])
    clipped = np.clip(boxes, 0, (1, *observation.size_px * 2))
    areas, visible_areas = ((rows[:, 3:] - rows[:, 1:3]).prod(axis=1) for rows in (boxes, clipped))
    return np.asarray(clipped[visible_areas > MIN_VISIBLE_FRACTION * areas])
