"""Deletion of everything that is stored about one signer."""

import fcntl
import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets import cache_expiry
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.index import edit_index, read_index
from sign_perception.datasets.layout import (
    RECORDING_SUFFIXES,
    delete_recording,
    is_inside,
    resolve_take_path,
)
from sign_perception.datasets.tables import Table
from sign_perception.datasets.takes import ErrorHandler
from sign_perception.model_store.provenance import Provenance
from sign_perception.model_store.taught_store import TaughtExampleStore
from sign_perception.recording.unfinished import DAMAGED_SUFFIX, list_journals
from sign_perception.sources.selection import is_bag


class Deletion(NamedTuple):
    description: str
    delete: Callable[[], object]


def plan_deletions(
    signer: str, datasets: Sequence[Path], model_directories: Sequence[Path], on_error: ErrorHandler
) -> list[Deletion]:
    """Return the steps that delete the takes, taught signs and cache files of `signer`.

    The recordings and their index rows come last, since an interrupted deletion needs them to
    find the rest again. What cannot be deleted, such as trained weights, goes to `on_error`.
    """
    content_hashes, dataset_deletions = set[str](), list[Deletion]()
    for dataset in datasets:
        index = read_index(dataset)
        row_indices, cells = _find_signer_rows(index, signer), index.get_column("path")
        for path in (resolve_take_path(dataset, cells[row_index]) for row_index in row_indices):
            with suppress(SignPerceptionError):  # The file is already missing.
                content_hashes.add(compute_content_hash(path))
            if _is_own_recording(path, dataset):
                dataset_deletions.append(Deletion(f"take {path}", partial(delete_recording, path)))
            elif path.exists():
                message = f"{path}: not a recording inside {dataset}, so delete it yourself"
                on_error(SignPerceptionError(message))
        dataset_deletions += _plan_unfinished_takes(dataset, signer)
        if row_indices:
            description = f"{len(row_indices)} rows of {index.path}"
            dataset_deletions.append(Deletion(description, partial(_delete_rows, dataset, signer)))
    taught_deletions = []
    for directory in model_directories:
        provenances = (Provenance.read_directory(directory, kind) for kind in ("words", "letters"))
        if any(provenance and provenance.has_signer(signer) for provenance in provenances):
            message = f"{directory}: it was trained on this signer, so delete it and train again"
            on_error(SignPerceptionError(message))
        store = TaughtExampleStore(directory)
        if examples := [
            example
            for example in store.read_examples()
            if _is_same_signer(example.signer, signer) or example.origin in content_hashes
        ]:
            content_hashes |= {example.origin for example in examples if example.origin}
            description = f"{len(examples)} taught takes in {directory}"
            taught_deletions.append(Deletion(description, partial(store.remove_examples, examples)))
    cache_paths = cache_expiry.find_cache_files(content_hashes)
    delete_cache = partial(cache_expiry.delete_cache_paths, cache_paths)
    cache_deletions = [Deletion(f"{len(cache_paths)} cache entries", delete_cache)]
    return [*cache_deletions * bool(cache_paths), *taught_deletions, *dataset_deletions]


def _is_same_signer(first: str, second: str) -> bool:
    keys = {unicodedata.normalize("NFC", name).strip().casefold() for name in (first, second)}
    return len(keys) == 1


def _find_signer_rows(index: Table, signer: str) -> list[int]:
    cells = index.get_column("signer")
    return [row_index for row_index, cell in enumerate(cells) if _is_same_signer(cell, signer)]


def _is_own_recording(path: Path, dataset: Path) -> bool:
    """Return whether `path` is safe to delete: an index can name any file or directory."""
    is_recording = is_bag(path) if path.is_dir() else path.suffix.lower() in RECORDING_SUFFIXES
    return is_recording and is_inside(path, dataset) and not is_inside(dataset, path)


def _delete_rows(dataset: Path, signer: str) -> None:
    with edit_index(dataset) as index:
        index.delete_rows(_find_signer_rows(index, signer))


def _plan_unfinished_takes(dataset: Path, signer: str) -> Iterator[Deletion]:
    for journal in [*list_journals(dataset), *list_journals(dataset, DAMAGED_SUFFIX)]:
        try:
            is_match = _is_same_signer(json.loads(journal.read_text())["signer"], signer)
        except (ValueError, KeyError, TypeError):  # The file name starts with the signer, too.
            is_match = _is_same_signer(journal.name.partition("-")[0], signer)
        if is_match:
            description = f"unfinished take {journal.with_suffix('')}"
            yield Deletion(description, partial(_delete_unfinished_take, journal))


def _delete_unfinished_take(journal: Path) -> None:
    with journal.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise SignPerceptionError(
                f"{journal.with_suffix('')} is being recorded: stop the take and run this again"
            ) from error
        delete_recording(journal.with_suffix(""))
        journal.unlink()
