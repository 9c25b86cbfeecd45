"""Data preparation for the papers' architectures.

TensorFlow is imported only once the dataset is valid, so that bad input is reported quickly.
"""

from dataclasses import replace
from functools import partial

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.quality import extract_signs
from sign_perception.datasets.takes import Take
from sign_perception.features.letter_take import LetterTake
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.training.dataset import TrainingDataset
from sign_perception.training.papers import tables
from sign_perception.training.papers.boxed_images import (
    BoxedImage,
    extract_boxed_images,
    label_frames,
    read_coco,
)
from sign_perception.training.papers.feature_cache import Sample
from sign_perception.training.papers.letter_batches import LetterBatchSampler, LetterExample
from sign_perception.training.papers.recipe import PaperOptions, Recipe
from sign_perception.training.plan import ModelPart, TrainingPlan

DETECTOR_FRAMES_PER_TAKE = 20
DETECTOR_BATCH_SIZE = 32
COCO_VAL_FRACTION = 0.1
MAX_EXPECTED_DISCARD_FRACTION = 0.2


def load_samples(dataset: TrainingDataset, preprocessing: str) -> list[Sample]:
    """Return the takes that `preprocessing` keeps, each assigned to `train` or `val`."""
    samples = [
        Sample.from_take(take, track, preprocessing, dataset.backend)
        for take, track in dataset.track_takes(dataset.read_takes())
    ]
    examples = [(sample.take, sample) for sample in samples if sample]
    discarded_count = len(samples) - len(examples)
    dataset.report(
        f"{preprocessing} preprocessing discarded {discarded_count} of {len(samples)} takes"
    )
    if preprocessing == "paper" and discarded_count > MAX_EXPECTED_DISCARD_FRACTION * len(samples):
        dataset.report_warning(
            f"training continues without {discarded_count / len(samples):.0%} of the takes, and "
            "the model will reject as many signs: --preprocessing paper needs the face and both "
            "hands in view, and --preprocessing stream does not"
        )
    return [replace(sample, take=take) for take, sample in dataset.split_examples(examples)]


def prepare_triangle_part(
    dataset: TrainingDataset, options: PaperOptions, plan: TrainingPlan
) -> ModelPart:
    recipe = Recipe.from_options(options)
    samples = load_samples(dataset, recipe.preprocessing)

    from sign_perception.training.papers.triangle import train_channel_model

    takes = [sample.take for sample in samples]
    return ModelPart("words", takes, partial(train_channel_model, samples, recipe, plan))


def prepare_lse_part(
    dataset: TrainingDataset, options: PaperOptions, plan: TrainingPlan
) -> ModelPart:
    alphabet, experiment = load_shipped_alphabet(plan.language), options.letters or "all"
    known_letters = alphabet.letters if alphabet else {}
    takes = [take for take in dataset.read_takes() if take.is_letter(known_letters)]
    signs = extract_signs(
        dataset.track_takes(takes), alphabet, dataset.on_error, impute_hands=False
    )
    dynamic_labels = {name for name, letter in known_letters.items() if letter.motions}
    examples = []
    for take, track, sign in signs:
        if isinstance(sign, LetterTake):
            examples.append((take, sign.select_observations(track)))
            if sign.moves:
                dynamic_labels.add(take.label)
    if experiment == "static":
        examples = [(take, frames) for take, frames in examples if take.label not in dynamic_labels]
    examples = dataset.split_examples(examples)

    from sign_perception.training.papers.lse import train_lse_network

    train_examples, val_examples = (
        [
            LetterExample(take.label, take.signer, frames)
            for take, frames in examples
            if take.split == split
        ]
        for split in ("train", "val")
    )
    sampler = LetterBatchSampler(
        train_examples,
        options.batch or tables.LSE_BATCH_SIZE,
        is_sequential=tables.is_recurrent(options.architecture),
        trails=any(example.label in dynamic_labels for example in train_examples),
    )
    step_count = plan.steps or tables.LSE_DURATIONS[experiment].count_steps(
        len(train_examples), sampler.batch_size, options.epochs
    )
    train = partial(
        train_lse_network, options.architecture, sampler, val_examples, alphabet, step_count, plan
    )
    return ModelPart("letters", [take for take, _ in examples], train)


def prepare_detector_part(
    dataset: TrainingDataset, options: PaperOptions, plan: TrainingPlan
) -> ModelPart:
    examples: list[tuple[Take, list[BoxedImage]]] = []
    if dataset.path.is_file():
        images = read_coco(dataset.path)
        val_count = max(round(COCO_VAL_FRACTION * len(images)), 1)
        train_images, val_images = images[:-val_count], images[-val_count:]
    else:
        for take, track in dataset.track_takes(dataset.read_takes()):
            try:
                boxes_by_stamp = label_frames(track, DETECTOR_FRAMES_PER_TAKE)
                examples.append((take, list(extract_boxed_images(take.path, boxes_by_stamp))))
            except SignPerceptionError as error:
                dataset.on_error(error)
        examples = dataset.split_examples(examples, use_labels=False)
        train_images, val_images = (
            [image for take, images in examples if take.split == split for image in images]
            for split in ("train", "val")
        )
    if not train_images or not val_images:
        raise SignPerceptionError(f"{dataset.path}: too few images with a face to train on")

    from sign_perception.training.papers.centernet import train_detector

    weights = options.get_weights(tables.MOBILENET)
    batch_size = options.batch or DETECTOR_BATCH_SIZE
    train = partial(train_detector, train_images, val_images, weights, batch_size, plan)
    return ModelPart("detector", [take for take, _ in examples], train)
