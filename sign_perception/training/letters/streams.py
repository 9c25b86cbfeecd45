"""The training stream of the letter network: composed words, real words, and signs."""

from collections.abc import Iterator, Sequence

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.core.topology import HAND_POINTS
from sign_perception.datasets.importers.spelled_clips import DICTIONARY_FPS
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.letter_inputs import STEP_S, WINDOW_STEPS, resample_hands
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.recognition.letters.letter_scores import IDLE, TRANSITION, list_state_names
from sign_perception.training.letters.camera_simulation import simulate_camera
from sign_perception.training.letters.compose import Composer, Style
from sign_perception.training.letters.movements import RATE_HZ
from sign_perception.training.letters.sequence import LabelledSequence
from sign_perception.training.letters.shape_augment import draw_affine_matrices
from sign_perception.training.letters.viewpoints import DepthEstimator, draw_view_angles

LETTER_S_QUANTILES = (0.15, 0.19, 0.24, 0.3, 0.38, 0.5, 0.7, 1.1, 3.3)
"""Evenly spaced quantiles of the time per letter, from 6.7 to 0.3 letters per second."""
MAX_WORD_S = 6.0
FRAME_RATES = (10, 10, 15, 25, 30, 30)
NOISE_RANGE = (0.002, 0.035)
DYNAMIC_LETTER_WEIGHT = 1.5
NON_LETTER_WEIGHT = 0.05
DOUBLE_LETTER_SHARE = 0.1
REAL_WORD_SHARE = 0.3
REAL_LETTER_WEIGHT = 0.15
"""The sampling weight of a real clip of one static letter, relative to a real word."""
REAL_SPEEDS = (0.7, 2.2)
SIGN_SHARE = 0.2
MIN_SIGN_SPEED = 2.5
"""Where a sign's hand is slower, in palm lengths per second, it may well form a letter."""
UNLABELLED = -1


def generate_stream(
    alphabet: Alphabet,
    composer: Composer,
    real_words: Sequence[LabelledSequence],
    signs: Sequence[FloatArray],
    depth: DepthEstimator,
    word_count: int,
    random: np.random.Generator,
) -> Iterator[tuple[FloatArray, IntArray]]:
    """Yield hands (T, 21, 2) and state indices (T,) at `STEP_S`, with gaps between the words."""
    indices = {name: index for index, name in enumerate(list_state_names(alphabet))}
    is_letter_clip = [
        len(names := set(word.labels) & alphabet.letters.keys()) == 1
        and names <= set(alphabet.static_letters)
        for word in real_words
    ]
    real_weights = np.where(is_letter_clip, REAL_LETTER_WEIGHT, 1)

    def make_gap(step_count: int) -> tuple[FloatArray, IntArray]:
        hands = np.full((step_count, HAND_POINTS, 2), np.nan, np.float32)
        return hands, np.full(step_count, indices[IDLE])

    for _ in range(word_count):
        noise = np.exp(random.uniform(*np.log(NOISE_RANGE)))
        if real_words and random.random() < REAL_WORD_SHARE:
            word = real_words[random.choice(len(real_words), p=real_weights / real_weights.sum())]
            sequence, noise = _augment_real_word(word, alphabet, depth, random), noise / 2
        else:
            sequence = _compose_random_word(alphabet, composer, random)
        stamps_s, frames = simulate_camera(
            sequence.hands, random.choice(FRAME_RATES), noise, random.choice([0, 0, 0.4]), random
        )
        steps_s = np.arange(stamps_s[0], stamps_s[-1], STEP_S)
        labels = sequence.labels[
            np.minimum(steps_s * RATE_HZ, len(sequence.labels) - 1).astype(int)
        ]
        hands = resample_hands(stamps_s, frames, steps_s).astype(np.float32)
        yield hands, np.array([indices[label] for label in labels], int)
        yield make_gap(int(random.integers(8, WINDOW_STEPS - 8)))
        if random.random() < SIGN_SHARE:
            yield _label_sign(signs[int(random.integers(len(signs)))], indices[TRANSITION])
            yield make_gap(8)


def _compose_random_word(
    alphabet: Alphabet, composer: Composer, random: np.random.Generator
) -> LabelledSequence:
    quantile = random.random() * (len(LETTER_S_QUANTILES) - 1)
    letter_s = np.exp(
        np.interp(quantile, np.arange(len(LETTER_S_QUANTILES)), np.log(LETTER_S_QUANTILES))
    )
    style = Style(float(letter_s), variation=random.uniform(0.5, 1.2))
    weights = [DYNAMIC_LETTER_WEIGHT if entry.motions else 1 for entry in alphabet.letters.values()]
    weights.append(0 if style.fluency else NON_LETTER_WEIGHT * sum(weights))
    length = min(random.integers(1, 10), max(MAX_WORD_S // letter_s, 2))
    word = random.choice([*alphabet.letters, IDLE], int(length), p=np.divide(weights, sum(weights)))
    repeats = 1 + (random.random(len(word)) < DOUBLE_LETTER_SHARE)
    return composer.compose_word(word.repeat(repeats).tolist(), style)


def _augment_real_word(
    word: LabelledSequence, alphabet: Alphabet, depth: DepthEstimator, random: np.random.Generator
) -> LabelledSequence:
    """Change the speed and the viewpoint. Reversal in time gives new pairs of letters."""
    frame_count = len(word.labels)
    speed = np.exp(random.uniform(*np.log(REAL_SPEEDS))) * max(
        frame_count / RATE_HZ / MAX_WORD_S, 1
    )
    positions = np.arange(0, frame_count - 1, speed)
    is_static = set(word.labels) & alphabet.letters.keys() <= set(alphabet.static_letters)
    word = word.select_frames(positions[:: -1 if is_static and random.random() < 0.4 else 1])
    with np.errstate(invalid="ignore"):  # Missing hands stay NaN.
        hands = depth.rotate_hands(word.hands, draw_view_angles(1, random) * 0.8)
    return LabelledSequence(hands @ draw_affine_matrices(1, random), word.labels)


def _label_sign(hand: FloatArray, transition_index: int) -> tuple[FloatArray, IntArray]:
    stamps_s = np.arange(len(hand)) / DICTIONARY_FPS
    hands = resample_hands(stamps_s, hand, np.arange(0, stamps_s[-1], STEP_S)).astype(np.float32)
    travel = np.linalg.norm(np.gradient(hands, axis=0), axis=-1).min(axis=-1)
    speeds = travel / compute_palm_length(hands) / STEP_S
    return hands, np.where(speeds > MIN_SIGN_SPEED, transition_index, UNLABELLED)
