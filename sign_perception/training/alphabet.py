"""Rebuild a letter model: python -m sign_perception.training.alphabet models/ssp DATA OUTPUT."""

import argparse
import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.importers.hand_shapes import (
    read_hand_shape_samples,
    read_sign_shape_samples,
)
from sign_perception.datasets.importers.letter_clips import read_letter_takes
from sign_perception.datasets.importers.spelled_clips import read_sign_hands, read_spelled_clips
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import ALPHABET_FILE
from sign_perception.model_store.provenance import Provenance
from sign_perception.training.letters.build import (
    LetterModelTrainer,
    TrainingData,
    export_letter_model,
)

SHAPE_STEPS = 6000
LETTER_STEPS = 3500
CLIP_LANGUAGE = "ase"
SPLITS = ("train",)


def read_training_data(data_directory: Path, sample_names: Collection[str]) -> TrainingData:
    """Return the `train` rows of every public set, including the frame ranges in `sample_names`."""
    videos = [
        take.path
        for name in ("asl_words_video", "asl_letters_video")
        for take in read_takes(data_directory / name)
        if take.split in SPLITS
    ]
    return TrainingData(
        read_hand_shape_samples(data_directory, sample_names, SPLITS),
        read_letter_takes(data_directory / "alphabets_keypoints"),
        [hands for _, _, hands in read_sign_hands(data_directory, SPLITS)][::3],
        np.concatenate([track.collect_hands()[::2] for track in track_files(videos)]),
        read_spelled_clips(data_directory, SPLITS),
        read_sign_shape_samples(data_directory),
    )


def select_training_data(
    data: TrainingData, alphabet: Alphabet, leave_out: Collection[str]
) -> TrainingData:
    """Return the part of `data` for `alphabet`, without the sources in `leave_out`."""
    own_names = {names[0] for names in alphabet.shapes.values()}
    samples = [sample for sample in data.samples if sample.source not in leave_out]
    return replace(
        data,
        samples=samples,
        clips=[
            clip
            for clip in data.clips
            if alphabet.language == CLIP_LANGUAGE
            and set(clip.label) <= alphabet.letters.keys()
            and clip.source not in leave_out
        ],
        auxiliary_samples=[
            sample
            for sample in [*samples, *data.auxiliary_samples]
            if sample.name not in own_names and sample.source not in leave_out
        ],
    )


def write_recipe(data: TrainingData, recipe: Path, output_directory: Path) -> None:
    """Record the sources of `data`, and copy the alphabet, which marks the model as complete."""
    sources = {sample.source for sample in [*data.samples, *data.auxiliary_samples]}
    Provenance.from_takes(sorted(sources)).write_directory(output_directory, "letters")
    shutil.copyfile(recipe / ALPHABET_FILE, output_directory / ALPHABET_FILE)


def build_alphabet(
    recipe: Path,
    data_directory: Path,
    output_directory: Path,
    *,
    leave_out: Collection[str] = (),
    shape_steps: int = SHAPE_STEPS,
    steps: int = LETTER_STEPS,
    seed: int = 0,
) -> None:
    """Train the alphabet in the directory `recipe`, and write a model directory."""
    alphabet = Alphabet.read_directory(recipe)
    sample_names = {name for names in alphabet.shapes.values() for name in names}
    data = select_training_data(
        read_training_data(data_directory, sample_names), alphabet, leave_out
    )
    checkpoint_directory = output_directory / "resume-letters"
    trainer = LetterModelTrainer(alphabet, data, checkpoint_directory, seed)
    shape_network = trainer.fit_shapes(shape_steps)
    letter_network = trainer.fit_letters(shape_network, steps)
    export_letter_model(alphabet, shape_network, letter_network, output_directory)
    write_recipe(data, recipe, output_directory)
    shutil.rmtree(checkpoint_directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path, help=f"a directory that contains {ALPHABET_FILE}")
    parser.add_argument("data_directory", type=Path, help="the parent of the public data sets")
    parser.add_argument("output_directory", type=Path, help="an interrupted run resumes in it")
    parser.add_argument(
        "--leave-out", nargs="+", default=(), metavar="SOURCE", help="signers to exclude"
    )
    parser.add_argument("--shape-steps", type=int, default=SHAPE_STEPS, help="of the shape network")
    parser.add_argument("--steps", type=int, default=LETTER_STEPS, help="of the letter network")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if (args.output_directory / ALPHABET_FILE).exists():
        parser.error(f"{args.output_directory} already holds a letter model")
    try:
        build_alphabet(**vars(args))
    except SignPerceptionError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
