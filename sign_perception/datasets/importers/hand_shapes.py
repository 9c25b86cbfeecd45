"""Held hand shapes from every public set that has them, under names such as `lse/a`."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.datasets.importers.hand_clips import replace_missing_with_nan
from sign_perception.datasets.importers.letter_clips import (
    read_letter_takes,
    select_held_frames,
    slice_letter_take,
)
from sign_perception.datasets.importers.spelled_clips import (
    read_sign_hands,
    read_spelled_clips,
    select_higher_hand,
)
from sign_perception.datasets.takes import read_array_index, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.hand_geometry import compute_palm_length, normalize_hands

PHOTO_SETS = {"lse_letters_photos": "lse", "asl_letters_photos": "asl", "asl_digits_photos": "asl"}
PREFIXES = {"ssp": "lse", "ase": "asl"}
"""The clips of these two alphabets join their photos, as one more source."""
DYNAMIC_ASL_LETTERS = ("j", "z")
FAR_PALMS_PX = (16, 20, 24, 32)
FAR_STRIDE = 5
"""One photo in this many is also tracked at a reduced size."""
MAX_READINGS = 12
ASPECTS = {"signia": 4 / 3, "signbridge": 4 / 3, "traductron": 1.0}
TRAIN_AND_VAL = ("train", "val")


class HandShapeSample(NamedTuple):
    """`readings` (K, 21, 2) show one held shape, in palm lengths. K is 0 if no hand was found."""

    name: str
    source: str
    split: str
    readings: FloatArray
    far: bool = False
    """Whether the photo was scaled down until its hand is as small as a robot sees one."""


def read_hand_shape_samples(
    data_directory: Path, names: Iterable[str], splits: Collection[str] = TRAIN_AND_VAL
) -> list[HandShapeSample]:
    """Return the samples of `splits`, and the frame ranges among `names`, such as `ssp/x/3-6`."""
    takes = read_letter_takes(data_directory / "alphabets_keypoints")
    samples = [
        *_read_photos(data_directory, splits),
        *_read_lse_rows(data_directory / "lse_letters_hands"),
        *_read_webcam_rows(data_directory / "asl_letters_hands"),
        *_read_learner_takes(data_directory / "asl_learners_keypoints"),
    ]
    samples += [
        _sample_clip(f"asl/{clip.label}", clip.source, clip.split, clip.hands)
        for clip in read_spelled_clips(data_directory, splits)
        if len(clip.label) == 1 and clip.label not in DYNAMIC_ASL_LETTERS
    ]
    for name, hands in takes.items():
        language, letter = name.split("/", 1)
        prefix = PREFIXES.get(language, language)
        samples.append(_sample_clip(f"{prefix}/{letter}", language, "train", hands))
    samples += [
        HandShapeSample(name, "cuts", "train", normalize_hands(slice_letter_take(takes, name)))
        for name in sorted({name for name in names if name.count("/") == 2})
    ]
    return [sample for sample in samples if sample.split in splits]


def read_sign_shape_samples(data_directory: Path) -> list[HandShapeSample]:
    """Return the `train` clips of ASL signs under their ASL-LEX hand shape, such as `sign/bent_v`.

    Words with several ASL-LEX rows, or whose hand shape changes, are left out.
    """
    with (data_directory / "asl_lex" / "phonology.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    row_counts = Counter(row["label"] for row in rows)
    shapes = {
        row["label"]: row["handshape"]
        for row in rows
        if row_counts[row["label"]] == 1
        and (row["flexion_change"], row["morpheme_count"]) == ("0", "1")
    }
    return [
        _sample_clip(f"sign/{shapes[word]}", source, "train", hands)
        for word, source, hands in read_sign_hands(data_directory, {"train"})
        if word in shapes
    ]


def _sample_clip(name: str, source: str, split: str, hands: FloatArray) -> HandShapeSample:
    hands = hands[np.isfinite(hands).all(axis=(1, 2))]
    held = select_held_frames(hands) if len(hands) > 1 else hands
    stride = max(-(-len(held) // MAX_READINGS), 1)
    return HandShapeSample(name, source, split, normalize_hands(held[::stride]))


def _read_photos(data_directory: Path, splits: Collection[str]) -> Iterator[HandShapeSample]:
    for set_name, prefix in PHOTO_SETS.items():
        takes = read_takes(data_directory / set_name)
        takes = [take for take in takes if (take.split or "train") in splits]
        paths = [take.path for take in takes]
        keys = [(f"{prefix}/{take.label}", take.signer, take.split or "train") for take in takes]
        readings = [track.collect_hands()[..., :2] for track in track_files(paths)]
        for key, hands in zip(keys, readings, strict=True):
            yield HandShapeSample(*key, normalize_hands(hands))
        scales = [
            min(float(palm_px / compute_palm_length(hands[0])), 1) if len(hands) else 1
            for hands, palm_px in zip(readings[::FAR_STRIDE], cycle(FAR_PALMS_PX))
        ]
        far_tracks = track_files(paths[::FAR_STRIDE], scales)
        for key, track in zip(keys[::FAR_STRIDE], far_tracks, strict=True):
            yield HandShapeSample(*key, normalize_hands(track.collect_hands()[..., :2]), far=True)


def _read_lse_rows(directory: Path) -> Iterator[HandShapeSample]:
    for source, aspect in ASPECTS.items():
        with np.load(directory / f"{source}.npz") as stored:
            hands = normalize_hands(stored["hands"] * (aspect, 1))
            for hand, label in zip(hands, stored["label"].tolist(), strict=True):
                yield HandShapeSample(f"lse/{label}", source, "train", hand[None])


def _read_webcam_rows(directory: Path) -> Iterator[HandShapeSample]:
    with np.load(directory / "hands.npz") as stored:
        hands = normalize_hands(stored["hands"].astype(np.float32))
    for row in read_array_index(directory):
        hand = hands[int(row["start"])]
        yield HandShapeSample(f"asl/{row['label']}", row["signer"], row["split"], hand[None])


def _read_learner_takes(directory: Path) -> Iterator[HandShapeSample]:
    with np.load(directory / "keypoints.npz") as stored:
        all_hands = stored["hands"]
    for row in read_array_index(directory):
        if row["kind"] in ("letter", "digit") and row["label"] not in DYNAMIC_ASL_LETTERS:
            stored_hands = all_hands[int(row["start"]) :][: int(row["frames"])]
            hands = replace_missing_with_nan(stored_hands) * (float(row["aspect"]), 1)
            name = f"asl/{row['label']}"
            yield _sample_clip(name, row["signer"], row["split"], select_higher_hand(hands))
