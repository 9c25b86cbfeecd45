"""The single-shot detectors that find people or palms anywhere in an image."""

from dataclasses import dataclass

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.network import NetworkSet, compute_sigmoid
from sign_perception.tracking.region import Region

MAX_OVERLAP = 0.3


@dataclass(frozen=True)
class Detection:
    """A box with `centre` (2,) and longer side `side_px`, and its `points` (N, 2), in pixels."""

    centre: FloatArray
    side_px: float
    points: FloatArray
    score: float


class Detector:
    def __init__(
        self,
        networks: NetworkSet,
        name: str,
        anchors_by_stride: dict[int, int],
        *,
        signed_input: bool,
    ) -> None:
        self._network = networks.load_network(
            name, signed_input=signed_input, border=cv2.BORDER_CONSTANT
        )
        grids = []
        for stride, anchors_per_cell in anchors_by_stride.items():
            cell_count = self._network.size_px // stride
            steps = (np.arange(cell_count) + 0.5) / cell_count
            grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
            grids.append(grid.repeat(anchors_per_cell, axis=0))
        self._anchors = np.concatenate(grids)

    def detect_objects(self, frame: FrameView, region: Region) -> list[Detection]:
        """Return the detections in `region` with a score above 0.5, largest first."""
        regressions, logits = self._network.run_on_region(frame, region)
        candidates = np.flatnonzero(logits > 0)
        pairs = regressions.reshape(len(logits), -1, 2)[candidates] / self._network.size_px
        sizes = pairs[:, 1]
        positions = np.delete(pairs, 1, axis=1) + self._anchors[candidates, None]
        boxes = np.hstack([positions[:, 0] - sizes / 2, sizes])
        detections = []
        for index in cv2.dnn.NMSBoxes(boxes.tolist(), logits[candidates].tolist(), 0, MAX_OVERLAP):
            points = region.to_image_points(positions[index])
            score = float(compute_sigmoid(logits[candidates[index]]))
            detections.append(
                Detection(points[0], sizes[index].max() * region.side_px, points[1:], score)
            )
        return sorted(detections, key=lambda detection: -detection.side_px)
