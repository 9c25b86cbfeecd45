"""Fetch the tracking networks, so that a robot can run offline, and list the models."""

import argparse

from sign_perception.cli.options import add_setting_options
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import is_single_letter
from sign_perception.model_store.directories import list_shipped_languages
from sign_perception.model_store.taught_examples import list_taught_languages
from sign_perception.pipeline.loader import load_models
from sign_perception.recognition.model_set import ModelSet
from sign_perception.tracking.weights import get_networks_directory, load_networks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--words", action="store_true", help="Only print every word that `vocabulary` can name."
    )
    add_setting_options(parser, (settings.NETWORKS, settings.LANGUAGE, settings.MODEL))


def run_command(args: argparse.Namespace) -> int:
    if args.words:
        if not (words := _list_words(load_models(args.language, args.model))):
            raise SignPerceptionError(f'"{args.language}" has no model of words')
        print(*words, sep="\n")
        return 0
    load_networks(args.networks)
    print(f"tracking networks: ready in {get_networks_directory(args.networks)}")
    shipped_directories = list_shipped_languages()
    languages = [args.language] if args.model else {*shipped_directories, *list_taught_languages()}
    for language in sorted(languages):
        models = load_models(language, args.model)
        directory = args.model or shipped_directories.get(language, models.store.directory)
        print(f"{language}: {_describe_models(models)}: {directory}")
        if models.taught_examples:
            print(f"  {models.describe_taught()}")
    return 0


def _list_words(models: ModelSet) -> list[str]:
    """Return the labels that `vocabulary` accepts. A letter is one only if it is a default word."""
    labels = models.word_reader.scorer.labels if models.word_reader else []
    return [
        label for label in labels if not is_single_letter(label) or label in models.active_words
    ]


def _describe_models(models: ModelSet) -> str:
    parts = []
    if words := _list_words(models):
        parts.append(f"{len(words)} words, {len(models.active_words)} by default")
    for kind, scorer in (("letters", models.letter_scorer), ("digits", models.digit_scorer)):
        if scorer:
            parts.append(f"{len(scorer.alphabet.letters)} {kind}")
    return "; ".join(parts) or "no signs"
