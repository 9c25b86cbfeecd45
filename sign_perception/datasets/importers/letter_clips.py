"""The clips of `alphabets_keypoints`: one take of each letter of 19 alphabets."""

import unicodedata
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.datasets.takes import read_array_index
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.segment import interpolate_rows

LETTER_CLIP_FRAME_S = 0.1
"""The estimated real time per frame. The clips were sped up by an unstated factor."""
MIN_FRAMES = 10


def read_letter_takes(directory: Path) -> dict[str, FloatArray]:
    """Return each clip's spelling hand (T, 21, 2) in palm lengths, by names such as `ssp/ll`."""
    with np.load(directory / "keypoints.npz") as stored:
        all_hands = np.stack([stored["left"], stored["right"]]).astype(np.float32)
    takes: dict[str, FloatArray] = {}
    for row in read_array_index(directory):
        start = int(row["start"])
        hands = all_hands[:, start : start + int(row["frames"])]
        visible = ~np.isnan(hands[..., 0, 0])
        side = visible.sum(axis=1).argmax()
        frames = np.flatnonzero(visible[side])
        if len(frames) >= MIN_FRAMES:
            positions = np.interp(range(hands.shape[1]), frames, range(len(frames)))
            hand = interpolate_rows(hands[side, frames], positions)
            name = unicodedata.normalize("NFC", f"{row['language']}/{row['label']}")
            takes[name] = hand / np.median(compute_palm_length(hand))
    return takes


def slice_letter_take(takes: dict[str, FloatArray], name: str) -> FloatArray:
    """Return the frames that a `name` such as `ssp/ll/4-16` selects, both ends included."""
    take, _, frames = name.rpartition("/")
    first, last = map(int, frames.split("-"))
    return takes[take][first : last + 1]


def select_held_frames(hand: FloatArray) -> FloatArray:
    """Return the slower half of the frames in which `hand` (T, 21, 2) is near its highest."""
    height = -hand[:, :, 1].mean(axis=1) / np.median(compute_palm_length(hand))
    speed = np.linalg.norm(np.gradient(hand, axis=0), axis=-1).mean(axis=1)
    raised = height > np.percentile(height, 75) - 0.7
    return np.asarray(hand[raised & (speed <= np.median(speed[raised]))])
