"""Score a model on a dataset through the live pipeline, and write an HTML and a JSON report."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from tabulate import tabulate
from tqdm import tqdm

from sign_perception.cli.dataset_options import (
    add_dataset_arguments,
    get_tracker_backend,
    track_dataset,
)
from sign_perception.cli.options import (
    ErrorCounter,
    add_setting_options,
    get_setting_values,
    print_warning,
)
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import require_new_path, stage_path
from sign_perception.core.track import TRACK_SUFFIX
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.datasets.track_cache import track_takes
from sign_perception.evaluation.report import SCORE_TITLES, build_report, format_score
from sign_perception.evaluation.results import TakeResult, recognize_takes
from sign_perception.evaluation.threshold_curve import LabelSet
from sign_perception.evaluation.thumbnail import draw_thumbnail
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_arguments(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="A new directory. Default: evaluation-DATE-TIME."
    )
    parser.add_argument(
        "--split",
        choices=("train", "val", "test", "all"),
        help="Default: test if the dataset has such takes, or else val, or else all.",
    )
    parser.add_argument("--json", action="store_true", help="Print the JSON instead of a summary.")
    add_setting_options(parser, settings.RECOGNIZER)


def run_command(args: argparse.Namespace) -> int:
    output_directory = args.out or Path(time.strftime("evaluation-%Y%m%d-%H%M%S"))
    require_new_path(output_directory)
    errors = ErrorCounter()
    split, takes = _select_split(read_takes(args.dataset, errors), args.split)
    recognizer = load_recognizer(**get_setting_values(args, settings.RECOGNIZER))
    if args.detector:
        recognizer.models.require_box_support()
    results = _collect_results(recognizer, takes, args, errors)
    report = _build_full_report(recognizer, results, args, split)
    if errors.count:
        report["warnings"].append(f"{errors.count} takes could not be read, and are not scored.")

    report_json = json.dumps(report, indent=1, ensure_ascii=False)
    page = _render_page(report, takes, args, errors)
    with stage_path(output_directory, private=True) as directory:
        directory.mkdir()
        for name, text in (("report.json", report_json), ("report.html", page)):
            # A file name that is not UTF-8 contains surrogates.
            (directory / name).write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")
    if args.json:
        print(report_json, flush=True)
    else:
        rows = [(title, format_score(report[key])) for key, title in SCORE_TITLES.items()]
        print(tabulate(rows, tablefmt="plain"))
        print(f"Report: {output_directory / 'report.html'}", flush=True)
    for warning in report["warnings"]:
        print_warning(warning)
    return errors.exit_status


def _select_split(takes: list[Take], split: str | None) -> tuple[str, list[Take]]:
    takes = [take for take in takes if not take.is_excluded]
    splits = {take.split for take in takes}
    split = split or next((name for name in ("test", "val") if name in splits), "all")
    if not (takes := [take for take in takes if split in (take.split, "all")]):
        raise SignPerceptionError(f'the dataset has no usable takes in the split "{split}"')
    return split, takes


def _collect_results(
    recognizer: Recognizer, takes: list[Take], args: argparse.Namespace, errors: ErrorCounter
) -> list[TakeResult]:
    recordings = [take for take in takes if take.path.suffix.lower() != TRACK_SUFFIX]
    untracked_paths = {take.path for take in recordings}
    untracked_paths -= {take.path for take, _ in track_dataset(recordings, args, errors)}
    takes = [take for take in takes if take.path not in untracked_paths]
    recognizer_settings = get_setting_values(args, settings.RECOGNIZER)
    outcomes = recognize_takes(recognizer, recognizer_settings, takes, get_tracker_backend(args))
    results = []
    for outcome in tqdm(outcomes, "recognising", len(takes), leave=False, delay=1, disable=None):
        if isinstance(outcome, TakeResult):
            results.append(outcome)
        else:
            errors(outcome)
    if not results:
        raise SignPerceptionError(f"{args.dataset}: none of its takes could be read")
    return results


def _build_full_report(
    recognizer: Recognizer, results: list[TakeResult], args: argparse.Namespace, split: str
) -> dict[str, Any]:
    models = recognizer.models
    readers = {"word_threshold": models.active_word_reader, "letter_threshold": recognizer.speller}
    thresholds = {name: reader.threshold for name, reader in readers.items() if reader}
    words = LabelSet(set(models.active_words), thresholds.get("word_threshold", 0))
    letters = LabelSet(set(models.active_letters), thresholds.get("letter_threshold", 0))
    report = build_report(results, models.read_provenance(), words, letters)
    report["settings"] = {
        "dataset": str(args.dataset),
        "split": split,
        "language": args.language,
        "mode": args.mode,
        "model": args.model,
        "listening_for": str(models),
        **thresholds,
    }
    return report


def _render_page(
    report: dict[str, Any], takes: list[Take], args: argparse.Namespace, errors: ErrorCounter
) -> str:
    from sign_perception.evaluation import page  # Matplotlib is slow to import.

    paths = {result["path"] for result in page.list_errors(report)[: page.MAX_LISTED_ERRORS]}
    listed_takes = [take for take in takes if take.columns["path"] in paths]
    tracked = track_takes(listed_takes, errors, get_tracker_backend(args), cleans_cache=False)
    thumbnails = {take.columns["path"]: draw_thumbnail(track) for take, track in tracked}
    return page.render_report_page(report, thumbnails)
