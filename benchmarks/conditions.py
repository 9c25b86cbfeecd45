"""Conditions of a real room, composed from studio clips: cameras, light and other people."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from benchmarks.footage import FOCAL_PX, Footage
from sign_perception.core.arrays import Image
from sign_perception.core.rotation import rotate_image
from sign_perception.sources.frames import Frame

Condition = Callable[[Footage, Footage, np.random.Generator], list[Frame]]
"""Builds frames from the signer's clip and a clip of another person."""


def simulate_slow_camera(
    fps: float, clip: Footage, _: Footage, random: np.random.Generator
) -> list[Frame]:
    """Return 320x240 frames whose stamps have a jitter of 15 ms."""
    stamps_s = np.array([frame.stamp_s for frame in clip.frames])
    frames = []
    for stamp_s in np.arange(random.uniform(0, 1 / fps), stamps_s[-1], 1 / fps):
        rgb = clip.frames[abs(stamps_s - stamp_s).argmin()].rgb
        margin_px = max(rgb.shape[1] - len(rgb) * 4 // 3, 0) // 2
        cropped = rgb[:, margin_px : rgb.shape[1] - margin_px]
        resized = cv2.resize(cropped, (320, 240), interpolation=cv2.INTER_AREA)
        frames.append(Frame(resized, stamp_s + random.normal(0, 0.015)))
    return frames


def change_light(
    gain: float, offset: float, noise: float, clip: Footage, _: Footage, random: np.random.Generator
) -> list[Frame]:
    """Map each level to `gain` * level + `offset`, plus Gaussian noise of `noise` levels."""
    offsets = offset + noise * random.standard_normal((5, *clip.frames[0].rgb.shape), np.float32)
    return [
        Frame(cv2.addWeighted(rgb, gain, offsets[index % 5], 1, 0, dtype=cv2.CV_8U), stamp_s)
        for index, (rgb, stamp_s) in enumerate(clip.frames)
    ]


def transform_images(transform: Callable[[Image], Image], clip: Footage, *_: object) -> list[Frame]:
    return [Frame(transform(rgb), stamp_s) for rgb, stamp_s in clip.frames]


def move_far_away(clip: Footage, *_: object) -> list[Frame]:
    return transform_images(lambda rgb: clip.project_image(rgb, 2.5, (320, 180)), clip)


def pan_camera(clip: Footage, _: Footage, random: np.random.Generator) -> list[Frame]:
    return _add_camera_motion(clip, clip.frames, random)


def pan_over_frozen_signer(clip: Footage, _: Footage, random: np.random.Generator) -> list[Frame]:
    """Repeat the middle frame of the sign for 3 s, so that the hands are raised and static."""
    core = clip.select_core_frames()
    frames = [Frame(core[len(core) // 2].rgb, index / 30) for index in range(90)]
    return _add_camera_motion(clip, frames, random)


def add_person_beside(
    clip: Footage, other: Footage, _: np.random.Generator, *, is_present: bool = True
) -> list[Frame]:
    """Add an idle person beside the signer, a little nearer, who is therefore tracked first."""
    bystander = other.project_image(other.frames[0].rgb, 1.5, (480, 140))[:, 360:]
    if not is_present:
        bystander[:] = bystander[0, -1]
    return [
        Frame(np.hstack([clip.project_image(rgb, 1.6, (190, 140))[:, :360], bystander]), stamp_s)
        for rgb, stamp_s in clip.prepend_wait()
    ]


def add_person_behind(
    clip: Footage, other: Footage, random: np.random.Generator, *, is_present: bool = True
) -> list[Frame]:
    """Add a person who passes 1 m behind the signer at 1 m/s, signing another word."""
    frames, direction = [], random.choice([-1, 1])
    for index, (rgb, stamp_s) in enumerate(clip.prepend_wait()):
        x_px = 320 + direction * (stamp_s - clip.frames[-1].stamp_s / 2) * FOCAL_PX / 2.4
        other_rgb = other.frames[index % len(other.frames)].rgb
        room = other.project_image(other_rgb, 2.4, (x_px if is_present else 2000, 170))
        signer, mask = (
            clip.project_image(image, 1.4, (320, 140))
            for image in (rgb, clip.draw_signer_mask(max(stamp_s, 0)))
        )
        frames.append(Frame(cv2.copyTo(signer, mask, room), stamp_s))
    return frames


def join_signs(clips: list[Footage]) -> list[Frame]:
    """Cut from each sign's core to the next, keeping only the first rise and the last fall."""
    frames: list[Frame] = []
    for clip in clips:
        core, frame_s = clip.select_core_frames(), clip.frames[1].stamp_s
        first_s = 0 if clip is clips[0] else core[0].stamp_s
        last_s = np.inf if clip is clips[-1] else core[-1].stamp_s
        for rgb, stamp_s in clip.frames:
            if first_s <= stamp_s <= last_s:
                joined_s = frames[-1].stamp_s + frame_s if frames else 0
                frames.append(Frame(clip.project_image(rgb, 1.3, (320, 130)), joined_s))
    return frames


def _add_camera_motion(
    clip: Footage, frames: list[Frame], random: np.random.Generator
) -> list[Frame]:
    """Pan by 12 degrees each way and tilt by 5, at up to 38 and 22 degrees a second."""
    phases, amplitude_px = random.uniform(0, 2 * np.pi, 2), FOCAL_PX * np.radians([12, 5])
    moved = []
    for rgb, stamp_s in frames:
        x, y = amplitude_px * np.sin(2 * np.pi * np.array([0.5, 0.7]) * stamp_s + phases)
        moved.append(Frame(clip.project_image(rgb, 1.6, (320 + x, 160 + y)), stamp_s))
    return moved


FROZEN = "frozen"
CONDITIONS: dict[str, Condition] = {
    "plain": lambda clip, *_: clip.frames,
    "pepper": partial(simulate_slow_camera, 10),
    "5-fps": partial(simulate_slow_camera, 5),
    "dim": partial(change_light, 0.25, 0, 3),
    "dark": partial(change_light, 1 / 6, 0, 2),
    "glare": partial(change_light, 0.2, 130, 0),
    "bright": partial(change_light, 1.5, 0, 0),
    "overexposed": partial(change_light, 2.5, 0, 0),
    "sideways": partial(transform_images, partial(rotate_image, rotation_deg=90)),
    "upside-down": partial(transform_images, partial(rotate_image, rotation_deg=180)),
    "mirrored": partial(transform_images, partial(cv2.flip, flipCode=1)),
    "far": move_far_away,
    "panning": pan_camera,
    FROZEN: pan_over_frozen_signer,
    "beside": add_person_beside,
    "beside-control": partial(add_person_beside, is_present=False),
    "behind": add_person_behind,
    "behind-control": partial(add_person_behind, is_present=False),
}
