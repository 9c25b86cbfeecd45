"""Add words or letters from a few takes of each, with no training."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sign_perception.cli.dataset_options import add_dataset_arguments, track_dataset
from sign_perception.cli.options import ErrorCounter, add_setting_options, print_warning
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.core.labels import NO_SIGN, format_names
from sign_perception.core.track import Track
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.quality import extract_signs
from sign_perception.datasets.splits import limit_takes_per_label, select_trainable_takes
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.features.letter_take import LetterTake
from sign_perception.features.segment import Segment
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.model_store.taught_examples import (
    TaughtExample,
    check_taught_directory,
    create_taught_directory,
)
from sign_perception.model_store.taught_store import require_take_count
from sign_perception.pipeline.loader import DEFAULT_CONFIG, load_models
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.taught.conflicts import list_similarity_warnings
from sign_perception.recognition.taught.dataset_teaching import Candidate, teach_dataset

MAX_TAKES_PER_LABEL = 10
MAX_NEGATIVE_TAKES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_arguments(parser)
    parser.add_argument(
        "--out",
        dest="model",
        type=Path,
        required=True,
        metavar="DIR",
        help="A new model directory, or one to add to.",
    )
    parser.add_argument(
        "--alone", action="store_true", help="Exclude the language's shipped words and letters."
    )
    parser.add_argument(
        "--force", action="store_true", help="Also save takes that are another known sign."
    )
    add_setting_options(parser, [settings.LANGUAGE])


def run_command(args: argparse.Namespace) -> int:
    directory, errors = expand_path(args.model), ErrorCounter()
    check_taught_directory(directory, args.language)
    listed_takes = read_takes(args.dataset, errors)
    takes = _select_takes(listed_takes)
    require_take_count(args.dataset, len(takes))
    if not (candidates := list(_extract_candidates(takes, args, errors))):
        raise SignPerceptionError(f"{args.dataset}: it has no take that can be taught")
    create_taught_directory(directory, args.language, alone=args.alone)
    models = load_models(args.language, directory)
    skipped_takes = _group_skipped_takes(listed_takes, takes)
    result = teach_dataset(
        models,
        args.dataset,
        candidates,
        DEFAULT_CONFIG,
        skipped_hashes={*_hash_takes([take for group in skipped_takes.values() for take in group])},
        is_complete=not errors.count,
        keep_conflicts=args.force,
    )

    for candidate, rival in result.conflicts:
        print_warning(
            f'{candidate.source}: conflict: not saved as "{candidate.example.label}", because it '
            f'is the known sign "{rival}". --force saves it'
        )
    labels = {candidate.example.label for candidate in result.saved}
    for label in sorted({take.label for take in takes} - labels):
        errors(SignPerceptionError(f'"{label}" was not taught: none of its takes can be used'))
    for warning in list_similarity_warnings(models, labels):
        print_warning(warning)
    _print_taught(models, result.saved)
    if result.removed:
        names = format_names({example.label for example in result.removed})
        print(f"Replaced or removed {len(result.removed)} earlier takes, of {names}.")
    for cause, group in skipped_takes.items():
        paths = format_names(take.columns["path"] for take in group)
        print(f"Skipped {len(group)} takes {cause}: {paths}.")
    print(f"{directory} now recognises {models.describe_active()}.")
    return errors.exit_status


def _select_takes(listed_takes: list[Take]) -> list[Take]:
    takes = [take for take in select_trainable_takes(listed_takes) if take.split != "val"]
    signs = [take for take in takes if take.label != NO_SIGN]
    negatives = [take for take in takes if take.label == NO_SIGN]
    return [
        *limit_takes_per_label(signs, MAX_TAKES_PER_LABEL),
        *limit_takes_per_label(negatives, MAX_NEGATIVE_TAKES),
    ]


def _group_skipped_takes(listed_takes: list[Take], takes: list[Take]) -> dict[str, list[Take]]:
    """Return the listed takes that are not among `takes`, by the cause."""
    selected_ids, groups = {id(take) for take in takes}, defaultdict(list)
    for take in listed_takes:
        if take.is_excluded:
            groups[f"with the status {take.columns['status']}"].append(take)
        elif take.split in ("val", "test"):
            groups[f"of the split {take.split}"].append(take)
        elif id(take) not in selected_ids:
            limit = MAX_NEGATIVE_TAKES if take.label == NO_SIGN else MAX_TAKES_PER_LABEL
            groups[f"over the limit of {limit} for their label"].append(take)
    return groups


def _hash_takes(takes: list[Take]) -> Iterator[str]:
    for take in takes:
        with suppress(SignPerceptionError):  # The file of a skipped take need not exist.
            yield compute_content_hash(take.path)


def _extract_candidates(
    takes: list[Take], args: argparse.Namespace, errors: ErrorCounter
) -> Iterator[Candidate]:
    alphabet, tracks = load_shipped_alphabet(args.language), track_dataset(takes, args, errors)
    for take, track, sign in extract_signs(tracks, alphabet, errors, impute_hands=True):
        if isinstance(sign, Segment) and take.label == NO_SIGN:
            track = _slice_track(track, sign)
        elif isinstance(sign, Segment) and sign.is_imputed:
            print_warning(f"{take.path}: the hands are lost for most of the sign: record it again")
        example = TaughtExample(take.label, sign, take.signer, compute_content_hash(take.path))
        yield Candidate(example, track, take.path)


def _slice_track(track: Track, segment: Segment) -> Track:
    """Return the frames around `segment`, which is one of several movements in `track`."""
    margin_s = DEFAULT_CONFIG.teaching.margin_s
    stamps_s = track.stamps_s
    is_near = (stamps_s >= segment.start_s - margin_s) & (stamps_s <= segment.end_s + margin_s)
    return replace(track, stamps_s=stamps_s[is_near], tables=track.tables[is_near])


def _print_taught(models: ModelSet, saved: list[Candidate]) -> None:
    examples = [candidate.example for candidate in saved]
    counts = Counter(example.label for example in examples)
    negative_count = counts.pop(NO_SIGN, 0)
    letters = {example.label for example in examples if isinstance(example.sign, LetterTake)}
    print(
        f"Taught {len(counts) - len(letters)} words and {len(letters)} letters "
        f"from {counts.total()} takes."
    )
    if negative_count:
        print(f"Taught {negative_count} movements that are no sign.")
    if letters:
        print(
            f"Letters: {', '.join(sorted(letters))}. The index's kind column can make one a word."
        )
    if dynamic_letters := sorted(filter(models.is_dynamic_letter, letters)):
        print(f"Letters that move: {', '.join(dynamic_letters)}.")
