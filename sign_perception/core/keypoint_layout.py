"""An Observation as one float32 table: the form in which it is published, cached and stored.

docs/ros.md describes the rows. A change needs a new LAYOUT_VERSION and a reader for the old one.
"""

import math
from typing import Any

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.observation import Box, Observation
from sign_perception.core.rotation import ROTATIONS_DEG

LAYOUT_VERSION = 1
TABLE_COLUMNS = ("x", "y", "z", "score")
TABLE_ROWS = 74
TABLE_DTYPE = np.dtype("<f4")
POINT_BYTES = TABLE_DTYPE.itemsize * len(TABLE_COLUMNS)
BODY_ROWS = slice(1, 26)
_BODY_COLUMNS = [0, 1, 3]
HAND_ROWS = (slice(26, 47), slice(47, 68))
BOX_ROWS = slice(68, 74)
"""Two corners of each box. Their z is `Observation.rotation_deg`."""


def encode_table(observation: Observation | None) -> FloatArray:
    """Return a table (74, 4), with NaN for each part that was not detected."""
    table = np.full((TABLE_ROWS, len(TABLE_COLUMNS)), np.nan, TABLE_DTYPE)
    table[0, 3] = LAYOUT_VERSION
    if observation is None:
        return table
    table[0, :3] = (*observation.size_px, observation.signer_id)
    if observation.body is not None:
        table[BODY_ROWS, _BODY_COLUMNS], table[BODY_ROWS, 2] = observation.body, 0
    for rows, hand, score in zip(
        HAND_ROWS, observation.hands, observation.hand_scores, strict=True
    ):
        if hand is not None:
            table[rows, :3], table[rows, 3] = hand, score
    for corners, box in zip(
        table[BOX_ROWS].reshape(3, 2, -1), observation.boxes.values(), strict=True
    ):
        if box:
            corners[:, :2] = box[:2], box[2:4]
            corners[:, 2:] = observation.rotation_deg, box.score
    return table


def decode_table(table: FloatArray, stamp_s: float) -> Observation | None:
    if table.shape != (TABLE_ROWS, len(TABLE_COLUMNS)) or table[0, 3] != LAYOUT_VERSION:
        raise SignPerceptionError(
            f"these are not keypoints in layout version {LAYOUT_VERSION}: "
            "use one release of sign_perception for the tracker and the recognizer"
        )
    table = table.astype(float)
    if not math.isfinite(table[0].sum()):
        return None
    width, height, signer_id = map(int, table[0, :3])
    body = _keep_if_finite(table[BODY_ROWS, _BODY_COLUMNS])
    left, right = (_keep_if_finite(table[rows, :3]) for rows in HAND_ROWS)
    box_rows = table[BOX_ROWS].reshape(3, -1).tolist()
    boxes = [
        Box(corners[0], corners[1], corners[4], corners[5], corners[3])
        if math.isfinite(sum(corners))
        else None
        for corners in box_rows
    ]
    body_score, left_score, right_score = (box.score if box else 0.0 for box in boxes)
    return Observation(
        stamp_s=stamp_s,
        size_px=(width, height),
        body=body,
        hands=(left, right),
        body_score=body_score,
        hand_scores=(left_score, right_score),
        signer_id=signer_id,
        detected_boxes=tuple(boxes)
        if body is None and left is None and right is None
        else (None,) * 3,
        rotation_deg=next((int(row[2]) for row in box_rows if row[2] in ROTATIONS_DEG), 0),
    )


def parse_table_bytes(data: Any) -> FloatArray:
    point_count = len(data) // POINT_BYTES
    return np.frombuffer(data, TABLE_DTYPE, point_count * len(TABLE_COLUMNS)).reshape(
        -1, len(TABLE_COLUMNS)
    )


def _keep_if_finite(points: FloatArray) -> FloatArray | None:
    return points if math.isfinite(points.sum()) else None
