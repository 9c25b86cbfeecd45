"""Draws the simulated signer's alphabet: python -m sign_perception.sources.sim.chart."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.topology import FINGERTIPS, RIGHT
from sign_perception.drawing.text import draw_centred_text
from sign_perception.model_store.directories import get_model_directory
from sign_perception.sources.sim.figure import FACE_PX, UNIT_PX, Figure
from sign_perception.sources.sim.signer import FPS, get_rest_limbs
from sign_perception.sources.sim.spelling import LetterPoses, build_spelling_limbs

COLUMNS = 6
CENTRE_PX = (162, 172)
SIDE_PX = 224
INSET_PX = 76
TITLE_PX = 40
TEXT_COLOUR = (30, 30, 30)
PATH_COLOUR = (215, 30, 40)


def draw_chart(poses: LetterPoses) -> Image:
    """Draw one tile per letter. A dynamic letter also shows its path and its second pose."""
    tiles = [
        _draw_tile(letter, poses.get_hand_frames(letter, FPS)) for letter in poses.alphabet.letters
    ]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % COLUMNS)
    return np.vstack(
        [np.hstack(tiles[start : start + COLUMNS]) for start in range(0, len(tiles), COLUMNS)]
    )


def draw_symbol_images(language: str, *, digits: bool) -> dict[str, Image]:
    """Return an untitled square image of each letter of `language`, or of each of its digits."""
    poses = LetterPoses(get_model_directory("letters", language))
    symbols = poses.digits if digits else list(poses.alphabet.letters)
    return {symbol: _draw_hand(poses.get_hand_frames(symbol, FPS)) for symbol in symbols}


def _draw_tile(letter: str, hands: FloatArray) -> Image:
    title = np.full((TITLE_PX, SIDE_PX, 3), 255, np.uint8)
    draw_centred_text(title, letter, PATH_COLOUR if len(hands) > 1 else TEXT_COLOUR)
    tile = np.vstack([title, _draw_hand(hands)])
    return np.pad(tile, [(0, 0), (2, 2), (0, 0)], constant_values=255)


def _draw_hand(hands: FloatArray) -> Image:
    limbs = build_spelling_limbs(hands, get_rest_limbs())
    points_px = limbs[:, RIGHT, :-1, :2] * UNIT_PX + FACE_PX
    image = _draw_crop(limbs[0], np.array(CENTRE_PX), SIDE_PX)
    relative = hands - hands[:, :1]
    if (changes := np.abs(relative - relative[0]).max(axis=(1, 2))).max() > 0.1:
        inset_index = -1 if changes[-1] > 0.1 else changes.argmax()
        inset = _draw_crop(limbs[inset_index], points_px[inset_index].mean(axis=0), 2 * INSET_PX)
        image[-INSET_PX - 3 :, : INSET_PX + 3] = 255
        image[-INSET_PX:, :INSET_PX] = cv2.pyrDown(inset)
    if len(hands) > 1:
        tip = FINGERTIPS[np.linalg.norm(relative[0, FINGERTIPS, :2], axis=1).argmax()]
        _draw_path(image, points_px[:, tip] - CENTRE_PX + SIDE_PX / 2)
    return image


def _draw_path(image: Image, path_px: FloatArray) -> None:
    """Draw `path_px` with an arrowhead at its end, or at both ends if it oscillates."""
    path = np.rint(path_px).astype(np.int32)
    cv2.polylines(image, [path], False, PATH_COLOUR, 2, cv2.LINE_AA)
    spans = np.ptp(path, axis=0)
    coordinates = path[:, spans.argmax()]
    for end in (
        (coordinates.argmin(), coordinates.argmax()) if spans.min() < spans.max() / 4 else (-1,)
    ):
        nearest = np.abs(np.arange(len(path)) - end % len(path)).argsort()
        start = next(point for point in path[nearest] if np.hypot(*(point - path[end])) > 6)
        tip = 7 / np.hypot(*(start - path[end]))
        cv2.arrowedLine(
            image, start.tolist(), path[end].tolist(), PATH_COLOUR, 2, cv2.LINE_AA, 0, tip
        )


def _draw_crop(limbs: FloatArray, centre_px: FloatArray, side_px: int) -> Image:
    return cv2.getRectSubPix(
        Figure().draw_frame(limbs), (side_px, side_px), np.rint(centre_px).tolist()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("image", type=Path, help="a new PNG file")
    args = parser.parse_args()
    rgb = draw_chart(LetterPoses(get_model_directory("letters", args.language)))
    _, encoded = cv2.imencode(".png", rgb[..., ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 9])
    with args.image.open("xb") as file:
        file.write(encoded.tobytes())


if __name__ == "__main__":
    main()
