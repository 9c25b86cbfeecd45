"""Rebuilds the American word model: python -m sign_perception.training.ase DATA OUT."""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from sign_perception.core.files import expand_path
from sign_perception.datasets.takes import read_array_index
from sign_perception.model_store.directories import WORDS_DESCRIPTION_FILE
from sign_perception.model_store.provenance import Provenance
from sign_perception.training.optimise import TrainingRun
from sign_perception.training.words.ase_data import load_training_examples, load_unknown_examples
from sign_perception.training.words.ase_description import describe_ase_words
from sign_perception.training.words.ase_sources import list_val_signers
from sign_perception.training.words.batches import WordBatchSampler
from sign_perception.training.words.build import write_word_networks
from sign_perception.training.words.default_vocabulary import CANDIDATE_WORDS, STATIC_WORDS
from sign_perception.training.words.examples import Example, list_signs
from sign_perception.training.words.export import build_ensemble, predict_scores
from sign_perception.training.words.fit import fit_word_network
from sign_perception.training.words.folds import assign_folds
from sign_perception.training.words.recipe import ENSEMBLE_RECIPES

STEP_COUNT = 3500
WORK_DIRECTORY_NAME = "resume-words"


def write_ase_model(
    data: Path,
    examples: Sequence[Example],
    folds: dict[str, int],
    networks: Sequence[keras.Model],
    directory: Path,
) -> None:
    """Export `networks`, of which the n-th has not seen fold n, with their calibration."""
    signs, unknown = list_signs(examples), load_unknown_examples(data)
    # A word that only test signers made keeps its label, so that a list of all words is accepted.
    dictionary_words = {row["label"] for row in read_array_index(data / "asl_words_hands")}
    labels = sorted(dictionary_words.union(word for word, _ in signs))
    segments = [example.segment for example in unknown]
    held_out, scores = (
        [*unknown],
        [write_word_networks(networks, signs, labels, segments, directory)],
    )
    for fold, network in enumerate(networks):
        members = [example for example in examples if folds.get(example.signer) == fold]
        model = build_ensemble([network], signs, labels)
        scores.append(predict_scores(model, [example.segment for example in members]))
        held_out += members
    description = describe_ase_words(labels, examples, held_out, np.concatenate(scores))
    Provenance.from_takes(example.signer for example in examples).write_directory(
        directory, "words"
    )
    description.write_directory(directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=expand_path, help="the directory that holds the public sets")
    parser.add_argument("out", type=expand_path, help="the model directory; a run resumes in it")
    parser.add_argument("--steps", type=int, default=STEP_COUNT, help="for each network")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--bfloat16", action="store_true", help="1.6 times faster on a CPU with AVX-512 BF16"
    )
    args = parser.parse_args()
    if (args.out / WORDS_DESCRIPTION_FILE).exists():
        parser.error(f"{args.out} already holds a word model, which is not overwritten")
    tf.config.optimizer.set_experimental_options(
        {"auto_mixed_precision_onednn_bfloat16": args.bfloat16}
    )
    examples = load_training_examples(args.data)
    signs, folds = list_signs(examples), assign_folds(examples, list_val_signers(args.data))
    networks = []
    for fold, recipe in enumerate(ENSEMBLE_RECIPES):
        train = [example for example in examples if folds.get(example.signer) != fold]
        sampler = WordBatchSampler(
            train, signs, recipe, favoured_words=CANDIDATE_WORDS, static_words=STATIC_WORDS
        )
        checkpoint = args.out / WORK_DIRECTORY_NAME / f"{fold}-{args.steps}-{args.seed}.npz"
        networks.append(
            fit_word_network(sampler, TrainingRun(args.steps, args.seed + fold, checkpoint))
        )
    tf.config.optimizer.set_experimental_options({"auto_mixed_precision_onednn_bfloat16": False})
    write_ase_model(args.data, examples, folds, networks, args.out)
    shutil.rmtree(args.out / WORK_DIRECTORY_NAME)


if __name__ == "__main__":
    main()
