"""What each input adds: short trainings on the 300 commonest words, each without one input."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import DATA
from sign_perception.core.arrays import FloatArray
from sign_perception.datasets.takes import read_array_index
from sign_perception.evaluation.metrics import Proportion
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.posture import ELBOW, compute_palm_centres
from sign_perception.features.word_inputs import build_word_inputs, sample_views
from sign_perception.training.optimise import TrainingRun
from sign_perception.training.words.ase_data import load_training_examples
from sign_perception.training.words.ase_sources import list_val_signers
from sign_perception.training.words.batches import WordBatchSampler
from sign_perception.training.words.examples import Example, list_signs
from sign_perception.training.words.fit import fit_word_network
from sign_perception.training.words.recipe import Recipe

WORD_COUNT = 300
STEP_COUNT = 800
Inputs = dict[str, FloatArray]


def _replace_limbs(inputs: Inputs, limbs: FloatArray) -> Inputs:
    return inputs | {"limbs": (limbs * inputs["seen"][..., None, None]).astype(np.float32)}


def remove_triangle(inputs: Inputs) -> Inputs:
    return inputs | {"triangle": 0 * inputs["triangle"]}


def remove_position(inputs: Inputs) -> Inputs:
    """Remove the position on the body, and the triangle, from which it could be inferred."""
    totals = compute_palm_centres(inputs["limbs"]).sum(axis=(1, 2))
    means = totals / inputs["seen"].sum(axis=(1, 2))[:, None]
    return remove_triangle(_replace_limbs(inputs, inputs["limbs"] - means[:, None, None, None]))


def remove_hand_size(inputs: Inputs) -> Inputs:
    limbs = inputs["limbs"].copy()
    hands, centres = limbs[..., :ELBOW, :], compute_palm_centres(limbs)[..., None, :]
    hands[:] = centres + 0.25 * (hands - centres) / compute_palm_length(hands)[..., None, None]
    return _replace_limbs(inputs, limbs)


def measure_top_1(
    train: Sequence[Example], val: Sequence[Example], ablate: Callable[[Inputs], Inputs]
) -> Proportion:
    class AblatedSampler(WordBatchSampler):
        def __call__(self, rng: np.random.Generator) -> tuple[Inputs, FloatArray]:
            inputs, targets = super().__call__(rng)
            return ablate(inputs), targets

    signs = list_signs(train)
    sampler = AblatedSampler(train, signs, Recipe(batch_size=128))
    with tempfile.TemporaryDirectory() as directory:
        network = fit_word_network(sampler, TrainingRun(STEP_COUNT, 0, Path(directory, "run.npz")))
    hit_count = 0
    for example in val:
        limbs, weights = sample_views(example.segment)
        scores = weights @ network.predict_on_batch(ablate(build_word_inputs(limbs)))["scores"]
        hit_count += signs[scores[:-1].argmax()][0] in example.words
    return Proportion(hit_count, len(val))


def main() -> None:
    rows, val_signers = read_array_index(DATA / "asl_words_hands"), list_val_signers(DATA)
    words = {row["label"] for row in rows if int(row["rank"]) < WORD_COUNT}
    examples = [
        example
        for example in load_training_examples(DATA)
        if example.source.startswith("dictionary") and example.words & words
    ]
    train = [example for example in examples if example.signer not in val_signers]
    val = [example for example in examples if example.signer in val_signers]
    for ablate in (dict, remove_triangle, remove_position, remove_hand_size):
        name = "all inputs" if ablate is dict else ablate.__name__
        print(f"{name}: {measure_top_1(train, val, ablate)}", flush=True)


if __name__ == "__main__":
    main()
