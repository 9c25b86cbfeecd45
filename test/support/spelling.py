"""Spelling as keypoints of the simulated signer's hand. Lengths are in palm lengths."""

from functools import cache

import numpy as np

from sign_perception.core.observation import Observation
from sign_perception.core.track import Track
from sign_perception.model_store.directories import get_model_directory
from sign_perception.sources.sim.figure import Figure
from sign_perception.sources.sim.signer import build_script
from sign_perception.sources.sim.spelling import LetterPoses
from sign_perception.tracking.tracker import Tracker

FPS = 30


class HandScript:
    """Builds the frames of a close-up, one action after another."""

    def __init__(self, language):
        self._poses = LetterPoses(get_model_directory("letters", language))
        self.frames = []

    @property
    def now_s(self):
        return len(self.frames) / FPS

    def form_letter(self, name, hold_s=0.5):
        """Change to a letter in a quarter of a second, make its motion, and hold it."""
        hands = self._poses.get_hand_frames(name, FPS)
        if self.frames and self.frames[-1] is not None:
            self._interpolate_to(self.frames[-1], hands[0], 0.25)
        self.frames += list(hands)
        return self.hold_pose(hold_s)

    def spell_letters(self, letters, hold_s=0.5):
        for name in letters.split():
            self.form_letter(name, hold_s)
        return self

    def hold_pose(self, seconds):
        self.frames += [self.frames[-1]] * round(seconds * FPS)
        return self

    def move_hand(self, x, y, seconds):
        return self._interpolate_to(self.frames[-1], self.frames[-1] + (x, y, 0), seconds)

    def shake_hand(self, size=0.4):
        for x in (size, -2 * size, 2 * size, -2 * size, size):
            self.move_hand(x, 0, 0.17)
        return self

    def hide_hand(self, seconds):
        self.frames += [None] * round(seconds * FPS)
        return self

    def make_observations(self, *, every=1, palm_px=50, place_px=(320, 240), left=False, start_s=0):
        generator = np.random.default_rng(0)
        for index, hand in list(enumerate(self.frames))[::every]:
            stamp_s, observation = start_s + index / FPS, None
            if hand is not None:
                noisy = hand * (-1 if left else 1, 1, 1) + generator.normal(0, 0.008, hand.shape)
                points = noisy * palm_px + (*place_px, 0)
                hands = (points, None) if left else (None, points)
                observation = Observation(stamp_s, (640, 480), None, hands)
            yield observation, stamp_s

    def _interpolate_to(self, start, end, seconds):
        fractions = np.sin(np.linspace(0, np.pi / 2, round(seconds * FPS) + 1)[1:]) ** 2
        self.frames += [start + (end - start) * fraction for fraction in fractions]
        return self


def collect_timed_events(recognizer, observations):
    """Return each event with the stamp of its frame, which is infinite for the final flush."""
    events = [
        (event, stamp_s)
        for observation, stamp_s in observations
        for event in recognizer.add_observation(observation, stamp_s)
    ]
    return events + [(event, np.inf) for event in recognizer.flush_stream()]


def read_spelling(recognizer, observations):
    """Return the live letters, separated by spaces, and the list of words."""
    events = [event for event, _ in collect_timed_events(recognizer, observations)]
    letters = " ".join(event.text for event in events if event.kind == "letter")
    return letters, [event.word for event in events if event.word]


def render_frames(limbs, speed=1.0):
    """Yield the simulated signer's frames at 10 fps, with `limbs` played at `speed`."""
    figure = Figure()
    for index, position in enumerate(np.arange(0, len(limbs), speed * FPS / 10)):
        yield figure.draw_frame(limbs[int(position)]), index / 10


@cache
def track_script(text, language="ase", speed=1.0):
    """Return the track of the rendered `text` at 10 fps."""
    tracker, frames = Tracker(), render_frames(build_script(text, language), speed)
    return Track.from_observations((tracker.track(*frame), frame[1]) for frame in frames)
