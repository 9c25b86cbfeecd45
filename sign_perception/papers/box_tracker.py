"""The triangle paper's tracker backend: a CenterNet that detects face and hand boxes."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.formats import read_description
from sign_perception.core.observation import BOX_GROWTH, Box, Observation
from sign_perception.core.rotation import rotate_image
from sign_perception.core.stamps import MAX_GAP_S
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.tracking.orientation import parse_rotation
from sign_perception.tracking.region import Region
from sign_perception.tracking.tracker import check_frame

DETECTOR_NETWORK_FILE = "detector.tflite"
DETECTOR_DESCRIPTION_FILE = "detector.json"
DETECTOR_CLASSES = ("face", "hand")
STRIDE_PX = 4
MAX_PEAK_COUNT = 10
HIP_OFFSETS = np.array([[1.1, 4.0], [-1.1, 4.0]])
"""The rest positions of the left and the right hand, in face heights from the face centre."""


@dataclass(frozen=True)
class DetectorDescription:
    """The content of `DETECTOR_DESCRIPTION_FILE`."""

    threshold: float
    max_iou: float = 1.0
    """A box that overlaps a better one by more is a duplicate. Release 0.3.0 kept every box."""

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise ValueError(f"threshold is {self.threshold}, and must be between 0 and 1")
        if not 0 <= self.max_iou <= 1:
            raise ValueError(f"max_iou is {self.max_iou}, and must be from 0 to 1")


class BoxDetector:
    """Runs the CenterNet that `train --architecture centernet` wrote to `directory`."""

    def __init__(self, directory: Path) -> None:
        description = read_description(directory / DETECTOR_DESCRIPTION_FILE, DetectorDescription)
        self.threshold = description.threshold
        self._max_iou = description.max_iou
        self._network = NetworkRunner(directory / DETECTOR_NETWORK_FILE, "detector")
        self._input_side_px = self._network.input_shapes["picture"][0]

    def detect_boxes(self, rgb: Image, min_score: float) -> list[list[Box]]:
        """Return, for each of `DETECTOR_CLASSES`, the boxes that score over `min_score`.

        Each list is sorted by descending score.
        """
        maps = self._network(picture=letterbox_image(rgb, self._input_side_px))
        return [
            _suppress_duplicates(boxes, self._max_iou)
            for boxes in decode_boxes(maps, min_score, Region.from_image(rgb))
        ]


class BoxTracker:
    """Tracks the best face and the two best hands, assigning sides by the nearest centroid."""

    is_too_dark = False
    lighting_problem = ""

    def __init__(self, directory: Path, rotation: str = "auto") -> None:
        """Boxes do not reveal the orientation, so a `rotation` of "auto" means upright."""
        cv2.setNumThreads(1)
        self.rotation_deg = parse_rotation(rotation) or 0
        self._detector = BoxDetector(directory)
        self.reset()

    def reset(self) -> None:
        self._hand_centres: FloatArray | None = None
        self._last_stamp_s = -np.inf

    def track(self, rgb: Image, stamp_s: float) -> Observation | None:
        check_frame(rgb, stamp_s)
        rgb = rotate_image(rgb, self.rotation_deg)
        if not 0 < stamp_s - self._last_stamp_s <= MAX_GAP_S:
            self.reset()
        self._last_stamp_s = stamp_s
        faces, hands = self._detector.detect_boxes(
            np.ascontiguousarray(rgb), self._detector.threshold
        )
        if not faces:
            return None
        face, hands = faces[0], [hand.scale_size(BOX_GROWTH) for hand in hands[:2]]
        hips = face.centre + HIP_OFFSETS * face.size[1]
        are_hands_down = all(hand.centre[1] > hips[0, 1] - face.size[1] for hand in hands)
        # Re-anchoring at the hips corrects swapped sides as soon as both hands are lowered.
        if self._hand_centres is None or are_hands_down:
            self._hand_centres = hips
        sides = assign_nearest_sides([hand.centre for hand in hands], self._hand_centres)
        hand_by_side = dict(zip(sides, hands, strict=True))
        for side, hand in hand_by_side.items():
            self._hand_centres[side] = hand.centre
        boxes = (face, hand_by_side.get(0), hand_by_side.get(1))
        size_px = rgb.shape[1], rgb.shape[0]
        return Observation(
            stamp_s,
            size_px,
            None,
            (None, None),
            signer_id=1,
            detected_boxes=boxes,
            rotation_deg=self.rotation_deg,
        )


def letterbox_image(rgb: Image, side_px: int) -> Image:
    """Return the detector's input for `rgb`."""
    return Region.from_image(rgb).crop_image(rgb, side_px, cv2.BORDER_CONSTANT)


def decode_boxes(maps: FloatArray, min_score: float, region: Region) -> list[list[Box]]:
    """Convert the detector's output for `region` to the boxes of each of `DETECTOR_CLASSES`."""
    return [_decode_peaks(maps, index, min_score, region) for index in range(len(DETECTOR_CLASSES))]


def assign_nearest_sides(
    centres: list[tuple[float, float]], previous_centres: FloatArray
) -> list[int]:
    """Match up to two hand `centres` to the rows of `previous_centres` (2, 2), as in Figure 7."""
    distances = np.linalg.norm(np.reshape(centres, (-1, 1, 2)) - previous_centres, axis=-1)
    is_swapped = np.trace(distances[:, ::-1]) < np.trace(distances)
    return [int(is_swapped), int(not is_swapped)][: len(centres)]


def _suppress_duplicates(boxes: list[Box], max_iou: float) -> list[Box]:
    rectangles = [(box.left, box.top, *box.size) for box in boxes]
    indices = cv2.dnn.NMSBoxes(rectangles, [box.score for box in boxes], 0, max_iou)
    return [boxes[index] for index in sorted(indices)]


def _decode_peaks(
    maps: FloatArray, class_index: int, min_score: float, region: Region
) -> list[Box]:
    """Convert the local maxima of one class's heat map to boxes in image pixels.

    The channels of `maps` (H, W, 6) are two class logits, the log size and the centre's offset,
    both in cells.
    """
    logits = np.ascontiguousarray(maps[..., class_index])
    min_logit = np.log(min_score / (1 - min_score))
    is_peak = (logits == cv2.dilate(logits, np.ones((3, 3)))) & (logits > min_logit)
    rows, columns = np.nonzero(is_peak)
    boxes = []
    for index in np.argsort(-logits[is_peak])[:MAX_PEAK_COUNT]:
        cell = maps[rows[index], columns[index]].astype(float)
        (centre,) = region.to_image_points(
            (cell[None, 4:] + (columns[index], rows[index])) / len(maps)
        )
        size = np.exp(np.minimum(cell[2:4], 6)) * region.side_px / len(maps)
        boxes.append(Box.from_centre(centre, size, float(1 / (1 + np.exp(-cell[class_index])))))
    return boxes
