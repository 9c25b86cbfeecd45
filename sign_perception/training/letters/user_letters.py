"""Training of a letter model on a user's photos and videos."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.formats import write_description
from sign_perception.core.topology import HAND_POINTS
from sign_perception.datasets.importers.hand_shapes import HandShapeSample
from sign_perception.datasets.importers.letter_clips import LETTER_CLIP_FRAME_S
from sign_perception.datasets.importers.spelled_clips import select_higher_hand
from sign_perception.datasets.takes import Take
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.features.letter_inputs import STEP_S
from sign_perception.features.letter_take import LetterTake
from sign_perception.model_store.alphabet import Alphabet, Letter, Motion
from sign_perception.model_store.directories import (
    ALPHABET_FILE,
    SHAPES_WEIGHTS_FILE,
    get_model_directory,
)
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.photo_classifier import classify_hands
from sign_perception.recognition.taught.taught_letters import (
    TAUGHT_LETTER_THRESHOLD,
    TaughtLetterScorer,
)
from sign_perception.recognition.taught.taught_words import EMBEDDING_LANGUAGE
from sign_perception.sources.sim.signer import load_tracks
from sign_perception.training.calibrate import find_lowest_threshold
from sign_perception.training.letters.build import (
    LetterModelTrainer,
    TrainingData,
    export_letter_model,
)
from sign_perception.training.letters.compose import BOUNCE
from sign_perception.training.plan import TrainingPlan

STEPS = 1500
PRECISION = 0.95
DIP = (0, 0.5, 1, 0.5, 0)
RISE = (3, 2, 1, 0.3)
HELD_FRAMES = 12
HOLD_COUNT = 20


def train_letters(
    examples: Sequence[tuple[Take, LetterTake]], plan: TrainingPlan, output_directory: Path
) -> str:
    """Train a letter model on `examples`, and return its summary for the model card."""
    train = [(take, letter) for take, letter in examples if take.split == "train"]
    alphabet, data = _build_recipe(plan, train)
    initial_weights = (
        None
        if plan.from_scratch
        else get_model_directory("letters", EMBEDDING_LANGUAGE) / SHAPES_WEIGHTS_FILE
    )
    steps = plan.steps or STEPS
    trainer = LetterModelTrainer(alphabet, data, plan.work_directory, plan.seed)
    shape_network = trainer.fit_shapes(2 * steps, initial_weights)
    export_letter_model(
        alphabet, shape_network, trainer.fit_letters(shape_network, steps), output_directory
    )
    write_description(output_directory / ALPHABET_FILE, **asdict(alphabet))

    scorer = NetworkLetterScorer(output_directory)
    predictions = [
        (take.label, classify_hands(scorer, normalize_hands(letter.hands)).alternatives[0])
        for take, letter in examples
        if take.split == "val" and take.label in alphabet.static_letters
    ]
    outcomes = [(label == predicted, confidence) for label, (predicted, confidence) in predictions]
    threshold = find_lowest_threshold(outcomes, PRECISION, TAUGHT_LETTER_THRESHOLD, highest=0.8)
    write_description(
        output_directory / ALPHABET_FILE, **asdict(alphabet) | {"threshold": threshold}
    )
    dynamic = [name for name in alphabet.letters if name not in alphabet.static_letters]
    return (
        f"{len(alphabet.letters)} letters in {steps} steps, with a threshold of {threshold}; "
        f"moving: {', '.join(dynamic) or 'none'}"
    )


def _build_recipe(
    plan: TrainingPlan, examples: Sequence[tuple[Take, LetterTake]]
) -> tuple[Alphabet, TrainingData]:
    labelled_takes = [(take.label, letter) for take, letter in examples]
    inferred = TaughtLetterScorer(plan.language, labelled_takes, None).alphabet.letters
    letters = {
        name: Letter(entry.twin or name, [f"of {name}"] if entry.motions else [], entry.twin)
        for name, entry in inferred.items()
    }
    samples, takes, frame_ranges = (
        [],
        _synthesize_takes(examples[0][1].hands[0], plan.seed),
        defaultdict(list),
    )
    for index, (take, letter) in enumerate(examples):
        entry = letters[take.label]
        hands = letter.hands[:3] if letter.moves else letter.hands
        samples.append(HandShapeSample(entry.shape, take.signer, "train", normalize_hands(hands)))
        if entry.motions:
            takes[str(index)] = letter.hands[:: round(LETTER_CLIP_FRAME_S / STEP_S)]
            frame_ranges[entry.motions[0]].append(f"{index}/0-{len(takes[str(index)]) - 1}")
    motions = {name: Motion(entry, fingers=True) for name, entry in frame_ranges.items()}
    motions[BOUNCE] = Motion([f"dip/0-{len(DIP) - 1}"])
    shapes = {letter.shape: [letter.shape] for letter in letters.values()}
    signs = load_tracks().values()
    hands_with_depth = np.concatenate(
        [limbs[:, :, :HAND_POINTS].reshape(-1, HAND_POINTS, 3) for limbs in signs]
    )
    sign_hands = [select_higher_hand(limbs[:, :, :HAND_POINTS, :2]) for limbs in signs]
    alphabet = Alphabet(plan.language, TAUGHT_LETTER_THRESHOLD, letters, shapes, motions)
    return alphabet, TrainingData(samples, takes, sign_hands, hands_with_depth)


def _synthesize_takes(hand: FloatArray, seed: int) -> dict[str, FloatArray]:
    """Return a bounce, and holds between a rise and a fall, which photos cannot provide."""
    random = np.random.default_rng(seed)

    def move_vertically(heights: Sequence[float]) -> FloatArray:
        return np.asarray(hand + np.outer(heights, (0, 1))[:, None], np.float32)

    takes = {"dip": move_vertically(DIP)}
    for index in range(HOLD_COUNT):
        take = move_vertically([*RISE, *[0] * HELD_FRAMES, *RISE[::-1]])
        drift = random.normal(0, 0.015, (len(take), 1, 2)).cumsum(axis=0)
        takes[f"hold {index}"] = take + drift + random.normal(0, 0.012, take.shape)
    return takes
