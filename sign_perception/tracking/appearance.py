"""A coarse colour pattern of a person's clothes, which tells one visitor from the next.

It holds no face, stays in memory only, and is discarded seconds after the person leaves.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import ELBOWS, FINGERTIPS, PALM, WRISTS
from sign_perception.tracking.body import Body
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.hand import Hand
from sign_perception.tracking.region import UP, Region

CELLS = 8
SAMPLES_PER_CELL = 4
CHEST_SIDE = 0.8
CHEST_OFFSET = 0.35
OCCLUSION_RADIUS = 0.2
"""These three are in body units."""
MIN_CELL_COUNT = 24
BLACK_LEVEL = 24
"""Added before the logarithm, which would otherwise amplify the noise of dark pixels."""
CHROMA_WEIGHT = 4
MAX_EXPOSURE_CHANGE = 0.15
"""The change of log brightness that is attributed to the camera's automatic exposure."""

_STEPS = (np.arange(CELLS) + 0.5) / CELLS
_CELL_CENTRES = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
_FOREARM_STEPS = np.linspace(0, 1.4, 6)[:, None, None]


@dataclass(frozen=True)
class Appearance:
    """`cells` (64, 4): log brightness and chromaticity on the chest, NaN where occluded."""

    cells: FloatArray

    @classmethod
    def from_frame(cls, frame: FrameView, body: Body, hands: Iterable[Hand | None]) -> Appearance:
        centre = body.neck_px - CHEST_OFFSET * body.unit_px * UP
        region = Region(centre, CHEST_SIDE * body.unit_px, UP)
        thumbnail = frame.crop_thumbnail(region, CELLS, SAMPLES_PER_CELL)
        colours = thumbnail.reshape(-1, 3) + float(BLACK_LEVEL)
        brightness = colours.sum(axis=1, keepdims=True)
        cells = np.hstack([np.log(brightness), CHROMA_WEIGHT * colours / brightness])
        elbows, wrists = body.points[ELBOWS, :2], body.points[WRISTS, :2]
        forearms = (elbows + _FOREARM_STEPS * (wrists - elbows)).reshape(-1, 2)
        hand_points = [hand.points[[*PALM, *FINGERTIPS], :2] for hand in hands if hand]
        centres = region.to_image_points(_CELL_CENTRES)
        offsets = centres[:, None] - np.vstack([forearms, *hand_points])
        clearances_px = np.hypot(offsets[..., 0], offsets[..., 1]).min(axis=1)
        cells[clearances_px < OCCLUSION_RADIUS * body.unit_px] = np.nan
        return cls(cells)

    def compute_distance(self, other: Appearance) -> float:
        """Return the median distance of the cells, or 0 if too few are visible in both."""
        differences = self.cells - other.cells
        differences = differences[~np.isnan(differences[:, 0])]
        if len(differences) < MIN_CELL_COUNT:
            return 0.0
        middle = len(differences) // 2
        exposure_change = np.sort(differences[:, 0])[middle]
        differences[:, 0] -= min(max(exposure_change, -MAX_EXPOSURE_CHANGE), MAX_EXPOSURE_CHANGE)
        return float(np.sort(np.linalg.norm(differences, axis=1))[middle])

    def fill_from(self, earlier: Appearance) -> Appearance:
        """Return this appearance with its occluded cells taken from `earlier`."""
        return Appearance(np.where(np.isnan(self.cells), earlier.cells, self.cells))
