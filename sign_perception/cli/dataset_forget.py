"""The `dataset forget` action."""

import argparse
from pathlib import Path

from sign_perception.cli.options import ErrorCounter
from sign_perception.core.errors import SignPerceptionError


def add_forget_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datasets", type=Path, nargs="*", metavar="DATASET")
    parser.add_argument("--signer", required=True, help="The name or code, in any case.")
    parser.add_argument(
        "--model",
        dest="models",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="A model directory to search, besides the default taught directories. Repeatable.",
    )
    parser.add_argument("--yes", action="store_true", help="Delete. Without it, only list.")


def forget_signer(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Delete a signer's takes, taught signs and cached keypoints."""
    from sign_perception.datasets.cache_expiry import delete_expired_files
    from sign_perception.model_store.taught_examples import (
        get_default_taught_directory,
        list_taught_languages,
    )
    from sign_perception.recording.deletion import plan_deletions

    if not args.signer.strip():
        raise SignPerceptionError("--signer must not be empty")
    for directory in (*args.datasets, *args.models):
        if not directory.is_dir():
            raise SignPerceptionError(f"{directory}: no such directory")
    models = [*args.models, *map(get_default_taught_directory, list_taught_languages())]
    deletions = plan_deletions(args.signer, args.datasets, models, on_error)
    if args.yes:
        delete_expired_files()
    if not (deletions or on_error.count):
        raise SignPerceptionError(f'found no data of the signer "{args.signer}"')
    for deletion in deletions:
        if args.yes:
            deletion.delete()
        print(f"{'Deleted' if args.yes else 'Would delete'} {deletion.description}")
    if deletions and not args.yes:
        print("Nothing was deleted. Add --yes to delete these permanently.")
