"""The `dataset import` action."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from sign_perception.cli.options import ErrorCounter, add_setting_options
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.track import TRACK_SUFFIX
from sign_perception.datasets.importers.autsl import is_autsl, read_autsl_takes
from sign_perception.datasets.importers.copying import read_directory_takes
from sign_perception.datasets.importers.staging import ImportResult, store_imported_takes
from sign_perception.datasets.index import lists_paths
from sign_perception.datasets.layout import find_index, is_inside
from sign_perception.sources.selection import is_bag


def add_import_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="A dataset, label directories, AUTSL, keypoint arrays or a bag.",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DATASET", help="A new or existing dataset."
    )
    parser.add_argument("--signer", default="", help="The signer of the takes that name none.")
    parser.add_argument(
        "--source-root",
        type=Path,
        metavar="DIR",
        help="Only recordings inside this directory are copied. Default: SOURCE.",
    )
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--label-topic", default="", help="Cut a bag by this std_msgs/String topic.")
    group.add_argument(
        "--times", type=Path, metavar="CSV", help="Cut a bag by start,end,label rows."
    )
    add_setting_options(parser, [settings.BAG_TOPIC])


def import_takes(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Copy takes from another layout into a dataset. The source is not modified."""
    if is_inside(args.out, args.source):
        raise SignPerceptionError(f"{args.out}: choose a dataset outside the source")
    counts = store_imported_takes(_read_source(args, on_error), args.out, on_error, args.signer)
    if not (counts.added or counts.updated or counts.unchanged):
        raise SignPerceptionError(f"{args.source}: no take could be imported")
    print(
        f"Imported {counts.added} takes into {args.out}"
        + f"; {counts.updated} were updated from the source" * bool(counts.updated)
        + f"; {counts.unchanged} were there already" * bool(counts.unchanged)
    )


def _read_source(args: argparse.Namespace, on_error: ErrorCounter) -> Iterator[ImportResult]:
    source, source_root = args.source, args.source_root or args.source
    if is_bag(source):
        from sign_perception.datasets.importers.long_bag import read_bag_takes  # Slow to import.

        options = ("label_topic", "times", "bag_topic", "signer")
        return read_bag_takes(source, **{name: getattr(args, name) for name in options})
    if args.times or args.label_topic:
        raise SignPerceptionError(f"{source}: not a bag, which --times and --label-topic need")
    if any(source.glob(f"*{TRACK_SUFFIX}")) and not lists_paths(source):
        from sign_perception.datasets.importers import arrays  # Slow to import.

        if arrays.has_arrays(source):
            return arrays.read_array_takes(source)
    if find_index(source) is None and is_autsl(source):
        return read_autsl_takes(source, source_root)
    return read_directory_takes(source, source_root, on_error)
