"""A three-way merge of imported takes into an index, so that a repeated import corrects it.

The `import_id` cell of a row is `KEY:LABEL:SIGNER:SPLIT:OTHERS[:START:END]`. KEY identifies the
source recording, and START and END are the interval cut from it. The other fields are hashes of
the source's cells. A cell is overwritten only if its hash has changed, which preserves the edits
that were made in the destination.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sign_perception.datasets.index import FORMAT_COLUMN, append_take_row, edit_index
from sign_perception.datasets.layout import delete_recording, is_inside
from sign_perception.datasets.tables import Row, Table

IMPORT_ID_COLUMN = "import_id"
SEPARATELY_MERGED_COLUMNS = ("label", "signer", "split")
IMPORT_ID_PATTERN = re.compile(r"(\w+):(\w+:\w+:\w+:\w+)(?::(-?\d+):(-?\d+))?")
IMPORTED_PATH_PATTERN = re.compile(r"\w+/\w+-([0-9a-f]{12})(\.\w+)?")
MIN_INTERVAL_OVERLAP = 0.4
"""Two intervals of one bag are the same take above this intersection over union."""


@dataclass
class ImportCounts:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


@dataclass(frozen=True)
class StoredTake:
    path: str
    """The file that has been written, relative to the dataset."""
    source_row: Row
    identity: str
    interval_ns: tuple[int, int] | None

    @property
    def key(self) -> str:
        return _compute_hash(self.identity, 16)

    @property
    def cell_groups(self) -> list[Row]:
        """The source's cells, grouped like the hashes of `import_id`."""
        internal_columns = ("path", FORMAT_COLUMN, IMPORT_ID_COLUMN)
        others = {n: cell for n, cell in self.source_row.items() if n not in internal_columns}
        groups = [{n: others.pop(n)} if n in others else {} for n in SEPARATELY_MERGED_COLUMNS]
        return [*groups, others]

    @property
    def import_id(self) -> str:
        hashes = map(_compute_group_hash, self.cell_groups)
        return ":".join([self.key, *hashes, *map(str, self.interval_ns or ())])


def compute_name_hash(label: str, identity: str, interval_ns: tuple[int, int] | None) -> str:
    """Return the hash in the file name of an imported take."""
    return _compute_hash(f"{label}\n" + " ".join([identity, *map(str, interval_ns or ())]), 12)


def merge_stored_takes(directory: Path, takes: Sequence[StoredTake]) -> ImportCounts:
    """List `takes`. Each replaces the row and the file that an earlier import made of it."""
    unique_takes = {take.path: take for take in takes}
    counts, replaced_paths = ImportCounts(unchanged=len(takes) - len(unique_takes)), []
    with edit_index(directory) as index:
        paths = index.get_column("path")
        row_indices = {path: number for number, path in enumerate(paths) if path in unique_takes}
        finder = _PreviousRowFinder(index, paths, list(unique_takes.values()))
        for take in unique_takes.values():
            row_index = row_indices[take.path] if take.path in row_indices else finder.pop_row(take)
            if row_index is None:
                cells = {name: cell for group in take.cell_groups for name, cell in group.items()}
                append_take_row(
                    index, cells | {"path": take.path, IMPORT_ID_COLUMN: take.import_id}
                )
                counts.added += 1
            elif _update_row(index, row_index, take):
                replaced_paths += [paths[row_index]] * (paths[row_index] != take.path)
                counts.updated += 1
            else:
                counts.unchanged += 1
        listed_paths = set(index.get_column("path")) if replaced_paths else set()
    for path in replaced_paths:
        is_copy = IMPORTED_PATH_PATTERN.fullmatch(path) and is_inside(directory / path, directory)
        if is_copy and path not in listed_paths:
            delete_recording(directory / path)
    return counts


class _PreviousRowFinder:
    """Finds the row of a take that was imported under another label, signer or interval."""

    def __init__(self, index: Table, paths: list[str], takes: list[StoredTake]) -> None:
        self._rows_by_key: dict[str, dict[int, re.Match[str]]] = defaultdict(dict)
        self._rows_by_name_hash: dict[str, int] = {}
        keys, current_paths = {take.key for take in takes}, {take.path for take in takes}
        import_ids = index.get_column(IMPORT_ID_COLUMN)
        for row_index, (path, import_id) in enumerate(zip(paths, import_ids, strict=True)):
            if path in current_paths:
                continue
            if import_id[:16] in keys and (match := IMPORT_ID_PATTERN.fullmatch(import_id)):
                self._rows_by_key[match[1]][row_index] = match
            elif not import_id and "-" in path and (match := IMPORTED_PATH_PATTERN.fullmatch(path)):
                self._rows_by_name_hash[match[1]] = row_index  # Imported by release 0.3.0.
        self._labels = set(index.get_column("label")) if self._rows_by_name_hash else set()

    def pop_row(self, take: StoredTake) -> int | None:
        """Return the index of the row, which is then not available to another take."""
        candidates = self._rows_by_key[take.key]
        for row_index, match in candidates.items():
            if take.interval_ns is None or _is_overlapping(take.interval_ns, match):
                del candidates[row_index]
                return row_index
        for label in (take.source_row["label"], *self._labels):
            name_hash = compute_name_hash(label, take.identity, take.interval_ns)
            if name_hash in self._rows_by_name_hash:
                return self._rows_by_name_hash.pop(name_hash)
        return None


def _update_row(index: Table, row_index: int, take: StoredTake) -> bool:
    """Apply what the source has changed since the last import. Return whether a cell changed."""
    row, groups = index.get_row(row_index), take.cell_groups
    if match := IMPORT_ID_PATTERN.fullmatch(row.get(IMPORT_ID_COLUMN, "")):
        previous_hashes = match[2].split(":")
    else:  # In a row of release 0.3.0, an equal path proves an equal label and signer.
        known_groups = groups[:2] if row["path"] == take.path else [{}, {}]
        previous_hashes = list(map(_compute_group_hash, [*known_groups, {}, {}]))
    changes = {"path": take.path}
    for group, previous_hash in zip(groups, previous_hashes, strict=True):
        if _compute_group_hash(group) != previous_hash:
            changes |= {name: cell for name, cell in group.items() if cell or name != "signer"}
    index.update_row(row_index, changes | {IMPORT_ID_COLUMN: take.import_id})
    return any(row.get(name, "") != cell for name, cell in changes.items())


def _is_overlapping(interval_ns: tuple[int, int], import_id: re.Match[str]) -> bool:
    starts, ends = zip(interval_ns, (int(import_id[3] or 0), int(import_id[4] or 0)), strict=True)
    return min(ends) - max(starts) > MIN_INTERVAL_OVERLAP * (max(ends) - min(starts))


def _compute_group_hash(cells: Row) -> str:
    return _compute_hash(repr(sorted(item for item in cells.items() if item[1])), 6)


def _compute_hash(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:length]
