"""The `LetterScorer` of taught letters, alone or joined to those of a trained model."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.core.topology import HAND_POINTS
from sign_perception.features.hand_geometry import (
    compute_palm_length,
    compute_shape_vectors,
    normalize_hands,
)
from sign_perception.features.letter_take import (
    ACTIVE_SPEED,
    LAG_STEPS,
    LetterTake,
    compute_peak_speed,
    compute_velocities,
)
from sign_perception.features.posture import compute_palm_centres
from sign_perception.model_store.alphabet import Alphabet, Letter, Motion
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.letter_scores import LetterScores
from sign_perception.recognition.taught.letter_templates import (
    MATCH_DISTANCE,
    MotionTemplates,
    ShapeTemplates,
)

TAUGHT = "(taught)"
TAUGHT_LETTER_THRESHOLD = 0.5
MAX_MOTION_COST = 0.68
MOTION_TEMPERATURE = 0.04
CONFUSABLE_MOTION_COST = 0.35
MATCH_STEPS = 8
"""A motion's best match is reported for this many steps, as evidence for the decoder."""
STARTED_PROBABILITY = 0.15
"""The probability of a dynamic letter whose hand shape is moving but has not yet matched."""
STILL_STEPS = 3
"""A hand must be slow for this many steps, so that the turning point of a motion is no hold."""
BOUNCE_STEPS = 14
BOUNCE_PALMS = 0.35
NO_MODEL_SCORES = LetterScores(np.zeros(0), 0, 0, 1, np.ones(1))


class TaughtLetterScorer:
    def __init__(
        self,
        language: str,
        takes: Sequence[tuple[str, LetterTake]],
        model: NetworkLetterScorer | None,
    ) -> None:
        self._model = model
        self.lookahead_steps = model.lookahead_steps if model else 0
        held: dict[str, list[FloatArray]] = defaultdict(list)
        votes = Counter[str]()
        for label, take in takes:
            votes[label] += 1 if take.moves else -1
        for label, take in takes:
            if not take.moves and votes[label] <= 0:
                held[label].append(take.hands)
        self._static_labels = list(held)
        self._shape_templates = (
            ShapeTemplates([*map(np.concatenate, held.values())], model) if held else None
        )
        self._dynamic_takes = [
            (label, take.hands) for label, take in takes if take.moves and label not in held
        ]
        self._motion_templates = (
            MotionTemplates([hands for _, hands in self._dynamic_takes])
            if self._dynamic_takes
            else None
        )
        self.alphabet = self._join_alphabets(language)
        names, shapes = list(self.alphabet.letters), list(self.alphabet.shapes)
        self._static_indices = [names.index(label) for label in self._static_labels]
        self._dynamic_indices = [names.index(label) for label, _ in self._dynamic_takes]
        self._static_shape_indices, self._dynamic_shape_indices = (
            [shapes.index(self.alphabet.letters[names[index]].shape) for index in indices]
            for indices in (self._static_indices, self._dynamic_indices)
        )
        self.reset_stream()

    def reset_stream(self) -> None:
        missing = [np.full((HAND_POINTS, 2), np.nan)] * self.lookahead_steps
        self._pending_hands = deque(missing, maxlen=self.lookahead_steps + 1)
        if self._model:
            self._model.reset_stream()
        self._reset_history()

    def add_observation(self, observation: Observation | None) -> None:
        """Ignore the frame, because the templates read only the hand."""

    def score_shape(self, hand: FloatArray) -> FloatArray:
        model_shapes = self._model.score_shape(hand) if self._model else np.ones(1)
        return self._merge_shapes(
            self._match_static(compute_shape_vectors(hand), model_shapes), model_shapes
        )

    def score_step(self, hand: FloatArray) -> LetterScores:
        base = self._model.score_step(hand) if self._model else NO_MODEL_SCORES
        self._pending_hands.append(hand)
        hand = self._pending_hands[0]
        states = np.insert(
            base.to_states(), -3, np.zeros(len(self.alphabet.letters) - len(base.letters))
        )
        if np.isnan(hand[0, 0]):
            self._reset_history()
            return LetterScores.from_states(states, np.zeros(len(self.alphabet.shapes) + 1))
        self._hands.append(hand)
        recent = np.array(self._hands) / compute_palm_length(hand)
        shape = compute_shape_vectors(hand)
        velocity = compute_velocities(recent[-LAG_STEPS - 1 :])[-1]
        stillness = float(np.clip(2.5 - 2 * compute_peak_speed(velocity) / ACTIVE_SPEED, 0, 1))
        self._recent_stillness.append(stillness * (len(recent) > LAG_STEPS))
        stillness = min(self._recent_stillness)
        held = self._match_static(shape, base.shapes)
        shapes = self._merge_shapes(held, base.shapes)

        taught_share = held.sum() if self._model else 1
        is_repetition = _has_bounced(compute_palm_centres(recent))
        moving = taught_share * (1 - stillness)
        gaps = (
            moving * (not is_repetition),
            moving * is_repetition,
            (taught_share - held.sum()) * stillness,
        )
        states *= 1 - taught_share
        states[self._static_indices] += held * stillness
        states[-3:] += gaps
        if self._motion_templates:
            self._add_motions(
                states, shapes, *self._motion_templates.match_step(shape, velocity), stillness
            )
        return LetterScores.from_states(states, shapes)

    def find_confusable_pairs(self) -> list[tuple[str, str]]:
        """Return the pairs of taught letters that cannot be told apart."""
        similar = self._shape_templates.find_confusable_pairs() if self._shape_templates else []
        pairs = {
            (self._static_labels[first], self._static_labels[second]) for first, second in similar
        }
        for label, hands in self._dynamic_takes if self._motion_templates else ():
            steps = zip(compute_shape_vectors(hands), compute_velocities(hands), strict=True)
            motions = MotionTemplates([value for _, value in self._dynamic_takes])
            costs = np.min([motions.match_step(*step)[0] for step in steps], axis=0)
            pairs |= {
                (label, self._dynamic_takes[index][0])
                for index in np.flatnonzero(costs < CONFUSABLE_MOTION_COST)
            }
        return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})

    def find_shadowed_letters(self) -> list[tuple[str, str]]:
        """Return each taught static letter with the model's other letter of the same shape."""
        if not self._model or not self._shape_templates:
            return []
        base = self._model.alphabet
        return [
            (label, name)
            for label, model_shapes in zip(
                self._static_labels, self._shape_templates.model_shapes, strict=True
            )
            for name in base.static_letters
            if name != label
            and model_shapes[list(base.shapes).index(base.letters[name].shape)] > 0.75
        ]

    def _reset_history(self) -> None:
        self._recent_stillness: deque[float] = deque(maxlen=STILL_STEPS)
        self._hands: deque[FloatArray] = deque(maxlen=BOUNCE_STEPS)
        self._recent_costs: deque[FloatArray] = deque(maxlen=MATCH_STEPS)
        if self._motion_templates:
            self._motion_templates.reset_costs()

    def _match_static(self, shape: FloatArray, model_shapes: FloatArray) -> FloatArray:
        return (
            self._shape_templates.compute_probabilities(shape, model_shapes)
            if self._shape_templates
            else np.zeros(0)
        )

    def _merge_shapes(self, held: FloatArray, model_shapes: FloatArray) -> FloatArray:
        shapes = np.zeros(len(self.alphabet.shapes) + 1)
        shapes[: len(model_shapes) - 1], shapes[-1] = model_shapes[:-1], model_shapes[-1]
        shapes *= 1 - held.sum()
        np.add.at(shapes, self._static_shape_indices, held)
        return shapes

    def _add_motions(
        self,
        states: FloatArray,
        shapes: FloatArray,
        costs: FloatArray,
        distances: FloatArray,
        stillness: float,
    ) -> None:
        self._recent_costs.append(costs)
        odds = np.zeros(len(states))
        fits = np.exp((MAX_MOTION_COST - np.min(self._recent_costs, axis=0)) / MOTION_TEMPERATURE)
        started = STARTED_PROBABILITY * (1 - stillness) * (distances < MATCH_DISTANCE)
        np.maximum.at(odds, self._dynamic_indices, np.maximum(fits, started))
        states[:] = (states + odds) / (1 + odds.sum())
        if (
            distances.min() < MATCH_DISTANCE
        ):  # "No letter" is the shape that only a moving letter has.
            shapes[self._dynamic_shape_indices[distances.argmin()]] += shapes[-1]
            shapes[-1] = 0

    def _join_alphabets(self, language: str) -> Alphabet:
        base = (
            self._model.alphabet
            if self._model
            else Alphabet(language, TAUGHT_LETTER_THRESHOLD, {}, {}, {})
        )
        letters, shapes = dict(base.letters), dict(base.shapes)
        for label in self._static_labels:
            letters.setdefault(label, Letter(TAUGHT + label))
        for label, hands in self._dynamic_takes:
            twin = self._find_twin(hands[0], base)
            shape = letters[twin].shape if twin else TAUGHT + label
            letters.setdefault(label, Letter(shape, [TAUGHT], twin))
        for letter in letters.values():
            shapes.setdefault(letter.shape, [])
        return Alphabet(
            language, base.threshold, letters, shapes, base.motions | {TAUGHT: Motion([])}
        )

    def _find_twin(self, hand: FloatArray, base: Alphabet) -> str:
        """Return the static letter that a motion starting at `hand` resembles, or ""."""
        model_shapes = self._model.score_shape(normalize_hands(hand)) if self._model else np.ones(1)
        held = self._match_static(compute_shape_vectors(hand), model_shapes)
        probabilities = dict(zip(self._static_labels, held.tolist(), strict=True))
        for name in base.static_letters:
            value = model_shapes[list(base.shapes).index(base.letters[name].shape)] * (
                1 - held.sum()
            )
            probabilities[name] = probabilities.get(name, 0) + value
        static = {
            name: value
            for name, value in probabilities.items()
            if name in base.static_letters or name not in base.letters
        }
        return next((name for name, probability in static.items() if probability > 0.5), "")


def _has_bounced(centres: FloatArray) -> bool:
    """Return whether the palm `centres` (T, 2) have just moved away and returned."""
    distances = np.linalg.norm(centres - centres[-1], axis=-1)
    peak = int(distances.argmax())
    return bool(
        distances[peak] > BOUNCE_PALMS and distances[: peak + 1].min() < 0.5 * distances[peak]
    )
