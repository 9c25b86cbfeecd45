"""A word model from a user's takes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sign_perception.core.labels import NO_SIGN
from sign_perception.datasets.takes import Take
from sign_perception.features.segment import Segment
from sign_perception.model_store.directories import WORDS_WEIGHTS_FILE, get_model_directory
from sign_perception.recognition.taught.taught_words import EMBEDDING_LANGUAGE
from sign_perception.training.optimise import TrainingRun
from sign_perception.training.plan import TrainingPlan
from sign_perception.training.words.batches import WordBatchSampler
from sign_perception.training.words.build import describe_words, write_word_networks
from sign_perception.training.words.examples import Example, list_signs
from sign_perception.training.words.fit import fine_tune_word_network, fit_word_network
from sign_perception.training.words.network import COSINE_SCALE
from sign_perception.training.words.non_signs import compose_non_signs
from sign_perception.training.words.recipe import Recipe

UNKNOWN_COSINE = 0.55
"""A movement with a lower cosine to every word is none of them, whatever else was trained on."""
MIN_THRESHOLD = 0.75
"""A small held-out sample is often right at any threshold, which is little evidence."""
COMPOSED_FRACTION = 0.25
NON_SIGN_FRACTION = 0.2
MIN_STEPS = 300
SCRATCH_STEP_FACTOR = 4
FINE_TUNING_RECIPE = Recipe(batch_size=64, learning_rate=1e-4, uses_mixup=False)
SCRATCH_RECIPE = Recipe(batch_size=128)


def train_words(takes: Sequence[tuple[Take, Segment]], plan: TrainingPlan, directory: Path) -> str:
    """Write a model for `takes`, each `train` or `val`, and return a line for its card."""
    rng = np.random.default_rng(plan.seed)
    train, val = (
        [_make_example(take, segment) for take, segment in takes if take.split == split]
        for split in ("train", "val")
    )
    train_signs, val_signs = ([e for e in examples if e.signs] for examples in (train, val))
    step_count = max(len(train_signs) + len(val_signs), MIN_STEPS)
    for examples, sources in ((train, train_signs), (val, val_signs or train_signs)):
        examples += compose_non_signs(sources, max(round(COMPOSED_FRACTION * len(sources)), 4), rng)
    signs, checkpoint = list_signs(train), plan.work_directory / "words.npz"
    recipe = SCRATCH_RECIPE if plan.from_scratch else FINE_TUNING_RECIPE
    sampler = WordBatchSampler(train, signs, recipe, non_sign_fraction=NON_SIGN_FRACTION)
    if plan.from_scratch:
        run = TrainingRun(plan.steps or SCRATCH_STEP_FACTOR * step_count, plan.seed, checkpoint)
        network = fit_word_network(sampler, run)
    else:
        run = TrainingRun(plan.steps or step_count, plan.seed, checkpoint)
        shipped = get_model_directory("words", EMBEDDING_LANGUAGE) / WORDS_WEIGHTS_FILE
        network = fine_tune_word_network(sampler, run, shipped)

    words, segments = sorted({word for word, _ in signs}), [example.segment for example in val]
    scores = write_word_networks([network], signs, words, segments, directory)
    description = describe_words(
        plan.language,
        words,
        words,
        [],
        [example.words for example in val],
        scores,
        MIN_THRESHOLD,
        unknown_score=COSINE_SCALE * UNKNOWN_COSINE,
    )
    description.write_directory(directory)
    threshold = description.calibration.threshold
    return f"{len(words)} words in {run.steps} steps, with a threshold of {threshold}"


def _make_example(take: Take, segment: Segment) -> Example:
    sign = (take.label, take.columns.get("variation", ""))
    return Example(segment, {} if take.label == NO_SIGN else {sign: 1.0}, take.signer)
