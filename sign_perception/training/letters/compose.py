"""Composition of spelled words from real hand shapes and real motions, at any pace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.model_store.alphabet import Alphabet, Letter
from sign_perception.recognition.letters.letter_scores import IDLE, REPETITION, TRANSITION
from sign_perception.training.letters.key_poses import KeyPoseSampler
from sign_perception.training.letters.movements import RATE_HZ, Movements, compute_centre
from sign_perception.training.letters.sequence import LabelledSequence

BOUNCE, SLIDE = "bounce", "slide"
"""The names of the motions that double a letter, and that carry it sideways."""
FLUENT_LETTER_S = 0.45
"""At a shorter time per letter, letters are coarticulated and dynamic letters are faster."""
MOTION_TAIL_S = 0.6
"""A dynamic letter keeps its label for this long after its motion."""


@dataclass(frozen=True)
class Style:
    """The manner in which one word is spelled."""

    letter_s: float
    """The typical time from one static letter to the next."""
    variation: float = 1.0
    """The strength of the shape and viewpoint augmentation. 0 keeps the shapes as recorded."""
    irregularity: float = 0.08
    """The base probability, per letter, of a cut, a drift, a hesitation or a long hold."""

    @property
    def fluency(self) -> float:
        """0 for deliberate spelling, rising to 1 at six letters per second."""
        return float(np.clip((FLUENT_LETTER_S - self.letter_s) / 0.28, 0, 1))


class Composer:
    def __init__(
        self,
        alphabet: Alphabet,
        poses: KeyPoseSampler,
        takes: dict[str, FloatArray],
        random: np.random.Generator,
    ) -> None:
        self._alphabet, self._poses, self._random = alphabet, poses, random
        self._movements = Movements(takes, random)
        self._style, self._sequence = Style(1), LabelledSequence()

    def compose_word(self, letters: Sequence[str], style: Style) -> LabelledSequence:
        """Return `letters` spelled from a rise to a fall. `IDLE` stands for a non-letter shape."""
        self._style, self._sequence = style, LabelledSequence()
        hands = self._poses.draw_poses(letters, style.variation, style.fluency)
        offset = np.zeros(2, np.float32)
        for index, (name, pose) in enumerate(zip(letters, hands, strict=True)):
            hand, previous = pose + offset, letters[index - 1] if index else ""
            motions = self._get_letter(name).motions
            motion = self._perform_motion(motions, hand) if motions else None
            letter_s = style.letter_s * self._random.lognormal(0, 0.25)
            change_s = min(letter_s * self._random.uniform(0.5, 0.95), self._draw_size(0.15, 0.7))
            hold_s = letter_s - change_s
            if index in (0, len(letters) - 1):
                hold_s += self._draw_size(0.05, 0.7)
            if not previous:
                self._add_rise(hand if motion is None else motion[0], name)
            elif previous == name != IDLE and motion is None and self._draw_bool(0.7):
                self._add_repetition(name)
                hand = self._sequence.last_hand
                offset = compute_centre(hand)[0] - compute_centre(pose)[0]
            else:
                self._add_transition(
                    previous, name, hand if motion is None else motion[0], change_s
                )
            if motion is None:
                self._add_hold(name, hand, hold_s)
            else:
                self._add_motion(name, motion, hold_s)
        self._add_fall()
        return self._sequence

    def _perform_motion(self, names: list[str], hand: FloatArray) -> FloatArray:
        motion = self._alphabet.motions[self._random.choice(names)]
        fluency = 0 if motion.repeats else self._style.fluency
        return self._movements.perform_motion(motion, hand, fluency)

    def _add_rise(self, hand: FloatArray, name: str) -> None:
        if self._draw_bool(3 * self._style.irregularity):  # The stream starts in mid-letter.
            self._sequence.append_frames(hand[None], self._get_start_label(name))
            return
        rise = self._movements.draw_rise()
        # People overshoot and sink back. The letter is formed from the highest point on.
        top = max(int((rise[:, 0, 1] < rise[:, 0, 1].min() + 0.1).argmax()), 1)
        relaxed = self._poses.relax_hand(hand, 0)
        forming = self._movements.interpolate_hands(relaxed, hand, top / RATE_HZ)
        self._sequence.append_frames(forming + rise[:top], TRANSITION)
        self._sequence.append_frames(hand + rise[top:], self._get_start_label(name))

    def _add_fall(self) -> None:
        if not self._draw_bool(3 * self._style.irregularity):
            fall, hand = self._movements.draw_fall(), self._sequence.last_hand
            relaxed = self._poses.relax_hand(hand, 0)
            opening = self._movements.interpolate_hands(hand, relaxed, len(fall) / RATE_HZ)
            self._sequence.append_frames(opening + fall, TRANSITION)

    def _add_transition(self, previous: str, name: str, hand: FloatArray, span_s: float) -> None:
        """Change to `hand`, through a released hand if both letters have the same shape."""
        first, second = self._get_letter(previous), self._get_letter(name)
        label = REPETITION if previous == name != IDLE else TRANSITION
        before, after = self._sequence.labels[-1], self._get_start_label(name)
        is_same_shape = first.shape == second.shape or previous == second.twin
        hesitates = not self._style.fluency and self._draw_bool(2 * self._style.irregularity)
        if is_same_shape or hesitates:
            relaxed = self._poses.relax_hand(
                self._sequence.last_hand, 0.7 - self._style.fluency / 3
            )
            self._add_change(relaxed, span_s * 0.8, before, label, label, label)
            pause_s = self._random.uniform(0, 0.25) * (1 - self._style.fluency)
            self._sequence.append_frames(self._movements.hold_hand(relaxed, pause_s), label)
            before = label
        elif not self._style.fluency and self._draw_bool(self._style.irregularity / 2):
            span_s, before, after = 0.05, label, label  # A cut, as in a slide show.
        self._add_change(hand, span_s, before, label, label, after)

    def _add_repetition(self, name: str) -> None:
        """Double the letter by a slide, a push toward the camera or a bounce."""
        hand, random = self._sequence.last_hand, self._random
        span_s = self._draw_size(0.22, 0.6) * (1 - 0.3 * self._style.fluency)
        if not self._has_sliding_twin(name) and self._draw_bool(0.2 + 0.4 * self._style.fluency):
            shift = (self._draw_size(0.35, 1.4) * random.choice([-1, 1]), random.normal(0, 0.12))
            self._add_change(hand + shift, span_s, name, *[REPETITION] * 4, name)
            return
        dip = self._movements.perform_motion(self._alphabet.motions[BOUNCE], hand)
        path = (compute_centre(dip) - compute_centre(hand)) * random.choice([1, 1, 1, -1])
        path *= self._draw_size(0.3, 1.6) / np.abs(path).max()
        path = path[np.linspace(0, len(path) - 1, round(span_s * RATE_HZ)).astype(int)]
        extent = np.abs(path[..., 1:]) / np.abs(path).max()
        if self._draw_bool(0.2):
            scale = 1 + extent * random.uniform(0.25, 0.45)
            hands = (hand - compute_centre(hand)) * scale + compute_centre(hand) + path / 4
        else:
            loosening = (self._poses.relax_hand(hand, 0) - hand) * random.integers(2)
            hands = hand + loosening * extent**2 + path
        self._sequence.append_frames(hands, REPETITION)

    def _add_hold(self, name: str, hand: FloatArray, hold_s: float) -> None:
        random, irregularity = self._random, self._style.irregularity
        held = self._movements.hold_hand(hand, hold_s)
        if self._draw_bool(3 * irregularity):
            time_s = np.arange(len(held), dtype=np.float32)[:, None, None] / RATE_HZ
            held += time_s * random.normal(0, 0.2, 2).astype(np.float32)
        self._sequence.append_frames(held, name)
        if not self._style.fluency and self._draw_bool(2 * irregularity):
            # The signer adjusts the fingers or moves the hand, which is still one letter.
            shift = random.normal(0, (0.1 if self._has_sliding_twin(name) else 0.4, 0.4))
            adjusted = self._poses.adjust_hand(self._sequence.last_hand, name) + shift
            self._add_change(adjusted, random.uniform(0.7, 1.4), name)
            self._sequence.append_frames(
                self._movements.hold_hand(adjusted, min(hold_s, 0.5)), name
            )

    def _add_motion(self, name: str, motion: FloatArray, hold_s: float) -> None:
        sequence = self._sequence
        if self._draw_bool(0.6):
            ready = self._movements.hold_hand(motion[0], self._random.random() * min(hold_s, 1.2))
            sequence.append_frames(ready, self._get_start_label(name))
            motion = motion + compute_centre(sequence.last_hand) - compute_centre(motion[0])
        sequence.append_frames(motion, name)
        tail = self._movements.hold_hand(sequence.last_hand, hold_s * self._random.random())
        sequence.append_frames(tail[: round(MOTION_TAIL_S * RATE_HZ)], name)
        sequence.append_frames(tail[round(MOTION_TAIL_S * RATE_HZ) :], IDLE)

    def _add_change(self, hand: FloatArray, span_s: float, *labels: str) -> None:
        frames = self._movements.interpolate_hands(self._sequence.last_hand, hand, span_s)
        self._sequence.append_frames(frames, *labels)

    def _get_letter(self, name: str) -> Letter:
        return self._alphabet.letters.get(name, Letter(name))

    def _get_start_label(self, name: str) -> str:
        """Return the label of a letter's first pose, which for a dynamic letter is its twin."""
        letter = self._get_letter(name)
        return (letter.twin or IDLE) if letter.motions else name

    def _has_sliding_twin(self, name: str) -> bool:
        """Return whether moving the letter `name` sideways makes it another letter."""
        return any(
            letter.twin == name and not {SLIDE, "swing"}.isdisjoint(letter.motions)
            for letter in self._alphabet.letters.values()
        )

    def _draw_size(self, low: float, high: float) -> float:
        return self._movements.draw_log_uniform(low, high)

    def _draw_bool(self, probability: float) -> bool:
        return bool(self._random.random() < probability)
