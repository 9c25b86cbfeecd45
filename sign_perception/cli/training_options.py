"""The options that `train` and `tune` share, and their conversion to a plan and a dataset."""

import argparse
import importlib.util
import os
from pathlib import Path

from sign_perception.cli.dataset_options import (
    add_dataset_arguments,
    get_tracker_backend,
    track_dataset,
)
from sign_perception.cli.options import (
    ErrorCounter,
    add_setting_options,
    make_integer_parser,
    print_error,
)
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.training.dataset import TrainingDataset
from sign_perception.training.plan import TrainingPlan

IGNORED_ON_RESUME = {"dataset", "out", "dask", "networks"}
"""The options that may differ when a run is resumed."""


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_arguments(parser)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="A new output directory. Repeat the command to resume an interrupted run in it.",
    )
    parser.add_argument(
        "--from-scratch",
        action="store_true",
        help="Start from random weights instead of the shipped or the ImageNet weights.",
    )
    parser.add_argument(
        "--seed", type=make_integer_parser(0), default=0, help="The random seed. Default: 0."
    )
    parser.add_argument(
        "--hold-out",
        choices=("signers", "takes"),
        default="signers",
        help="What to hold out for calibration if the dataset has no val split. Default: signers.",
    )
    add_setting_options(parser, [settings.LANGUAGE])


def build_plan(args: argparse.Namespace) -> TrainingPlan:
    if not importlib.util.find_spec("tensorflow"):
        raise SignPerceptionError(
            "training needs TensorFlow: install the `train` extra. `teach` works without it"
        )
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    options = {
        name: str(value) for name, value in vars(args).items() if name not in IGNORED_ON_RESUME
    }
    step_count = getattr(args, "steps", 0)
    plan = TrainingPlan(
        args.language, expand_path(args.out), args.seed, step_count, args.from_scratch, options
    )
    plan.check_output_directory()
    return plan


def build_dataset(args: argparse.Namespace, errors: ErrorCounter) -> TrainingDataset:
    return TrainingDataset(
        args.dataset,
        get_tracker_backend(args),
        track_takes=lambda takes: track_dataset(takes, args, errors),
        seed=args.seed,
        hold_out_signers=args.hold_out == "signers",
        on_error=errors,
        report=print_error,
    )
