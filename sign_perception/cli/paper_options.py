"""The command-line options of the papers' architectures."""

import argparse
from dataclasses import fields
from pathlib import Path

from sign_perception.cli.options import make_integer_parser
from sign_perception.core.errors import SignPerceptionError
from sign_perception.papers.frame_samplers import PREPROCESSINGS
from sign_perception.training.papers import tables
from sign_perception.training.papers.recipe import PaperOptions, Recipe

FAMILIES_BY_OPTION = {
    "epochs": ("triangle", "lse"),
    "batch": ("triangle", "lse", tables.DETECTOR),
    "mobilenet_weights": ("triangle", tables.DETECTOR),
    "letters": ("lse",),
    **dict.fromkeys(
        ("preprocessing", "copies", "efficientnet_weights", "cnns_from"), ("triangle",)
    ),
    **dict.fromkeys(("fusion", "design", "fine_tune", "detector"), ("triangle",)),
}
"""The architecture families that each option applies to."""


def add_paper_options(parser: argparse.ArgumentParser, *, for_training: bool) -> None:
    """Add the options of `tune`, and with `for_training` those that only `train` has."""
    add_option = parser.add_argument_group(
        "the papers' architectures (docs/papers.md)"
    ).add_argument
    parse_count = make_integer_parser(1)
    add_option(
        "--epochs",
        type=parse_count,
        help="The number of epochs. Default: the paper's, or more for a small dataset.",
    )
    add_option("--batch", type=parse_count, help="The batch size. Default: the paper's.")
    add_option(
        "--preprocessing",
        choices=PREPROCESSINGS,
        help="The frame selection. `paper` needs both hands in view, and discards about half of "
        "real clips. Default: stream.",
    )
    add_option(
        "--copies",
        type=make_integer_parser(0, 100),
        help="The number of augmented copies of each take while the CNNs are frozen. "
        f"Default: {Recipe.copies}.",
    )
    for name, backbone in (("efficientnet", tables.EFFICIENTNET), ("mobilenet", tables.MOBILENET)):
        add_option(
            f"--{name}-weights",
            metavar="NAME",
            help=f"A model on huggingface.co, or a .safetensors file. Default: {backbone.weights}.",
        )
    add_option("--cnns-from", type=Path, metavar="DIR", help="Reuse this model's CNNs unchanged.")
    if not for_training:
        return
    add_option("--fusion", choices=tables.FUSIONS, help="How channels are fused. Default: early.")
    add_option(
        "--design", type=Path, metavar="JSON", help="A file from `tune`. Default: Table 5's design."
    )
    add_option(
        "--fine-tune",
        type=_parse_fraction,
        metavar="FRACTION",
        help="The fraction of the paper's unfreezing epochs to run. Default: 0.",
    )
    add_option(
        "--letters", choices=tables.LSE_DURATIONS, help="The LSE paper's experiment. Default: all."
    )


def check_paper_options(args: argparse.Namespace, family: str) -> None:
    """Raise if `args` sets an option that does not apply to the architecture `family`."""
    for name, families in FAMILIES_BY_OPTION.items():
        if getattr(args, name) not in (None, "") and family not in families:
            option = "--" + name.replace("_", "-")
            raise SignPerceptionError(f"{option} does not apply to {args.architecture}")


def get_paper_options(args: argparse.Namespace) -> PaperOptions:
    names = [field.name for field in fields(PaperOptions) if field.name in args]
    return PaperOptions(**{name: getattr(args, name) for name in names})


def _parse_fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)
