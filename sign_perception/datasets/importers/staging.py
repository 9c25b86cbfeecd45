"""The takes that importers produce, and their storage in a dataset."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import sanitize_file_name, stage_path
from sign_perception.datasets.importers.merging import (
    ImportCounts,
    StoredTake,
    compute_name_hash,
    merge_stored_takes,
)
from sign_perception.datasets.index import create_index
from sign_perception.datasets.layout import create_private_directories
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import ErrorHandler, normalize_row


@dataclass(frozen=True)
class ImportedTake:
    row: Row
    """The label, the signer and any other columns."""
    identity: str
    """A hash of the source recording, by which a later import recognises the take."""
    suffix: str
    write_file: Callable[[Path], object]
    interval_ns: tuple[int, int] | None = None
    """The part of the source recording, if the take is cut from it."""


ImportResult = ImportedTake | SignPerceptionError


def store_imported_takes(
    results: Iterable[ImportResult], directory: Path, on_error: ErrorHandler, signer: str = ""
) -> ImportCounts:
    """Write the takes to the dataset `directory` and list them. `signer` is the default signer."""
    stored_takes: list[StoredTake] = []
    if sys.stderr.isatty():
        from tqdm import tqdm  # Importing it takes a tenth of the time to add one take.

        results = tqdm(results, "importing", unit="take", delay=1)
    try:
        for result in results:
            if isinstance(result, SignPerceptionError):
                on_error(result)
                continue
            try:
                row = normalize_row(result.row | {"signer": result.row.get("signer") or signer})
            except SignPerceptionError as error:
                on_error(SignPerceptionError(f'a take of "{result.row["label"]}": {error}'))
                continue
            if not stored_takes:
                create_index(directory)
            stored_takes.append(_store_take(result, row, directory))
    finally:  # An interrupted import lists the takes that it has written.
        counts = merge_stored_takes(directory, stored_takes) if stored_takes else ImportCounts()
    return counts


def _store_take(take: ImportedTake, row: Row, directory: Path) -> StoredTake:
    label_directory = create_private_directories(directory, sanitize_file_name(row["label"]))
    name_hash = compute_name_hash(row["label"], take.identity, take.interval_ns)
    name = f"{sanitize_file_name(row['signer'] or 'take')}-{name_hash}{take.suffix}"
    if not (label_directory / name).exists():
        with stage_path(label_directory / name, private=True) as temporary_path:
            take.write_file(temporary_path)
    return StoredTake(f"{label_directory.name}/{name}", row, take.identity, take.interval_ns)
