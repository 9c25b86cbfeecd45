"""Batches of drawings for the LSE paper's networks, from augmented keypoints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.features.hand_geometry import compute_palm_length, normalize_hands
from sign_perception.papers.letter_drawings import (
    SEQUENCE_LENGTH,
    collect_hands,
    get_highest_hand,
    mirror_drawings,
    render_observations,
    select_frame_indices,
)
from sign_perception.training.letters.shape_augment import (
    align_hands,
    blend_hands,
    draw_affine_matrices,
    make_rotation_matrices,
    perturb_fingers,
)

MIN_SEQUENCE_LENGTH = 2
MAX_SEQUENCE_LENGTH = 10
MAX_TRIMMED_FRACTION = 0.25
FINGER_STRENGTH = 1.5
CLOSE_UP_STRENGTH = 1.0
BODY_STRENGTH = 0.4
"""The strength of the affine map of a whole body, which varies less than a hand's viewpoint."""
BODY_SHIFT_STD = 0.06
"""As a fraction of the image's size."""
TRAVEL_LOG_STD = 0.25
TRANSITION_PROBABILITY = 0.55
TRANSITION_STEP_RANGE = (4, 18)
TRANSITION_ROTATION_STD = 0.5
TRANSITION_OFFSET_STD = 0.4
MAX_RISE = 5.0
"""This and `TRANSITION_OFFSET_STD` are in palm lengths."""


class LetterExample(NamedTuple):
    label: str
    signer: str
    frames: Sequence[Observation]


class LetterFrames(NamedTuple):
    """The `observations` of one letter, and the spelling hand (T, 21, 2) of each."""

    observations: Sequence[Observation]
    hands: FloatArray

    @classmethod
    def from_observations(cls, observations: Sequence[Observation]) -> "LetterFrames":
        return cls(observations, collect_hands(observations)[..., :2])

    def trim_ends(self, rng: np.random.Generator) -> "LetterFrames":
        first, last = rng.integers(int(MAX_TRIMMED_FRACTION * len(self.hands)) + 1, size=2)
        kept = slice(first, len(self.hands) - last)
        return LetterFrames(self.observations[kept], self.hands[kept])

    def prepend_transition(self, previous: FloatArray, rng: np.random.Generator) -> "LetterFrames":
        """Prepend a change from the hand `previous` (21, 2), which may also rise from below."""
        first = self.hands[0]
        shape = align_hands(normalize_hands(previous), normalize_hands(first))
        shape = shape @ make_rotation_matrices(rng.normal(0, TRANSITION_ROTATION_STD))
        offset = rng.normal(0, TRANSITION_OFFSET_STD, 2)
        if rng.random() < 0.5:
            offset = offset * 2 + (0, rng.uniform(0, MAX_RISE))
        times = np.linspace(1, 0, rng.integers(*TRANSITION_STEP_RANGE))[:, None, None]
        shape_change = (shape - normalize_hands(first)) * times ** rng.uniform(0.5, 2)
        travel = offset * times ** rng.uniform(1, 3, 2)
        transition = first + (shape_change + travel) * compute_palm_length(first)
        observations = [self.observations[0]] * len(transition) + [*self.observations]
        return LetterFrames(observations, np.concatenate([transition, self.hands]))


class LetterBatchSampler:
    """Draws batches from `examples`, in which labels and each label's signers are balanced."""

    def __init__(
        self,
        examples: Sequence[LetterExample],
        batch_size: int,
        *,
        is_sequential: bool,
        trails: bool,
    ) -> None:
        self.labels = sorted({example.label for example in examples})
        self.batch_size, self.trails, self._is_sequential = batch_size, trails, is_sequential
        self._takes: list[dict[str, list[LetterFrames]]] = [{} for _ in self.labels]
        for label, signer, frames in examples:
            takes_by_signer = self._takes[self.labels.index(label)]
            takes_by_signer.setdefault(signer, []).append(LetterFrames.from_observations(frames))
        frame_count = max(len(example.frames) for example in examples)
        self._max_length = int(np.clip(frame_count, MIN_SEQUENCE_LENGTH, MAX_SEQUENCE_LENGTH))
        self.export_length = min(self._max_length, SEQUENCE_LENGTH)
        """The number of drawings that an exported recurrent network reads."""
        self._targets = np.eye(len(self.labels), dtype=np.float32)

    def __call__(self, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """Return uint8 drawings and their one-hot targets."""
        length = int(rng.integers(MIN_SEQUENCE_LENGTH, self._max_length + 1))
        classes, inputs = rng.integers(len(self.labels), size=self.batch_size), []
        for class_index in classes:
            frames, donor = (self._draw_take(class_index, rng) for _ in range(2))
            frames = frames.trim_ends(rng)
            tail_length = int(rng.integers(len(frames.hands) // 2 + 1))
            if self.trails and rng.random() < TRANSITION_PROBABILITY:
                # A live trail includes the way into the letter, which is not part of its motion.
                previous = self._draw_take(int(rng.integers(len(self.labels))), rng)
                frames = frames.prepend_transition(previous.hands[-1], rng)
            indices = self._select_indices(frames, length, len(frames.hands) - 1 - tail_length)
            drawings = self._render_input(augment_frames(frames, indices, donor, rng))
            inputs.append(mirror_drawings(drawings) if rng.random() < 0.5 else drawings)
        return np.array(inputs), self._targets[classes]

    def render_batch(self, examples: Sequence[LetterExample]) -> tuple[FloatArray, FloatArray]:
        """Return the drawings of `examples` without augmentation, and their one-hot targets."""
        inputs = []
        for _, _, observations in examples:
            frames = LetterFrames.from_observations(observations)
            indices = self._select_indices(frames, self.export_length, len(observations) - 1)
            inputs.append(self._render_input(([observations[i] for i in indices], frames.hands)))
        classes = [self.labels.index(example.label) for example in examples]
        return np.array(inputs), self._targets[classes]

    def _draw_take(self, class_index: int, rng: np.random.Generator) -> LetterFrames:
        groups = [*self._takes[class_index].values()]
        takes = groups[rng.integers(len(groups))]
        return takes[rng.integers(len(takes))]

    def _select_indices(self, frames: LetterFrames, length: int, index: int) -> list[int]:
        """Return `length` indices of `frames` for a recurrent network, and else only `index`."""
        return select_frame_indices(len(frames.hands), length) if self._is_sequential else [index]

    def _render_input(self, selection: tuple[list[Observation], FloatArray]) -> FloatArray:
        observations, hands = selection
        drawings = render_observations(observations, hands if self.trails else None)
        return drawings if self._is_sequential else drawings[0]


def augment_frames(
    frames: LetterFrames, indices: list[int], donor: LetterFrames, rng: np.random.Generator
) -> tuple[list[Observation], FloatArray]:
    """Return the observations at `indices` and all hands, with other fingers and another viewpoint.

    The change is constant over time. It includes a blend toward `donor`, of the same letter.
    """
    hands = _reshape_hands(frames.hands, donor.hands[-1], rng)
    has_body = frames.observations[0].body is not None
    (matrix,) = draw_affine_matrices(1, rng, BODY_STRENGTH if has_body else CLOSE_UP_STRENGTH)
    size_px = np.array(frames.observations[0].size_px)
    shift = size_px / 2 - size_px / 2 @ matrix + size_px * rng.normal(0, BODY_SHIFT_STD, 2)
    if not has_body:
        travel = hands[:, :1] - hands[:, :1].mean(axis=0)
        hands = hands + travel * (rng.lognormal(0, TRAVEL_LOG_STD) - 1)

    def transform_points(points: FloatArray | None, xy: FloatArray | None) -> FloatArray | None:
        if points is None:
            return None
        moved = points.copy()
        moved[:, :2] = (points[:, :2] if xy is None else xy) @ matrix + shift
        return moved

    def transform_frame(index: int) -> Observation:
        observation = frames.observations[index]
        spelling_hand = get_highest_hand(observation)
        left, right = (
            transform_points(hand, hands[index] if hand is spelling_hand else None)
            for hand in observation.hands
        )
        body = transform_points(observation.body, None)
        return replace(observation, body=body, hands=(left, right))

    transformed = {index: transform_frame(index) for index in set(indices)}
    return [transformed[index] for index in indices], hands @ matrix + shift


def _reshape_hands(hands: FloatArray, donor: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Apply one random change of the fingers to all of `hands` (T, 21, 2), in their own unit."""
    last = hands[-1:]
    shape = normalize_hands(last)
    blended = blend_hands(shape, normalize_hands(donor[None]), rng)
    change = (perturb_fingers(blended, rng, FINGER_STRENGTH) - shape) * compute_palm_length(last)
    return np.asarray(hands + change)
