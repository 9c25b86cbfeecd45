"""Fine-tune or train a model on a dataset. It needs the `train` extra."""

import argparse

from sign_perception.cli.options import ErrorCounter, make_integer_parser
from sign_perception.cli.paper_options import (
    add_paper_options,
    check_paper_options,
    get_paper_options,
)
from sign_perception.cli.training_options import add_training_arguments, build_dataset, build_plan
from sign_perception.training.keypoint_parts import prepare_keypoint_parts
from sign_perception.training.papers import tables
from sign_perception.training.papers.parts import (
    prepare_detector_part,
    prepare_lse_part,
    prepare_triangle_part,
)

DEFAULT_ARCHITECTURE = "keypoints"
ARCHITECTURES_HELP = (
    f"{DEFAULT_ARCHITECTURE}; any of {'+'.join(tables.TABLE_5)}; "
    f"{', '.join(tables.LSE_NETWORKS)}; {tables.DETECTOR}"
)
PAPER_PREPARERS = {
    "triangle": prepare_triangle_part,
    "lse": prepare_lse_part,
    tables.DETECTOR: prepare_detector_part,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument(
        "--architecture",
        type=_parse_architecture,
        default=DEFAULT_ARCHITECTURE,
        help=f"One of: {ARCHITECTURES_HELP}. Default: {DEFAULT_ARCHITECTURE}.",
    )
    parser.add_argument(
        "--steps",
        type=make_integer_parser(1),
        default=0,
        help="The number of training steps. Default: derived from the size of the dataset.",
    )
    add_paper_options(parser, for_training=True)


def run_command(args: argparse.Namespace) -> int:
    family, errors = _get_family(args.architecture), ErrorCounter()
    check_paper_options(args, family)
    plan, dataset = build_plan(args), build_dataset(args, errors)
    if family == DEFAULT_ARCHITECTURE:
        parts = prepare_keypoint_parts(dataset, plan)
    else:
        parts = [PAPER_PREPARERS[family](dataset, get_paper_options(args), plan)]

    from sign_perception.training.user_model import train_model

    uses_shipped_weights = family == DEFAULT_ARCHITECTURE and not plan.from_scratch
    summaries = train_model(parts, plan, uses_shipped_weights=uses_shipped_weights)
    print(*summaries, f"Model: {plan.output_directory}", sep="\n")
    return errors.exit_status


def _get_family(architecture: str) -> str:
    if tables.parse_channels(architecture):
        return "triangle"
    return "lse" if architecture in tables.LSE_NETWORKS else architecture


def _parse_architecture(name: str) -> str:
    if name == "lse" or _get_family(name) not in (DEFAULT_ARCHITECTURE, *PAPER_PREPARERS):
        raise argparse.ArgumentTypeError(f"choose from {ARCHITECTURES_HELP}")
    return name
