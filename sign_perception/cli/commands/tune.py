"""Search the triangle paper's recurrent layers and fusion with Hyperband, for `train --design`."""

import argparse
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import asdict

from sign_perception.cli.options import ErrorCounter
from sign_perception.cli.paper_options import add_paper_options, get_paper_options
from sign_perception.cli.training_options import add_training_arguments, build_dataset, build_plan
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.formats import write_description
from sign_perception.training.papers.parts import load_samples
from sign_perception.training.papers.recipe import Recipe
from sign_perception.training.papers.tables import TABLE_5, parse_channels

DESIGN_FILE = "design.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument(
        "--architecture",
        type=_parse_architecture,
        default="triangle",
        help=f"The channels: any of {'+'.join(TABLE_5)}. Default: triangle.",
    )
    add_paper_options(parser, for_training=False)


def run_command(args: argparse.Namespace) -> int:
    plan, errors = build_plan(args), ErrorCounter()
    recipe = Recipe.from_options(get_paper_options(args))
    samples = load_samples(build_dataset(args, errors), recipe.preprocessing)
    if not any(sample.take.split == "val" for sample in samples):
        raise SignPerceptionError(f"{args.dataset}: no take can be held out to compare designs")

    from sign_perception.training.papers.search import search_design

    plan.begin_run([(sample.take, sample.content_hash) for sample in samples])
    with redirect_stdout(sys.stderr):
        design, accuracies = search_design(samples, recipe, plan)
    write_description(plan.output_directory / DESIGN_FILE, **asdict(design))
    shutil.rmtree(plan.work_directory)
    for name, accuracy in accuracies.items():
        choice = design.stacks.get(name, design.fusion)
        print(f"{name}: {accuracy:.1%} of the val takes with {choice}")
    print(f"Design: {plan.output_directory / DESIGN_FILE}")
    return errors.exit_status


def _parse_architecture(name: str) -> str:
    if not parse_channels(name):
        raise argparse.ArgumentTypeError(f"join any of {', '.join(TABLE_5)} with +")
    return name
