"""Real clips of spelled words, single letters and digits, as the track of the spelling hand."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.datasets.importers.hand_clips import read_hands
from sign_perception.datasets.takes import read_array_index, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.spelling_hand import SpellingHandSelector

DICTIONARY_FPS = 27
"""The dictionary clips have 24 to 30 frames per second, and their index does not say which."""
DICTIONARY_SETS = ("asl_spelled_hands", "asl_digits_hands", "asl_words_hands")
VIDEO_SETS = ("asl_spelled_video", "asl_letters_video")
MIN_VISIBLE_FRAMES = 5


class SpelledClip(NamedTuple):
    """`hands` (T, 21, 2) at `stamps_s` (T,) are in any square unit, and NaN where missing."""

    label: str
    source: str
    split: str
    stamps_s: FloatArray
    hands: FloatArray


def read_spelled_clips(data_directory: Path, splits: Collection[str]) -> list[SpelledClip]:
    """Return the ASL clips of `splits`, without those whose letters are marked as nonstandard."""
    clips = [
        *_read_dictionary_clips(data_directory, splits),
        *_read_video_clips(data_directory, splits),
    ]
    return [clip for clip in clips if np.isfinite(clip.hands[:, 0, 0]).sum() >= MIN_VISIBLE_FRAMES]


def read_sign_hands(
    data_directory: Path, splits: Collection[str]
) -> list[tuple[str, str, FloatArray]]:
    """Return the word, source and higher hand (T, 21, 2) of the clips that are not spelling."""
    spelled_ids = {
        row["video_id"]
        for name in DICTIONARY_SETS[:-1]
        for row in read_array_index(data_directory / name)
    }
    return [
        (rows[0]["label"], rows[0]["signer"], select_higher_hand(hands))
        for hands, rows in read_hands(data_directory / DICTIONARY_SETS[-1], {*splits})
        if len(rows[0]["label"]) > 1 and spelled_ids.isdisjoint(row["video_id"] for row in rows)
    ]


def select_higher_hand(hands: FloatArray) -> FloatArray:
    """Return the higher (T, 21, 2) of `hands` (T, 2, 21, 2) in each frame, or NaN with neither."""
    higher = np.nan_to_num(hands[..., 1].mean(axis=-1), nan=np.inf).argmin(axis=1)
    return np.asarray(hands[np.arange(len(hands)), higher], np.float32)


def _read_dictionary_clips(data_directory: Path, splits: Collection[str]) -> Iterator[SpelledClip]:
    for name in DICTIONARY_SETS:
        for hands, (row, *_) in read_hands(data_directory / name, {*splits}):
            if name != DICTIONARY_SETS[-1] or len(row["label"]) == 1:
                stamps_s = np.arange(len(hands)) / DICTIONARY_FPS
                source = row["signer"]
                yield SpelledClip(
                    row["label"], source, row["split"], stamps_s, select_higher_hand(hands)
                )


def _read_video_clips(data_directory: Path, splits: Collection[str]) -> Iterator[SpelledClip]:
    takes = [
        take
        for name in VIDEO_SETS
        for take in read_takes(data_directory / name)
        if take.split in splits and take.columns["nonstandard"] != "1"
    ]
    for take, track in zip(takes, track_files([take.path for take in takes]), strict=True):
        selector = SpellingHandSelector()
        hands = np.full((len(track.stamps_s), HAND_POINTS, 2), np.nan, np.float32)
        for index, frame in enumerate(track.decode_observations()):
            if (hand := selector.select_hand(*frame)) is not None:
                hands[index] = hand
        yield SpelledClip(take.label, take.signer, take.split, track.stamps_s, hands)
