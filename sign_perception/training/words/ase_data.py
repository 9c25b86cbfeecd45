"""The examples from which `models/ase` is trained and calibrated. None is from a `test` row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sign_perception.core.topology import FINGERS, RIGHT, WRIST
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.importers.framing import FramingTable
from sign_perception.datasets.importers.hand_clips import read_hands
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.posture import Posture
from sign_perception.features.segment import Segment, find_core_frames
from sign_perception.features.segmenter import segment_track, select_main_segment
from sign_perception.training.words.ase_sources import (
    GESTURES_LIKE_SIGNS,
    SPLITS,
    WEBCAM_SETS,
    WORD_VIDEO_SETS,
    list_foreign_words,
    list_negative_videos,
)
from sign_perception.training.words.examples import Example, Sign, segment_postures
from sign_perception.training.words.hand_sides import SideClassifier

WAVE = {("hello", "wave"): 0.9, ("bye", "wave"): 0.1}
"""A wave is `hello`, and `bye` only if `hello` is not in the active vocabulary."""
MIN_WAVE_EXTENSION = 1.5
"""In a wave, the middle fingertip stays this many palm lengths from the wrist."""
WINDOW_S = 1.5
"""Talking and fingerspelling are cut into examples of this duration."""


def load_training_examples(data: Path) -> list[Example]:
    """Return the signs and non-signs of the `train` and `val` signers of the sets in `data`."""
    dictionary = list(_load_dictionary_examples(data))
    variations = defaultdict[str, Counter[str]](Counter)
    for word, variation in (sign for example in dictionary for sign in example.signs):
        variations[word][variation] += 1
    main_signs = {
        word: (word, max(counts, key=counts.__getitem__)) for word, counts in variations.items()
    }
    examples = [*dictionary, *_load_webcam_examples(data, main_signs), *_load_gestures(data)]
    return [
        replace(example, signs=WAVE)
        if example.words & {"bye", "goodbye"} and _is_wave(example.segment)
        else example
        for example in examples
    ]


def load_unknown_examples(data: Path) -> list[Example]:
    """Return Indian signs and parts of fluent sentences. They calibrate, and are not trained on."""
    words = list_foreign_words(data, "val")
    tracks = read_array_tracks(
        data / "isl_words_keypoints",
        lambda row: row["label"] in words and row["official_split"] != "test",
    )
    sentences = track_files(list_negative_videos(data, "asl_sentence", "val"))
    windows = (window for track in sentences for window in _cut_windows(track))
    return [Example(window, {}, source="sentences") for window in windows] + [
        Example(segment, {}, source="foreign")
        for _, track in tracks
        if (segment := select_main_segment(segment_track(track)))
    ]


def load_hand_postures(
    data: Path, splits: Collection[str]
) -> list[tuple[list[Row], list[Posture]]]:
    """Return the index rows and postures of `asl_words_hands`, framed as in the same videos."""
    framings = FramingTable(*_load_tracks(data, WORD_VIDEO_SETS, splits))
    clips, clip_rows = [], []
    for hands, rows in read_hands(data / "asl_words_hands", splits):
        framing = framings.get_framing(rows[0]["video_id"], rows[0]["signer"])
        clips.append((framing.to_body_units(hands), framing.frame_s))
        clip_rows.append(rows)
    _, tracks = _load_tracks(data, WORD_VIDEO_SETS, ["train"])
    limbs = [segment.limbs for track in tracks for segment in segment_track(track)]
    postures = SideClassifier(np.concatenate(limbs)).build_postures(clips)
    return list(zip(clip_rows, postures, strict=True))


def _load_tracks(
    data: Path, names: Collection[str], splits: Collection[str]
) -> tuple[list[Take], list[Track]]:
    takes = [take for name in names for take in read_takes(data / name) if take.split in splits]
    return takes, track_files([take.path for take in takes])


def _load_dictionary_examples(data: Path) -> Iterator[Example]:
    signs_by_video: dict[str, dict[Sign, float]] = {}
    for rows, postures in load_hand_postures(data, SPLITS):
        signs = dict.fromkeys(((row["label"], row["variation"]) for row in rows), 1.0)
        signs_by_video |= {row["video_id"]: signs for row in rows}
        if segment := select_main_segment(segment_postures(postures)):
            yield Example(segment, signs, rows[0]["signer"], "dictionary")
    for take, track in zip(*_load_tracks(data, WORD_VIDEO_SETS, SPLITS), strict=True):
        if segment := select_main_segment(segment_track(track)):
            yield Example(segment, signs_by_video[take.path.stem], take.signer, "dictionary video")


def _load_webcam_examples(data: Path, main_signs: dict[str, Sign]) -> Iterator[Example]:
    """Yield words as their commonest dictionary sign, and letters, which must not become words."""
    for name in WEBCAM_SETS:
        tracks = read_array_tracks(
            data / name, lambda row: row["split"] in SPLITS and row["kind"] in ("word", "letter")
        )
        for row, track in tracks:
            label, is_word = row["label"], row["kind"] == "word"
            if segment := select_main_segment(segment_track(track, keeps_holds=True)):
                is_known = is_word or label in main_signs
                signs = {main_signs.get(label, (label, "0")): 1.0} if is_known else {}
                yield Example(segment, signs, row["signer"], "webcam" if is_word else "letters")


def _load_gestures(data: Path) -> Iterator[Example]:
    takes, tracks = _load_tracks(data, ["robot_gestures_video"], SPLITS)
    for take, track in zip(takes, tracks, strict=True):
        if take.columns["distance_m"] == "6":  # The hands are too small to read.
            continue
        segments = segment_track(track)
        if take.label == "greeting" and (segment := select_main_segment(segments)):
            yield Example(segment, WAVE, take.signer, "gestures")
        elif take.label not in GESTURES_LIKE_SIGNS:
            yield from (Example(segment, {}, take.signer, "gestures") for segment in segments)
    takes, tracks = _load_tracks(data, ["asl_spelled_video"], SPLITS)
    talking = [path for split in SPLITS for path in list_negative_videos(data, "talking", split)]
    signers = [take.signer for take in takes] + [f"talking {path.stem}" for path in talking]
    for signer, track in zip(signers, tracks + track_files(talking), strict=True):
        yield from (Example(window, {}, signer, "gestures") for window in _cut_windows(track))


def _cut_windows(track: Track) -> Iterator[Segment]:
    for segment in segment_track(track):
        for start_s in np.arange(0, max(segment.moving_s - WINDOW_S / 2, 0.1), WINDOW_S):
            yield segment.slice_time(start_s, start_s + WINDOW_S)


def _is_wave(segment: Segment) -> bool:
    """Return whether the dominant hand stays open, unlike in the sign that folds the fingers."""
    limbs = segment.sample_limbs(32)
    hands = limbs[find_core_frames(limbs), RIGHT]
    _, knuckle, *_, tip = FINGERS[2]
    palm, reach = (
        np.linalg.norm(hands[:, point] - hands[:, WRIST], axis=-1) for point in (knuckle, tip)
    )
    return bool(np.percentile(reach / palm, 15) > MIN_WAVE_EXTENSION)
