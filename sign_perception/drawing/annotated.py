"""The camera frame with boxes, keypoints, the triangle, the latest result and a prompt."""

import math

import cv2
import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.core.event import Event
from sign_perception.core.observation import Observation, compute_body_unit_px
from sign_perception.core.rotation import rotate_image
from sign_perception.core.topology import SHOULDERS, SIDES, WRIST, WRISTS
from sign_perception.drawing.text import Colour, draw_centred_text, wrap_text
from sign_perception.features.skeleton import draw_chains, get_limb_chains
from sign_perception.features.triangle import get_triangle_corners

PART_COLOURS = {"face": (80, 230, 120), "left_hand": (255, 80, 80), "right_hand": (70, 150, 255)}
TRIANGLE_COLOUR = ADVICE_COLOUR = (255, 220, 60)
TEXT_COLOUR = (255, 255, 255)
REJECTION_COLOUR = (255, 150, 90)
CAPTION_DURATION_S = 1.5
MAX_CAPTION_LETTER_COUNT = 14
MAX_TEXT_LENGTH = 400
CAPTION_HEIGHT_FRACTION = 1 / 9
PROMPT_HEIGHT_FRACTION = 1 / 3
PROMPT_LINE_FRACTIONS = (1 / 9, 1 / 12, 1 / 15, 1 / 20)
"""Line heights as fractions of the image height. The first at which the prompt fits is used."""
ADVICE_HEIGHT_FRACTION = 1 / 15
RAISED_HAND_UNITS = 0.5
"""A wrist that is less far below the shoulders, in body units, is signing and not resting."""


class Annotator:
    """Draws the frames of one stream, with the caption and the prompt that are current."""

    def __init__(self) -> None:
        self._caption = self._prompt = ""
        self._caption_colour = TEXT_COLOUR
        self._caption_start_s = math.nan
        self._letters: list[str] = []
        self._rotation_deg = 0

    def set_prompt(self, prompt: str) -> None:
        """Show `prompt` until the next call. An empty string removes it."""
        self._prompt = prompt[:MAX_TEXT_LENGTH].strip()

    def add_event(self, event: Event) -> None:
        """Show the word, the letters so far or the rejection for `CAPTION_DURATION_S`."""
        if event.kind == "letter":
            self._add_letter(event.text)
        elif event.kind != "rejected":
            self._set_caption(event.text)
        else:
            self._set_caption(f"? {event.reason.replace('_', ' ')}", REJECTION_COLOUR)

    def _set_caption(self, text: str, colour: Colour = TEXT_COLOUR) -> None:
        self._caption, self._caption_colour = " ".join(text[:MAX_TEXT_LENGTH].split()), colour
        self._caption_start_s, self._letters = math.nan, []

    def _add_letter(self, letter: str) -> None:
        letters = [*self._letters, letter][-MAX_CAPTION_LETTER_COUNT:]
        self._set_caption("-".join(letters))
        self._letters = letters

    def draw_frame(self, rgb: Image, observation: Observation | None, stamp_s: float) -> Image:
        """Return an annotated, upright copy of the camera frame `rgb`."""
        self._rotation_deg = observation.rotation_deg if observation else self._rotation_deg
        image = rotate_image(rgb, self._rotation_deg).copy()
        if observation:
            _draw_signer(image, observation)
        if math.isnan(self._caption_start_s):
            self._caption_start_s = stamp_s
        has_caption = self._caption and 0 <= stamp_s - self._caption_start_s < CAPTION_DURATION_S
        if has_caption:
            caption_height_px = int(len(image) * CAPTION_HEIGHT_FRACTION)
            _draw_line(image[:caption_height_px], self._caption, self._caption_colour)
        else:
            self._letters = []
        if self._prompt:
            _draw_prompt(
                image, self._prompt, "" if has_caption else get_framing_advice(observation)
            )
        return image


def get_framing_advice(observation: Observation | None) -> str:
    """Return what the signer must change, or an empty string. Resting hands need no advice."""
    if observation is None:
        return "Step in front of the camera"
    if (body := observation.body) is None:
        return ""
    resting_y = body[SHOULDERS, 1].mean() + RAISED_HAND_UNITS * compute_body_unit_px(body)
    for side, hand in zip(SIDES, observation.hands, strict=True):
        points = body[[WRISTS[side]], :2] if hand is None else hand[:, :2]
        is_outside = ((points < 0) | (points >= observation.size_px)).any()
        if is_outside and points[WRIST, 1] < resting_y:
            return "Bring your hands into the picture"
    return ""


def _draw_signer(image: Image, observation: Observation) -> None:
    width_px = max(1, round(len(image) / 480))
    if (corners := get_triangle_corners(observation)) is not None:
        outline = np.rint(corners).astype(np.int32)
        cv2.polylines(image, [outline], True, TRIANGLE_COLOUR, width_px, cv2.LINE_AA)
    for side, name in zip(SIDES, ("left_hand", "right_hand"), strict=True):
        draw_chains(image, get_limb_chains(observation, side), PART_COLOURS[name], width_px)
    for name, box in observation.boxes.items():
        if box:
            left, top, right, bottom = map(round, box[:4])
            cv2.rectangle(image, (left, top), (right, bottom), PART_COLOURS[name], width_px)


def _draw_prompt(image: Image, prompt: str, advice: str) -> None:
    """Draw the wrapped `prompt` along the bottom edge, and `advice` above it."""
    height_px, width_px = image.shape[:2]
    for fraction in PROMPT_LINE_FRACTIONS:
        line_height_px = int(height_px * fraction)
        lines = wrap_text(prompt, width_px, line_height_px)
        if len(lines) * fraction <= PROMPT_HEIGHT_FRACTION:
            break
    max_line_count = int(2 * PROMPT_HEIGHT_FRACTION / fraction)
    if len(lines) > max_line_count:
        lines = (*lines[: max_line_count - 1], "…")
    bottom = height_px
    for line in reversed(lines):
        _draw_line(image[bottom - line_height_px : bottom], line, TEXT_COLOUR)
        bottom -= line_height_px
    if advice:
        top = bottom - min(int(height_px * ADVICE_HEIGHT_FRACTION), line_height_px)
        _draw_line(image[top:bottom], advice, ADVICE_COLOUR)


def _draw_line(band: Image, text: str, colour: Colour) -> None:
    """Darken `band` and draw `text` on it."""
    if band.size:
        band[:] = cv2.convertScaleAbs(band, alpha=1 / 3)
        draw_centred_text(band, text, colour)
