"""Rebuild the simulated signer's tracks: python -m sign_perception.datasets.sim_tracks DATASET."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.topology import ELBOWS, SIDES
from sign_perception.core.track import Track
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.posture import ELBOW, compute_palm_centres
from sign_perception.features.segment import interpolate_rows
from sign_perception.sources.sim.signer import FORMAT, TRACKS_PATH

MIN_HAND_SCORE = 0.7
HAND_SIGMA_FRAMES = 0.8
ELBOW_SIGMA_FRAMES = 3.0
TRANSITION_FRAME_COUNT = 8
EXCLUDED_LABELS = ("again", "book", "school")
"""In these clips one hand occludes the other, so the rendered figure is not recognised."""


def extract_limbs(track: Track) -> FloatArray:
    """Return limbs (T, 2, 22, 3) in body units, with NaN for an undetected or blurred hand."""
    frames = [observation for observation, _ in track.decode_observations() if observation]
    face_px = np.median([frame.face_box.centre for frame in frames if frame.face_box], axis=0)
    bodies = [frame.body for frame in frames if frame.body is not None]
    unit_px = np.median([compute_body_unit_px(body) for body in bodies])
    limbs = np.full((len(frames), 2, ELBOW + 1, 3), np.nan)
    for frame_limbs, frame in zip(limbs, frames, strict=True):
        for side, (hand, score) in enumerate(zip(frame.hands, frame.hand_scores, strict=True)):
            if hand is not None and frame.body is not None and score >= MIN_HAND_SCORE:
                frame_limbs[side] = np.vstack([hand, frame.body[ELBOWS[side]] * (1, 1, 0)])
    return np.asarray((limbs - (*face_px, 0)) / unit_px)


def build_animation(limbs: FloatArray, rest_pose: FloatArray) -> FloatArray:
    """Return `limbs` without gaps, smoothed, and with transitions from and to `rest_pose`."""
    gap = np.full((TRANSITION_FRAME_COUNT - 1, *rest_pose.shape), np.nan)
    limbs = np.concatenate([rest_pose[None], gap, limbs, gap, rest_pose[None]])
    for side in SIDES:
        valid_indices = np.flatnonzero(~np.isnan(limbs[:, side, 0, 0]))
        positions = np.interp(range(len(limbs)), valid_indices, range(len(valid_indices)))
        limbs[:, side] = interpolate_rows(limbs[valid_indices, side], positions)
    limbs[:, :, :ELBOW] = _smooth_frames(limbs[:, :, :ELBOW], HAND_SIGMA_FRAMES)
    limbs[:, :, ELBOW] = _smooth_frames(limbs[:, :, ELBOW], ELBOW_SIGMA_FRAMES)
    return limbs


def _smooth_frames(values: FloatArray, sigma_frames: float) -> FloatArray:
    rows = values.reshape(len(values), -1)
    return np.asarray(cv2.GaussianBlur(rows, (1, 0), 0, sigmaY=sigma_frames).reshape(values.shape))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="asl_webcam_video, whose clips have 30 fps.")
    takes = read_takes(parser.parse_args().dataset)
    takes = [take for take in takes if take.label not in EXCLUDED_LABELS]
    sequences = [extract_limbs(track) for track in track_files([take.path for take in takes])]
    first_poses = np.stack([limbs[0] for limbs in sequences])
    palm_heights = np.nan_to_num(compute_palm_centres(first_poses)[..., 1])
    rest_pose = first_poses[palm_heights.min(axis=1).argmax()]
    animations = [build_animation(limbs, rest_pose) for limbs in sequences]
    np.savez_compressed(
        TRACKS_PATH,
        format=FORMAT,
        words=[take.label for take in takes],
        frames=[len(animation) for animation in animations],
        limbs=np.concatenate(animations).astype(np.float16),
    )


if __name__ == "__main__":
    main()
