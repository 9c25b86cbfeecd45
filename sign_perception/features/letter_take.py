"""Extraction of a letter from a take: one hold or one motion, without the rise and the fall."""

from dataclasses import dataclass, field

import numpy as np

from sign_perception.core.arrays import BoolArray, FloatArray
from sign_perception.core.observation import Observation
from sign_perception.core.track import Track
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.letter_inputs import STEP_S, resample_hands
from sign_perception.features.posture import compute_palm_centres
from sign_perception.features.segment import MOVING_POINTS
from sign_perception.features.spelling_hand import SpellingHandSelector, get_raised_hands

LAG_STEPS = 3
ACTIVE_SPEED = 1.3
"""The fingertip speed above which a hand is moving, in palm lengths per second."""
TRAVEL_SPEED = 0.7
SETTLING_STEPS = 3
MIN_MOTION_STEPS = 8
MAX_MOTION_STEPS = 40
MIN_STEPS = 3
STILL_READINGS = 8


@dataclass(frozen=True)
class LetterTake:
    """`hands` (T, 21, 2) are in palm lengths: samples of a hold, or a motion at `STEP_S`."""

    hands: FloatArray
    moves: bool
    stamps_s: FloatArray = field(default_factory=lambda: np.zeros(1))
    """The stamps of `hands` in the take that they were extracted from."""

    def select_observations(self, track: Track) -> list[Observation]:
        """Return the observations of `track` that are nearest in time to `stamps_s`."""
        raised = [
            observation
            for observation, _ in track.decode_observations()
            if observation and get_raised_hands(observation)
        ]
        offsets_s = abs(self.stamps_s[:, None] - [observation.stamp_s for observation in raised])
        return [raised[index] for index in dict.fromkeys(offsets_s.argmin(axis=1).tolist())]


def extract_letter_take(track: Track, moves: bool | None = None) -> LetterTake | None:
    """Return the letter in `track`, or None if no hand is raised.

    `moves` says whether the letter is dynamic. If it is None, the hand's speed decides.
    """
    if track.is_photo:
        readings = [
            hand
            for observation, _ in track.decode_observations()
            for hand in get_raised_hands(observation).values()
        ]
        return LetterTake(_scale_to_palm(np.array(readings)), moves=False) if readings else None
    hands, steps_s = _find_raised_run(track)
    if len(hands) < MIN_STEPS:
        return None
    core = _trim_rise_and_fall(hands := _scale_to_palm(hands))
    hands, steps_s = hands[core], steps_s[core]
    speeds = compute_peak_speed(compute_velocities(hands))
    active = np.flatnonzero(speeds > ACTIVE_SPEED)
    if moves and len(active) < MIN_MOTION_STEPS:
        active = np.flatnonzero(speeds > 0.6 * max(speeds.max(), ACTIVE_SPEED))
    if moves is not False and len(active) >= (LAG_STEPS if moves else MIN_MOTION_STEPS):
        motion = np.arange(max(active[0] - LAG_STEPS, 0), active[-1] + 1)[:MAX_MOTION_STEPS]
        return LetterTake(hands[motion], True, steps_s[motion])
    slow_steps = np.flatnonzero(speeds <= np.median(speeds))
    slow_steps = slow_steps[np.linspace(0, len(slow_steps) - 1, STILL_READINGS).astype(int)]
    return LetterTake(hands[slow_steps], False, steps_s[slow_steps])


def compute_velocities(hands: FloatArray) -> FloatArray:
    """Return the wrist and fingertip velocities (T, 6, 2) of `hands`, in their unit per second."""
    lag = min(LAG_STEPS, len(hands) - 1)
    points = hands[:, MOVING_POINTS]
    velocities = (points[lag:] - points[: len(points) - lag]) / (max(lag, 1) * STEP_S)
    return np.concatenate([velocities[:1].repeat(lag, axis=0), velocities])


def compute_peak_speed(velocity: FloatArray) -> FloatArray:
    return np.asarray(np.linalg.norm(velocity, axis=-1).max(axis=-1))


def _find_raised_run(track: Track) -> tuple[FloatArray, FloatArray]:
    """Return the hands and the stamps, at `STEP_S`, of the longest run with a raised hand."""
    selector = SpellingHandSelector()
    frames = [selector.select_hand(*stamped) for stamped in track.decode_observations()]
    visible = [index for index, hand in enumerate(frames) if hand is not None]
    if not visible:
        return np.zeros(0), np.zeros(0)
    stamps_s = np.maximum.accumulate(track.stamps_s[visible])
    steps_s = np.arange(stamps_s[0], stamps_s[-1], STEP_S)
    hands = resample_hands(stamps_s, np.array([frames[index] for index in visible]), steps_s)
    missing = np.isnan(hands[:, 0, 0])
    longest = max(np.split(np.arange(len(hands)), np.flatnonzero(missing)), key=len)
    longest = longest[~missing[longest]]
    return hands[longest], steps_s[longest]


def _scale_to_palm(hands: FloatArray) -> FloatArray:
    return np.asarray(hands / np.median(compute_palm_length(hands)), np.float32)


def _trim_rise_and_fall(hands: FloatArray) -> slice:
    vertical_speeds = np.gradient(compute_palm_centres(hands)[:, 1]) / STEP_S
    first = _count_leading_steps(vertical_speeds < -TRAVEL_SPEED)
    last = len(hands) - _count_leading_steps(vertical_speeds[::-1] > TRAVEL_SPEED)
    for margin in (SETTLING_STEPS, 0):
        core = slice(first + margin * (first > 0), last - margin * (last < len(hands)))
        if core.stop - core.start >= MIN_STEPS + margin:
            return core
    return slice(None)


def _count_leading_steps(is_travelling: BoolArray) -> int:
    """Return the end of the initial run of `is_travelling`, which may start a few steps late."""
    (starts,) = np.nonzero(is_travelling[: SETTLING_STEPS + 1])
    if not len(starts):
        return 0
    return int(starts[0] + np.append(is_travelling[starts[0] :], False).argmin())
