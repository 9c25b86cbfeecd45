"""List the taught signs, undo the last teaching, or forget a label."""

import argparse

from tabulate import tabulate

from sign_perception.cli.options import add_setting_options
from sign_perception.core import settings
from sign_perception.model_store.directories import require_model_language
from sign_perception.model_store.taught_examples import TaughtExample, get_taught_directory
from sign_perception.model_store.taught_store import (
    TaughtExampleStore,
    count_takes,
    select_latest_revision,
)

ACTIONS = {
    "list": "Print each taught label with its number of takes.",
    "undo": "Delete the takes that the last teach request or teach command added.",
    "forget": "Delete all takes of the labels.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, description in ACTIONS.items():
        action = actions.add_parser(name, help=description, description=description)
        if name == "forget":
            action.add_argument("labels", nargs="+", metavar="LABEL")
        add_setting_options(action, (settings.MODEL, settings.LANGUAGE))


def run_command(args: argparse.Namespace) -> int:
    store = TaughtExampleStore(get_taught_directory(args.language, args.model))
    if args.model:
        require_model_language(store.directory, args.language)
    if args.action == "list":
        examples = store.read_examples()
        print(f"Taught in {store.directory}: {len(examples)} takes")
    else:
        if args.action == "undo":
            examples = select_latest_revision(store.read_examples())
        else:
            labels = dict.fromkeys(args.labels)
            examples = [example for label in labels for example in store.select_label(label)]
        store.remove_examples(examples)
        print(f"Deleted from {store.directory}: {len(examples)} takes")
    if examples:
        print(_format_counts(examples))
    return 0


def _format_counts(examples: list[TaughtExample]) -> str:
    counts = count_takes(examples).items()
    return tabulate(counts, ["label", "takes"], tablefmt="plain", disable_numparse=True)
