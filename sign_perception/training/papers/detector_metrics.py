"""Average precision of a box detector."""

from collections.abc import Callable, Iterable

import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.observation import Box
from sign_perception.papers.box_tracker import DETECTOR_CLASSES
from sign_perception.training.papers.boxed_images import BoxedImage

MIN_IOU = 0.5
MIN_SCORE = 0.02


def match_detections(
    detect_boxes: Callable[[Image, float], list[list[Box]]], images: Iterable[BoxedImage]
) -> dict[str, tuple[FloatArray, int]]:
    """Map each class name to its detections (N, 2) and its number of true boxes.

    A detection is its score and whether it matches a true box. The highest score comes first.
    """
    detections: list[list[tuple[float, bool]]] = [[] for _ in DETECTOR_CLASSES]
    true_counts = [0] * len(DETECTOR_CLASSES)
    for image in images:
        for class_index, boxes in enumerate(detect_boxes(image.load_image(), MIN_SCORE)):
            unmatched = image.boxes[image.boxes[:, 0] == class_index, 1:]
            true_counts[class_index] += len(unmatched)
            for box in boxes:
                ious = _compute_ious(np.array(box[:4]), unmatched)
                is_match = ious.max(initial=0) >= MIN_IOU
                detections[class_index].append((box.score, is_match))
                if is_match:
                    unmatched = np.delete(unmatched, ious.argmax(), axis=0)
    return {
        name: (np.reshape(sorted(detections[index], reverse=True), (-1, 2)), true_counts[index])
        for index, name in enumerate(DETECTOR_CLASSES)
    }


def compute_class_precisions(matches: dict[str, tuple[FloatArray, int]]) -> dict[str, float]:
    """Return the AP50 of each class in the result of `match_detections`."""
    return {name: compute_average_precision(*match) for name, match in matches.items()}


def compute_average_precision(detections: FloatArray, true_count: int) -> float:
    """Return the area under the envelope of the precision-recall curve, as in PASCAL VOC."""
    hits = detections[:, 1]
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precisions[::-1])[::-1] @ hits / max(true_count, 1))


def _compute_ious(box: FloatArray, others: FloatArray) -> FloatArray:
    """Return the intersection over union of `box` (4,) with each of `others` (N, 4)."""
    sides = np.maximum(np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2]), 0)
    intersections = sides.prod(axis=1)
    areas = (box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1)
    return np.asarray(intersections / (areas - intersections))
