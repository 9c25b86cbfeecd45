"""Rotated square regions of an image, which define the input of each network."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image

UP = np.array([0.0, -1.0])


@dataclass(frozen=True)
class Region:
    """A square with `centre` (2,) and `side_px`, whose top faces the unit vector `up` (2,)."""

    centre: FloatArray
    side_px: float
    up: FloatArray

    @classmethod
    def from_direction(
        cls, centre: FloatArray, side_px: float, direction: FloatArray, shift: float = 0
    ) -> Region:
        """Return the square whose top faces `direction`, moved that way by `shift` sides."""
        angle = math.atan2(direction[1], direction[0])
        up = np.array([math.cos(angle), math.sin(angle)])
        return cls(centre + up * (shift * side_px), max(float(side_px), 1.0), up)

    @classmethod
    def from_size(cls, size_px: tuple[int, int], zoom_out: float = 1.0) -> Region:
        """Return the upright square around an image of `size_px`, enlarged by `zoom_out`."""
        return cls(np.array(size_px) / 2, max(size_px) * zoom_out, UP)

    @classmethod
    def from_image(cls, rgb: Image) -> Region:
        """Return the upright square around the image `rgb`."""
        return cls.from_size((rgb.shape[1], rgb.shape[0]))

    @cached_property
    def axes(self) -> FloatArray:
        """The crop's x and y axes in image coordinates, as the rows of a (2, 2) array."""
        x, y = self.up.tolist()
        return np.array([[-y, x], [-x, -y]])

    def translate_by(self, offset_px: FloatArray) -> Region:
        return Region(self.centre + offset_px, self.side_px, self.up)

    def matches_region(self, other: Region) -> bool:
        """Return whether `other` has nearly the same position, size and direction."""
        distance_px = math.dist(other.centre, self.centre)
        deformation_px = math.dist(other.up * other.side_px, self.up * self.side_px)
        return 2 * distance_px + deformation_px < 0.15 * self.side_px

    def to_image_points(self, points: FloatArray) -> FloatArray:
        """Convert `points` (N, 2) from crop coordinates (0 to 1) to image pixels."""
        return np.asarray((points - 0.5) @ self.axes * self.side_px + self.centre)

    def to_crop_points(self, points_px: FloatArray) -> FloatArray:
        """Convert `points_px` (N, 2) from image pixels to crop coordinates (0 to 1)."""
        return np.asarray((points_px - self.centre) @ self.axes.T / self.side_px + 0.5)

    def crop_image(self, rgb: Image, size_px: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        """Resample the region of `rgb` to a (size_px, size_px, 3) image."""
        # As complex numbers, which are cheaper than arrays of two elements.
        down = -complex(*self.up.tolist()) * self.side_px / size_px
        right = -1j * down
        corner = complex(*self.centre.tolist()) - (right + down) * size_px / 2
        return cv2.warpAffine(
            rgb,
            np.array([[right.real, down.real, corner.real], [right.imag, down.imag, corner.imag]]),
            (size_px, size_px),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border,
        )
