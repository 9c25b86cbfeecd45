"""Summarise, check, import or export a dataset, recover takes, or delete a signer's data."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sign_perception.cli.dataset_forget import add_forget_arguments, forget_signer
from sign_perception.cli.dataset_import import add_import_arguments, import_takes
from sign_perception.cli.dataset_options import add_dataset_arguments, track_dataset
from sign_perception.cli.options import ErrorCounter, add_setting_options, print_warning
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import require_new_path
from sign_perception.datasets.takes import read_takes

if TYPE_CHECKING:
    from sign_perception.datasets.inspection import AssessedTakes

# Each action imports its own modules, which keeps the start of `dataset import` short.
Action = Callable[[argparse.Namespace, ErrorCounter], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="ACTION")

    def add_action(name: str, action: Action) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=action.__doc__, description=action.__doc__)
        subparser.set_defaults(action=action)
        return subparser

    summary, check = add_action("summary", _print_summary), add_action("check", _check_dataset)
    add_import_arguments(add_action("import", import_takes))
    add_forget_arguments(add_action("forget", forget_signer))
    export = add_action("export", _export_skeletons)
    for subparser in (summary, check, export):
        add_dataset_arguments(subparser)
    for subparser in (summary, check):
        add_setting_options(subparser, [settings.LANGUAGE])
    summary.add_argument("--sheet", type=Path, metavar="PNG", help="Write a new contact sheet.")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="A new directory.")
    add_action("recover", _recover_takes).add_argument("dataset", type=Path, metavar="DATASET")


def run_command(args: argparse.Namespace) -> int:
    args.action(args, errors := ErrorCounter())
    return errors.exit_status


def _print_summary(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Count the takes by label and signer, with their tracking quality."""
    from sign_perception.datasets import images, inspection

    if args.sheet:
        require_new_path(args.sheet)
        if args.sheet.suffix.lower() not in (".png", ".jpg"):
            raise SignPerceptionError(f"{args.sheet}: --sheet must end in .png or .jpg")
    assessed_takes = _assess_takes(args, on_error)
    print(inspection.format_summary(assessed_takes))
    if args.sheet and assessed_takes:
        faulty_paths = {take.path for take, quality in assessed_takes if quality.problem}
        takes = images.select_sheet_takes([take for take, _ in assessed_takes])
        tiles = [
            images.draw_tile(take, track, is_faulty=take.path in faulty_paths)
            for take, track in track_dataset(takes, args, on_error)
        ]
        images.write_contact_sheet(args.sheet, tiles)
        print(f"Contact sheet of {len(tiles)} takes: {args.sheet}")


def _check_dataset(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Track every take, and report the takes, files and columns that cannot be used."""
    from sign_perception.datasets import inspection
    from sign_perception.recording import unfinished

    assessed_takes = _assess_takes(args, on_error)
    for problem in inspection.find_take_problems(assessed_takes):
        on_error(SignPerceptionError(problem))
    for problem in inspection.find_unused_files(args.dataset):
        on_error(SignPerceptionError(problem))
    if count := len(unfinished.list_journals(args.dataset)):
        on_error(SignPerceptionError(f"{count} takes are unfinished: run `dataset recover`"))
    for journal in unfinished.list_journals(args.dataset, unfinished.DAMAGED_SUFFIX):
        print_warning(f"{journal.with_suffix('')} is a damaged original, which can be deleted")
    print(f"{len(assessed_takes)} takes read, {on_error.count} problems")


def _export_skeletons(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Write each frame as the 320x240 skeleton image of the LSE paper."""
    from sign_perception.datasets.images import export_skeletons

    require_new_path(args.out)
    tracked_takes = track_dataset(read_takes(args.dataset, on_error), args, on_error)
    print(f"{export_skeletons(tracked_takes, args.out)} skeleton images in {args.out}")


def _recover_takes(args: argparse.Namespace, on_error: ErrorCounter) -> None:
    """Add the readable frames of interrupted takes to the dataset."""
    from sign_perception.recording.recovery import recover_takes

    if not args.dataset.is_dir():
        raise SignPerceptionError(f"{args.dataset}: no such directory")
    for result in list(recover_takes(args.dataset)) or ["No take is unfinished."]:
        on_error(result) if isinstance(result, SignPerceptionError) else print(result)


def _assess_takes(args: argparse.Namespace, on_error: ErrorCounter) -> "AssessedTakes":
    from sign_perception.datasets.quality import assess_take
    from sign_perception.model_store.alphabet import load_shipped_alphabet

    alphabet = load_shipped_alphabet(args.language)
    letters = alphabet.letters if alphabet else {}
    return [
        (take, assess_take(track, take.label, is_letter=take.is_letter(letters)))
        for take, track in track_dataset(read_takes(args.dataset, on_error), args, on_error)
    ]
