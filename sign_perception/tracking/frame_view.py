"""A camera frame as the tracker sees it: upright, and with normalised contrast.

Rotation and contrast are applied to each crop, so that no step processes the whole frame.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sign_perception.core.arrays import Image, IntArray
from sign_perception.core.rotation import to_camera_points, to_camera_vectors
from sign_perception.tracking.region import Region

GREY = (128, 128, 128)
UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


@dataclass(frozen=True)
class FrameView:
    """`rgb` is the camera's image. All regions are in pixels of the upright image."""

    rgb: Image
    rotation_deg: int = 0
    tone_curve: IntArray | None = None
    """A lookup table (256,) of uint8 for the networks' inputs, or None for the identity."""
    hidden_regions: tuple[Region, ...] = ()
    """Squares that are painted over in the networks' inputs."""

    @property
    def size_px(self) -> tuple[int, int]:
        """The width and height of the upright image."""
        height, width = self.rgb.shape[:2]
        return (height, width) if self.rotation_deg % 180 else (width, height)

    def hide_regions(self, regions: Iterable[Region]) -> "FrameView":
        """Return a view in whose network inputs `regions` are grey."""
        return replace(self, hidden_regions=tuple(regions))

    def get_full_region(self, zoom_out: float = 1.0) -> Region:
        """Return the square that contains the whole image, enlarged by `zoom_out`."""
        return Region.from_size(self.size_px, zoom_out)

    def contains_region(self, region: Region) -> bool:
        """Return whether the centre of `region` is in the image, or within 0.1 sides of it."""
        (x, y), (width, height), margin_px = region.centre, self.size_px, 0.1 * region.side_px
        return bool(-margin_px < x < width + margin_px and -margin_px < y < height + margin_px)

    def crop_raw(self, region: Region, size_px: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        """Return `region` as a (size_px, size_px, 3) image with the camera's pixel values."""
        if self.rotation_deg:
            centre = to_camera_points(region.centre, self.size_px, self.rotation_deg)
            region = Region(centre, region.side_px, to_camera_vectors(region.up, self.rotation_deg))
        return region.crop_image(self.rgb, size_px, border)

    def crop_normalized(self, region: Region, size_px: int, border: int) -> Image:
        """Return `region` as a (size_px, size_px, 3) network input."""
        crop = self.crop_raw(region, size_px, border)
        if self.tone_curve is not None:
            crop = cv2.LUT(crop, self.tone_curve)
        for hidden in self.hidden_regions:
            corners = region.to_crop_points(hidden.to_image_points(UNIT_SQUARE)) * size_px
            cv2.fillConvexPoly(crop, np.rint(corners).astype(np.int32), GREY)
        return crop

    def crop_thumbnail(self, region: Region, size_px: int, oversampling: int) -> Image:
        """Return `region` with each pixel the mean of `oversampling` squared raw samples."""
        crop = self.crop_raw(region, size_px * oversampling)
        return cv2.resize(crop, (size_px, size_px), interpolation=cv2.INTER_AREA)


class RegionSnapshot:
    """A thumbnail of a region. A network need not run again while the thumbnail is unchanged."""

    CELLS = 16
    SAMPLES_PER_CELL = 4
    FULL_CONTRAST = 128

    def __init__(self, frame: FrameView, region: Region) -> None:
        self._region = region
        self._cells = self._sample_cells(frame)
        contrast = int(self._cells.max() - self._cells.min())
        self._gain = self.FULL_CONTRAST / min(max(contrast, 32), self.FULL_CONTRAST)

    def measure_change(self, frame: FrameView) -> float:
        """Return the largest change of any cell in grey levels, amplified at low contrast."""
        return cv2.norm(self._cells, self._sample_cells(frame), cv2.NORM_INF) * self._gain

    def is_near_region(self, region: Region) -> bool:
        return math.dist(region.centre, self._region.centre) < 0.25 * region.side_px

    def _sample_cells(self, frame: FrameView) -> Image:
        return frame.crop_thumbnail(self._region, self.CELLS, self.SAMPLES_PER_CELL)
