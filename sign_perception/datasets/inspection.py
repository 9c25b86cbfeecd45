"""The summary table and the problem list of a whole dataset."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

from tabulate import tabulate

from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.index import read_index
from sign_perception.datasets.layout import INDEX_FILE_NAME, iterate_recordings, resolve_take_path
from sign_perception.datasets.quality import TakeQuality
from sign_perception.datasets.takes import Take

AssessedTakes = Sequence[tuple[Take, TakeQuality]]

UNNAMED_SIGNER = "(unnamed)"
MAX_SIGNER_COLUMN_COUNT = 8


def format_summary(assessed_takes: AssessedTakes) -> str:
    """Return a table with one row for each label, followed by the totals."""
    signer_counts = _count_signers(assessed_takes)
    signer_columns = sorted(signer_counts) if len(signer_counts) <= MAX_SIGNER_COLUMN_COUNT else []
    takes_by_label = defaultdict(list)
    for take, quality in assessed_takes:
        takes_by_label[take.label].append((take, quality))
    headers = ["label", "takes", *(signer_columns or ["signers"])]
    headers += ["seconds", "with hands", "hand px", "faulty"]
    rows = [
        [label, *_summarize_label(group, signer_columns)]
        for label, group in sorted(takes_by_label.items())
    ]
    alignments = ["left", *["right"] * (len(headers) - 1)] if rows else None
    lines = [
        tabulate(rows, headers, "plain", colalign=alignments, disable_numparse=True),
        "",
        f"{len(assessed_takes)} takes of {len(takes_by_label)} labels",
        f"signers: {_format_counts(signer_counts)}",
    ]
    if split_counts := Counter(take.split for take, _ in assessed_takes if take.split):
        lines.append(f"splits: {_format_counts(split_counts)}")
    return "\n".join(lines)


def find_take_problems(assessed_takes: AssessedTakes) -> Iterator[str]:
    """Yield a message for each unusable or duplicate take, and each signer in two splits."""
    splits_by_signer, takes_by_hash = defaultdict(set), dict[str, Take]()
    for take, quality in assessed_takes:
        if quality.problem:
            yield f"{take.path}: {quality.problem}"
        if take.is_excluded:
            yield (
                f'{take.path}: its status "{take.status}" excludes it. '
                "If it shows the whole sign, clear its status cell"
            )
        if (first := takes_by_hash.setdefault(compute_content_hash(take.path), take)) is not take:
            yield f"{take.path} is the same recording as {first.path}"
        if take.signer and take.split:
            splits_by_signer[take.signer].add(take.split)
    for signer, splits in sorted(splits_by_signer.items()):
        if len(splits) > 1:
            yield f'signer "{signer}" is in {" and ".join(sorted(splits))}, which inflates scores'


def find_unused_files(directory: Path) -> Iterator[str]:
    """Yield a message for each recording that is not a take, and for a second index."""
    index = read_index(directory)
    cells = index.get_column("path")
    listed_paths = {os.path.abspath(resolve_take_path(directory, cell)) for cell in cells}  # noqa: PTH100
    cause = f"{index.path.name} has no row for it" if index.path.exists() else "it has no label"
    for path in iterate_recordings(directory):
        if os.path.abspath(path) not in listed_paths and not _has_listed_part(path, listed_paths):  # noqa: PTH100
            yield f"{path}: not used, because {cause}"
    for path in directory.glob("[Ii][Nn][Dd][Ee][Xx].*"):
        if path.name.lower() == INDEX_FILE_NAME and not path.samefile(index.path):
            yield f"{path}: not used, because {index.path.name} is the index"


def _has_listed_part(path: Path, listed_paths: set[str]) -> bool:
    """Return whether the index names a bag directory by one of its storage files."""
    return path.is_dir() and any(str(part) in listed_paths for part in path.absolute().iterdir())


def _summarize_label(group: AssessedTakes, signer_columns: Sequence[str]) -> list[object]:
    signer_counts, qualities = _count_signers(group), [quality for _, quality in group]
    return [
        len(group),
        *([signer_counts[signer] for signer in signer_columns] or [len(signer_counts)]),
        f"{median(quality.duration_s for quality in qualities):.1f}",
        f"{mean(quality.hand_frame_fraction for quality in qualities):.0%}",
        f"{median(quality.hand_size_px for quality in qualities):.0f}",
        sum(bool(quality.problem) for quality in qualities),
    ]


def _count_signers(assessed_takes: AssessedTakes) -> Counter[str]:
    return Counter(take.signer or UNNAMED_SIGNER for take, _ in assessed_takes)


def _format_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in sorted(counts.items()))
