"""The layouts of public keypoint arrays, which are in MediaPipe's order and have no depth."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.observation import Observation
from sign_perception.core.topology import BODY_POINTS, SHOULDERS, WRIST, WRISTS
from sign_perception.core.track import Track
from sign_perception.datasets.importers.framing import STUDIO_FRAMING, WEBCAM_FRAMING, Framing
from sign_perception.datasets.importers.hand_clips import decode_hands, replace_missing_with_nan
from sign_perception.datasets.importers.hand_shapes import ASPECTS
from sign_perception.datasets.importers.hand_slots import sort_hands
from sign_perception.datasets.importers.letter_clips import LETTER_CLIP_FRAME_S
from sign_perception.datasets.importers.synthetic_body import synthesize_bodies
from sign_perception.datasets.tables import Row
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.features.posture import compute_palm_centres

INCLUDE_SIZE_PX = (1920, 1080)
INCLUDE_FRAME_S = 1 / 25
INCLUDE_STEPS = 4000
WEBCAM_STEPS = 2000
HEIGHT_PX = 480
STILL_PALM_PX = 80
SIDE_EVIDENCE = 8.0
"""The log-odds of being the right hand, for each body unit that a hand is nearer to that arm."""
WEBCAM_KINDS = {"digit": {"kind": "letter"}, "idle": {"kind": "word", "label": NO_SIGN}}
"""The dataset columns for the values of `kind` that a dataset index does not have."""

ArrayTake = tuple[Row, Track]


def select_converter(row: Row, array_names: Collection[str]) -> Callable[..., ArrayTake]:
    """Return the function that converts a clip with these index columns and arrays."""
    if "right" in array_names:
        return _convert_alphabet_clip
    if "pose" not in array_names:
        return _convert_hand_clip
    return _convert_webcam_clip if "aspect" in row else _convert_include_clip


def convert_stills(source: str, hands: FloatArray, labels: list[str]) -> Iterator[ArrayTake]:
    """Yield a one-frame take for each of `hands` (N, 21, 2), as in `lse_letters_hands`."""
    hands = normalize_hands(hands * (ASPECTS.get(source, 1.0), 1)) * STILL_PALM_PX + (320, 360)
    for hand, label in zip(hands, labels, strict=True):
        track = _build_track(None, np.stack([hand * np.nan, hand])[None], (640, HEIGHT_PX), 0)
        yield {"label": label, "signer": source, "kind": "letter"}, track


def _convert_alphabet_clip(
    row: Row, right: FloatArray, left: FloatArray, pose: FloatArray
) -> ArrayTake:
    """Convert a clip of `alphabets_keypoints`, which is in pixels."""
    side_px = np.ceil(np.nanmax(pose[:, :BODY_POINTS], axis=(0, 1))).astype(int).max().item()
    hands = np.stack([left, right], axis=1)
    track = _build_track(pose, hands, (side_px, side_px), LETTER_CLIP_FRAME_S)
    return {"signer": row["language"], "kind": "letter"} | row, track


def _convert_include_clip(row: Row, pose: IntArray, hands: IntArray) -> ArrayTake:
    """Convert a clip of `isl_words_keypoints`, whose hands are assigned by the pose's wrists."""
    pose_px, hands_px = (
        replace_missing_with_nan(array) * INCLUDE_SIZE_PX / INCLUDE_STEPS for array in (pose, hands)
    )
    unit_px = np.nanmedian(np.linalg.norm(np.diff(pose_px[:, SHOULDERS], axis=1), axis=-1))
    offsets = hands_px[:, :, None, WRIST] - pose_px[:, None, WRISTS]
    log_odds = SIDE_EVIDENCE * (np.linalg.norm(offsets, axis=-1) / unit_px @ (1, -1))
    hands_px = sort_hands(hands_px / unit_px, log_odds) * unit_px
    return {"kind": "word"} | row, _build_track(pose_px, hands_px, INCLUDE_SIZE_PX, INCLUDE_FRAME_S)


def _convert_webcam_clip(row: Row, pose: IntArray, hands: IntArray) -> ArrayTake:
    """Convert a clip of `asl_learners_keypoints` or `asl_popsign_keypoints`."""
    aspect = float(row["aspect"])
    pose_heights, hand_heights = (
        replace_missing_with_nan(array) / WEBCAM_STEPS * (aspect, 1) for array in (pose, hands)
    )
    row = row | WEBCAM_KINDS.get(row.get("kind", ""), {})
    if np.isnan(pose_heights).all() and row.get("kind") != "letter":
        hand_units = WEBCAM_FRAMING.to_body_units(hand_heights - (aspect / 2, 0))
        return row, _build_track_with_synthetic_body(hand_units, WEBCAM_FRAMING, aspect)
    size_px = (round(HEIGHT_PX * aspect), HEIGHT_PX)
    return row, _build_track(
        pose_heights * HEIGHT_PX, hand_heights * HEIGHT_PX, size_px, WEBCAM_FRAMING.frame_s
    )


def _convert_hand_clip(row: Row, hands: IntArray) -> ArrayTake:
    """Convert a clip of `asl_words_hands`, whose two hands are in no order."""
    aspect = float(row["aspect"])
    hand_units = STUDIO_FRAMING.to_body_units(decode_hands(hands, aspect))
    # A hand lies on its own side of the body, and its fingers point toward the other side.
    wrists_x = hand_units[:, :, WRIST, 0]
    lean = compute_palm_centres(hand_units)[..., 0] - wrists_x
    hand_units = sort_hands(hand_units, SIDE_EVIDENCE * (lean - wrists_x / 2))
    return row, _build_track_with_synthetic_body(hand_units, STUDIO_FRAMING, aspect)


def _build_track_with_synthetic_body(hands: FloatArray, framing: Framing, aspect: float) -> Track:
    """Return the track of `hands` (T, 2, 21, 2) in body units, with a body at `framing`."""
    face = (framing.face_x + aspect / 2, framing.face_y)
    bodies_px, hands_px = (
        (points * framing.unit + face) * HEIGHT_PX for points in (synthesize_bodies(hands), hands)
    )
    size_px = (round(HEIGHT_PX * aspect), HEIGHT_PX)
    return _build_track(bodies_px, hands_px, size_px, framing.frame_s)


def _build_track(
    poses: FloatArray | None, hands: FloatArray, size_px: tuple[int, int], frame_s: float
) -> Track:
    """Return the track of `poses` (T, 25+, 2) and `hands` (T, 2, 21, 2), in pixels or NaN."""

    def append_column(points: FloatArray, value: float) -> FloatArray | None:
        is_complete = np.isfinite(points).all()
        return np.column_stack([points, np.full(len(points), value)]) if is_complete else None

    frames = []
    for index, (left, right) in enumerate(hands):
        body = None if poses is None else append_column(poses[index, :BODY_POINTS], 1)
        both = (append_column(left, 0), append_column(right, 0))
        has_keypoints = any(part is not None for part in (body, *both))
        observation = Observation(0, size_px, body, both) if has_keypoints else None
        frames.append((observation, index * frame_s))
    return Track.from_observations(frames)
