"""The triangle paper's word models on three datasets, and the staged unfreezing."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks import DATA, import_dataset
from benchmarks.papers import OUTPUT_DIRECTORY, evaluate_once, read_curve, train_once
from benchmarks.training import write_dataset
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.pipeline.tracker_backend import KEYPOINT_BACKEND
from sign_perception.training.papers.feature_cache import Sample
from sign_perception.training.papers.recipe import PaperOptions, Recipe
from sign_perception.training.papers.schedule import TrainingSet
from sign_perception.training.papers.triangle import (
    build_feature_cache,
    fit_recurrent_network,
    prepare_cnns,
)
from sign_perception.training.plan import TrainingPlan

ASL = DATA / "asl_words_video"
COMMON_WORD_COUNT = 20
SCRATCH_STEPS = 1000


def get_dataset_path(name: str) -> Path:
    """Return the dataset "gestures", "asl" (the commonest words) or "isl", writing it once."""
    if name == "gestures":
        return DATA / "robot_gestures_video"
    if not (directory := OUTPUT_DIRECTORY / name).exists():
        write_dataset(_select_common_words() if name == "asl" else _split_take_groups(), directory)
    return directory


def write_datasets() -> list[int]:
    return [len(read_takes(get_dataset_path(name))) for name in ("asl", "isl")]


def score_channels(name: str, architecture: str, seed: str) -> dict[str, Any]:
    """Train as `train` does, and score on cached features. A discarded take counts as wrong."""
    takes = read_takes(get_dataset_path(name))
    tracked = zip(takes, track_files([take.path for take in takes]), strict=True)
    candidates = (Sample.from_take(*pair, "stream", KEYPOINT_BACKEND) for pair in tracked)
    samples = list(filter(None, candidates))
    recipe = Recipe.from_options(PaperOptions(architecture))
    directory = OUTPUT_DIRECTORY / "runs" / f"{name}-{architecture}-{seed}"
    plan, training_set = TrainingPlan("", directory, int(seed)), TrainingSet(samples, recipe.batch)
    prepare_cnns(training_set, recipe, plan, directory)
    cache = build_feature_cache(samples, recipe, directory)
    network, curve = fit_recurrent_network(training_set, cache, recipe, plan, "recurrent")
    tests = [sample for sample in samples if sample.take.split == "test"]
    classes = network.predict_on_batch(cache.load_inputs(tests, [*network.input])).argmax(axis=1)
    predictions = {
        sample.take.path: training_set.labels[index]
        for sample, index in zip(tests, classes, strict=True)
    }
    hits = [predictions.get(take.path) == take.label for take in takes if take.split == "test"]
    return {"hits": sum(hits), "total": len(hits), "is_correct": hits, "curve": curve}


def score_default_network(name: str) -> dict[str, Any]:
    """Score the default architecture, trained from scratch on the same takes."""
    return _score_live(name, f"default-{name}", "--from-scratch", "--steps", SCRATCH_STEPS)


def score_deployed_model() -> dict[str, Any]:
    return _score_live("asl", "deployed", "--architecture", "hands+face+triangle")


def score_fine_tuned_model() -> dict[str, Any]:
    result = _score_live("asl", "unfrozen", "--architecture", "hands", "--fine-tune", 1)
    return result | {"curve": read_curve(OUTPUT_DIRECTORY / "models" / "unfrozen", "words")}


def _score_live(dataset_name: str, model_name: str, *options: object) -> dict[str, Any]:
    """Score a model through `train` and then the live pipeline."""
    model = train_once(model_name, dataset := get_dataset_path(dataset_name), *options)
    return evaluate_once(model_name, dataset, "--model", model, "--mode", "words")


def _select_common_words() -> list[Take]:
    takes = read_takes(ASL)
    counts = Counter(take.label for take in takes if take.split == "train")
    words = dict(counts.most_common(COMMON_WORD_COUNT))
    return [take for take in takes if take.label in words]


def _split_take_groups() -> list[Take]:
    """Assign each Indian word's last take group to `test`, and the one before it to `val`."""
    takes = read_takes(import_dataset("isl_words_keypoints"))
    splits: dict[str, str] = {}
    for label in {take.label for take in takes}:
        groups = sorted({take.columns["take_group"] for take in takes if take.label == label})
        splits |= {groups[-1]: "test", groups[-2]: "val"}
    return [
        replace(
            take, columns=take.columns | {"split": splits.get(take.columns["take_group"], "train")}
        )
        for take in takes
    ]
