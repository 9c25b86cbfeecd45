"""The triangle paper's selection of 16 frames from a complete clip (section 3.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.papers.box_tracker import assign_nearest_sides
from sign_perception.papers.channels import ChannelSequence, FrameRegions

MIN_CONFIDENCE = 0.55
PAPER_VIDEO_SIDE_PX = 512
"""The paper's movement thresholds, which follow, are pixels of a video of this height."""
START_MOVEMENT_PX = 10
STALL_MOVEMENT_PX = 5
STALL_STEP_COUNT = 3
MAX_EMPTY_FRAME_COUNT = 5


def sample_paper_sequence(frames: Sequence[FrameRegions | None]) -> ChannelSequence | None:
    """Select up to 16 of `frames`, or return None if more than 5 of the 16 would be padding."""
    selected: list[FrameRegions] = []
    for step in range(max(len(frames) // FRAME_COUNT, 1), 0, -1):
        complete_frames = list(_impute_missing_parts(frames[::step]))
        selected = list(_select_moving_frames(complete_frames))[:FRAME_COUNT]
        if len(selected) == FRAME_COUNT:
            break
    if FRAME_COUNT - len(selected) > MAX_EMPTY_FRAME_COUNT:
        return None
    return ChannelSequence(selected, int(_compute_hand_movements(selected).argmax()))


def _impute_missing_parts(frames: Sequence[FrameRegions | None]) -> Iterator[FrameRegions]:
    """Yield frames that have a face and two hands, copying a missing part from the frame before.

    A frame that lacks the dominant hand is skipped.
    """
    previous, movements = None, np.zeros(2)
    for frame in filter(None, frames):
        detected = [index for index in range(3) if frame.scores[index] >= MIN_CONFIDENCE]
        if previous is None:
            if len(detected) == 3:
                yield (previous := frame)
            continue
        hand_indices = [index for index in detected if index]
        sides = assign_nearest_sides(
            [tuple(frame.centres[index]) for index in hand_indices], previous.centres[1:]
        )
        if movements.argmax() not in sides:
            continue
        origins = [(frame if 0 in detected else previous, 0), (previous, 1), (previous, 2)]
        for side, index in zip(sides, hand_indices, strict=True):
            origins[1 + side] = frame, index
        complete = replace(
            frame,
            centres=np.array([origin.centres[index] for origin, index in origins]),
            crops=tuple(origin.crops[index] for origin, index in origins if origin.crops),
        )
        movements += _compute_hand_movements([previous, complete])
        yield (previous := complete)


def _select_moving_frames(frames: Sequence[FrameRegions]) -> Iterator[FrameRegions]:
    """Drop the initial rest, and every frame that follows three steps of little movement."""
    movements = np.abs(np.diff(_compute_face_distances(frames).sum(axis=1)))  # Equations 1 and 2
    has_started = False
    for index, movement in enumerate(movements):
        has_started |= movement > START_MOVEMENT_PX
        recent = movements[max(index + 1 - STALL_STEP_COUNT, 0) : index + 1]
        is_stalled = len(recent) == STALL_STEP_COUNT and recent.max() < STALL_MOVEMENT_PX
        if has_started and not is_stalled:
            yield frames[index + 1]


def _compute_hand_movements(frames: Sequence[FrameRegions]) -> FloatArray:
    """Return each hand's total change of distance to the face over `frames`, with shape (2,)."""
    return np.asarray(np.abs(np.diff(_compute_face_distances(frames), axis=0)).sum(axis=0))


def _compute_face_distances(frames: Sequence[FrameRegions]) -> FloatArray:
    """Return each hand's distance to the face (T, 2), in pixels of the paper's video."""
    centres = np.reshape(
        [frame.centres * PAPER_VIDEO_SIDE_PX / frame.size_px[1] for frame in frames], (-1, 3, 2)
    )
    return np.asarray(np.linalg.norm(centres[:, 1:] - centres[:, :1], axis=-1))
