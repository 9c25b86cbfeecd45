"""Assembly of a model directory from a user's dataset: its parts, their provenance and its card."""

import shutil
from collections.abc import Sequence

import tensorflow as tf

from sign_perception import __version__
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.splits import has_disjoint_signers
from sign_perception.datasets.takes import Take
from sign_perception.model_store.directories import DESCRIPTION_FILES
from sign_perception.model_store.provenance import Provenance
from sign_perception.training.plan import ModelPart, TrainingPlan

CARD_TEMPLATE = """\
# A model for "{language}"

Made by `sign-perception train` {version} with seed {seed}.

{parts}

The labels are the dataset's own. The tracker's keypoints and boxes, and any composed negative
examples, are model-labelled. Evaluate the model on signers that it has not seen.

{terms}
"""
SHIPPED_WEIGHTS_TERMS = (
    "**For research and trials only.** It started from the shipped weights, whose training data "
    "forbids commercial use. `--from-scratch` starts from random weights."
)
DATASET_TERMS = (
    "It holds no shipped weights. The terms of its dataset and of any ImageNet weights apply."
)


def train_model(
    parts: Sequence[ModelPart], plan: TrainingPlan, *, uses_shipped_weights: bool
) -> list[str]:
    """Train `parts` into `plan.output_directory`, and return the model card's line for each."""
    tf.config.experimental.enable_op_determinism()
    takes = [take for part in parts for take in part.takes]
    hashes = {take.path: compute_content_hash(take.path) for take in takes}
    plan.begin_run([(take, hashes[take.path]) for take in takes])
    staging_directory, summaries = plan.work_directory / "model", []
    for part in parts:
        summaries.append(f"{part.train(staging_directory)}.{_describe_split(part.takes)}")
        Provenance.from_takes(
            [take.signer for take in part.takes], [hashes[take.path] for take in part.takes]
        ).write_directory(staging_directory, part.kind)
    card = CARD_TEMPLATE.format(
        language=plan.language,
        version=__version__,
        seed=plan.seed,
        parts="\n".join(f"- {summary}" for summary in summaries),
        terms=SHIPPED_WEIGHTS_TERMS if uses_shipped_weights else DATASET_TERMS,
    )
    (staging_directory / "README.md").write_text(card, "utf-8")
    # A directory counts as a model once it has a description file, so those are moved last.
    descriptions = DESCRIPTION_FILES.values()
    for path in sorted(staging_directory.iterdir(), key=lambda path: path.name in descriptions):
        path.replace(plan.output_directory / path.name)
    shutil.rmtree(plan.work_directory)
    return summaries


def _describe_split(takes: Sequence[Take]) -> str:
    train_count, val_count = (
        sum(take.split == split for take in takes) for split in ("train", "val")
    )
    if not train_count:
        return ""
    if not val_count:
        calibration = "nothing, as no take could be held out"
    elif has_disjoint_signers(takes):
        calibration = f"{val_count} takes by other signers"
    else:
        calibration = f"{val_count} takes NOT known to be by other signers"
    return f" Trained on {train_count} takes, and calibrated on {calibration}."
