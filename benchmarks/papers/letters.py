"""The LSE paper's two experiments, with one person left out."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import DATA, import_dataset
from benchmarks.papers import OUTPUT_DIRECTORY, evaluate_once, read_curve, train_once
from benchmarks.spelling_data import compose_track, make_composer, train_left_out_model
from sign_perception.datasets.importers.hand_shapes import read_hand_shape_samples
from sign_perception.datasets.takes import add_takes, read_takes
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import get_model_directory

TEST_SIGNER = "cerrato_l"
COMPOSED_FROM = ("cerrato_g", "signia", "signbridge", "traductron", TEST_SIGNER)
MAX_PHOTOS_PER_SOURCE = 25
COMPOSED_TAKES_PER_ROUND = 5
COMPOSED_TRAINING_ROUNDS = 3
ALPHABET = Alphabet.read_directory(get_model_directory("letters", "ssp"))


def get_dataset_path(letters: str) -> Path:
    return OUTPUT_DIRECTORY / f"lse-{letters}"


def write_datasets() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    takes = read_takes(DATA / "lse_letters_photos") + read_takes(
        import_dataset("lse_letters_hands")
    )
    rows, counts = [], Counter[tuple[str, str]]()
    for take in (takes[index] for index in rng.permutation(len(takes))):
        counts[key := (take.label, take.signer)] += 1
        if (
            take.label in ALPHABET.static_letters
            and counts[key] <= MAX_PHOTOS_PER_SOURCE
            and key != ("f", "signia")
        ):
            path = os.path.relpath(take.path, get_dataset_path("static"))
            rows.append(_make_index_row(path, take.label, take.signer, counts[key]))
    add_takes(get_dataset_path("static"), rows)

    shape_samples = read_hand_shape_samples(
        DATA, [name for names in ALPHABET.shapes.values() for name in names]
    )
    rows = []
    sources = [*COMPOSED_FROM, *COMPOSED_FROM[:-1] * (COMPOSED_TRAINING_ROUNDS - 1)]
    counts.clear()
    for source in sources:
        composer = make_composer(ALPHABET, shape_samples, source, rng)
        for name in [*ALPHABET.letters] * COMPOSED_TAKES_PER_ROUND:
            counts[name, source] += 1
            path = f"{source}{len(rows)}.npz"
            compose_track(composer, [name], rng).write_file(get_dataset_path("all") / path)
            rows.append(_make_index_row(path, name, source, counts[name, source]))
    add_takes(get_dataset_path("all"), rows)
    return {name: len(read_takes(get_dataset_path(name))) for name in ("static", "all")}


def score_network(letters: str, name: str) -> dict[str, Any]:
    options = ["--architecture", name, "--letters", letters]
    model = train_once(
        f"{name}-{letters}", get_dataset_path(letters), "--language", "ssp", *options
    )
    result = evaluate_once(f"{name}-{letters}", get_dataset_path(letters), "--model", model)
    return result | {"curve": read_curve(model, "letters")}


def score_default_model(letters: str) -> dict[str, Any]:
    return evaluate_once(
        f"ours-{letters}",
        get_dataset_path(letters),
        "--model",
        train_left_out_model("ssp", TEST_SIGNER),
    )


def _make_index_row(path: str, label: str, signer: str, take_index: int) -> dict[str, str]:
    """Return an index row. The `val` takes only set the threshold, which top-1 does not use."""
    split = "test" if signer == TEST_SIGNER else "val" if take_index == 1 else "train"
    return {"path": path, "label": label, "signer": signer, "split": split}
