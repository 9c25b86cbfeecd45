"""Rendering of the simulated signer. Coordinates are in body units from the face centre."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.topology import FINGERS, HAND_POINTS, PALM, SIDES, WRIST

Colour = tuple[int, int, int]

SIZE_PX = (640, 480)
UNIT_PX = 165
FACE_PX = (320, 118)
SUBPIXEL_BITS = 3
SHOULDERS = ((0.46, 0.74), (-0.46, 0.74))

SKIN = (226, 174, 146)
HAIR = (62, 44, 36)
SHIRT = (44, 84, 122)
SLEEVE = (52, 96, 138)
TROUSERS = (48, 50, 58)
LIPS = (176, 96, 92)
WALL = ((226, 230, 232), (186, 194, 200))
SHADES = ((1.0, 0.8), (0.84, 0.9), (0.62, 0.97), (0.34, 1.02))
"""A round part is drawn as layers, each (width, brightness), from its edge to its middle."""
FINGER_WIDTHS = (0.057, 0.046, 0.047, 0.044, 0.04)
SHADOW_OFFSET = (0, 0.012)
SHADOW_DEPTH = 0.4
PALM_OUTLINE = [0, 1, 2, 5, 9, 13, 17, 0]
PALM_DEPTH = 0.02
UNSCALED_PALM_LENGTH = 0.31
TAPER = (1.1, 1.0, 0.9)


class _Part(NamedTuple):
    depth: float
    path: FloatArray
    width: float


class Figure:
    def __init__(self) -> None:
        column = np.linspace(*WALL, SIZE_PX[1]).astype(np.uint8)
        self._background = np.repeat(column[:, None], SIZE_PX[0], axis=1)
        _draw_torso(self._background)
        _draw_head(self._background)
        self._last_limbs: FloatArray = np.empty(0)
        self._last_image = self._background

    def draw_frame(self, limbs: FloatArray) -> Image:
        """Render `limbs` (2, 22, 3), which holds each hand's points and then its elbow."""
        if not np.array_equal(limbs, self._last_limbs):  # The signer rests in many frames.
            self._last_limbs, self._last_image = limbs.copy(), self._render_limbs(limbs)
        return self._last_image.copy()

    def _render_limbs(self, limbs: FloatArray) -> Image:
        image = self._background.copy()
        for side in SIDES:
            elbow, wrist = limbs[side, HAND_POINTS, :2], limbs[side, WRIST, :2]
            cuff = wrist + (elbow - wrist) * 0.35
            _draw_tube(image, [SHOULDERS[side], elbow], 0.25, SLEEVE)
            _draw_tube(image, [elbow, cuff], 0.21, SLEEVE)
            _draw_tube(image, [cuff, wrist], 0.14 * _compute_hand_scale(limbs[side]), SKIN)
        for side in SIDES:
            _draw_hand(image, limbs[side, :HAND_POINTS])
        return cv2.GaussianBlur(image, (3, 3), 0)


def _draw_hand(image: Image, points: FloatArray) -> None:
    """Draw the palm and the finger segments, from the farthest to the nearest."""
    scale = _compute_hand_scale(points)
    parts = [_Part(points[PALM, 2].mean() + PALM_DEPTH, points[PALM_OUTLINE, :2], 0.075 * scale)]
    for finger, width in zip(FINGERS, FINGER_WIDTHS, strict=True):
        for joints, taper in zip(pairwise(finger[1:]), TAPER, strict=True):
            ends = points[list(joints)]
            parts.append(_Part(ends[:, 2].mean(), ends[:, :2], width * taper * scale))
    _draw_shadow(image, parts)
    for part in sorted(parts, key=lambda part: -part.depth):
        _draw_tube(image, part.path, part.width, SKIN)


def _compute_hand_scale(points: FloatArray) -> float:
    """Return the line width factor for a hand `points` (21+, 3) that is near the camera."""
    return float(np.clip(np.linalg.norm(points[9] - points[WRIST]) / UNSCALED_PALM_LENGTH, 1, 1.3))


def _draw_shadow(image: Image, parts: list[_Part]) -> None:
    """Darken the background of `parts`, to separate the hand from the skin behind it."""
    shadow = np.zeros(image.shape[:2], np.uint8)
    for part in parts:
        path, width_px = (
            _to_fixed_point(part.path + SHADOW_OFFSET),
            round((part.width + 0.03) * UNIT_PX),
        )
        cv2.polylines(shadow, [path], False, 1, width_px, cv2.LINE_8, SUBPIXEL_BITS)
    x, y, w, h = cv2.boundingRect(shadow)
    region = image[y : y + h, x : x + w]
    region[:] = region * (1 - SHADOW_DEPTH * shadow[y : y + h, x : x + w, None])


def _draw_torso(image: Image) -> None:
    for x in (0.22, -0.22):
        _draw_tube(image, [(x, 2.1), (x, 3)], 0.46, TROUSERS)
    outline = [(0.12, 0.62), (0.42, 0.72), (0.34, 1.5), (0.37, 2.0)]
    _draw_tube(image, [*outline, *((-x, y) for x, y in outline[::-1]), outline[0]], 0.2, SHIRT)
    _draw_tube(image, [(0, 0.2), (0, 0.52)], 0.25, _scale_colour(SKIN, 0.9))
    _draw_tube(
        image, [(-0.08, 0.45), (0.08, 0.45), (0.1, 0.6), (-0.1, 0.6), (-0.08, 0.45)], 0.15, SLEEVE
    )


def _draw_head(image: Image) -> None:
    _draw_ellipse(image, (0, -0.1), (0.25, 0.29), HAIR)
    for x in (1, -1):
        _draw_ellipse(image, (0.225 * x, 0.02), (0.035, 0.065), _scale_colour(SKIN, 0.85))
    for size, brightness in SHADES:
        _draw_ellipse(
            image, (0, 0.03), np.array([0.22, 0.3]) * size**0.4, _scale_colour(SKIN, brightness)
        )
    _draw_ellipse(image, (0, -0.25), (0.19, 0.085), HAIR)
    for x in (1, -1):
        _draw_ellipse(image, (0.09 * x, -0.035), (0.045, 0.022), (244, 240, 236))
        _draw_ellipse(image, (0.09 * x, -0.035), (0.02, 0.021), HAIR)
        _draw_tube(image, [(0.045 * x, -0.09), (0.1 * x, -0.102), (0.145 * x, -0.088)], 0.018, HAIR)
    _draw_tube(image, [(-0.035, 0.085), (0, 0.1), (0.035, 0.085)], 0.018, _scale_colour(SKIN, 0.85))
    _draw_tube(image, [(-0.07, 0.17), (-0.03, 0.187), (0.03, 0.187), (0.07, 0.17)], 0.026, LIPS)


def _draw_tube(
    image: Image, path: FloatArray | Sequence[ArrayLike], width: float, colour: Colour
) -> None:
    """Draw a shaded tube along `path`, and fill the path if it is closed."""
    points = _to_fixed_point(np.asarray(path))
    for fraction, brightness in SHADES:
        shade, width_px = (
            _scale_colour(colour, brightness),
            max(round(width * fraction * UNIT_PX), 1),
        )
        cv2.polylines(image, [points], False, shade, width_px, cv2.LINE_AA, SUBPIXEL_BITS)
    if (points[0] == points[-1]).all():
        cv2.fillPoly(image, [points], shade, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw_ellipse(image: Image, centre: ArrayLike, radii: ArrayLike, colour: Colour) -> None:
    centre_px = _to_fixed_point(np.asarray(centre)).tolist()
    axes = np.rint(np.asarray(radii) * (UNIT_PX << SUBPIXEL_BITS)).astype(int).tolist()
    cv2.ellipse(image, centre_px, axes, 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)


def _to_fixed_point(points: FloatArray) -> FloatArray:
    return np.asarray(np.rint((points * UNIT_PX + FACE_PX) * (1 << SUBPIXEL_BITS)), np.int32)


def _scale_colour(colour: Colour, brightness: float) -> Colour:
    red, green, blue = (min(round(level * brightness), 255) for level in colour)
    return red, green, blue
