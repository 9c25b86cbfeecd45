"""The takes of a dataset: the rows of its index, or the files of its label subdirectories."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import is_single_letter, parse_label
from sign_perception.datasets.index import append_take_row, edit_index, read_index
from sign_perception.datasets.layout import (
    INDEX_FILE_NAME,
    find_index,
    resolve_take_path,
)
from sign_perception.datasets.tables import Row, Table, read_table
from sign_perception.sources.photo import is_photo

RECOVERED_STATUS = "recovered"
"""The status of a take whose recording was interrupted, so that its sign may be incomplete."""
FAULTY_STATUS = "faulty"
"""The status of a take that failed the quality check of `record`."""
COLUMN_CHOICES = {
    "split": ("", "train", "val", "test"),
    "kind": ("", "word", "letter"),
    "moves": ("", "yes", "no"),
}
OPTIONAL_COLUMNS = ("signer", "variation", "status", *COLUMN_CHOICES)
MIN_COLUMN_SIMILARITY = 0.8

ErrorHandler = Callable[[SignPerceptionError], None]


@dataclass(frozen=True)
class Take:
    path: Path
    label: str
    signer: str
    """Names that differ only in case have the spelling of the first such row."""
    split: str
    columns: Row
    """The whole row of the index."""

    @property
    def status(self) -> str:
        return self.columns.get("status", "").lower()

    @property
    def recovered(self) -> bool:
        return self.status == RECOVERED_STATUS

    @property
    def is_excluded(self) -> bool:
        """Whether the status excludes the take from teaching, training and evaluation."""
        return self.status in (RECOVERED_STATUS, FAULTY_STATUS)

    @property
    def moves(self) -> bool | None:
        """Whether the letter is dynamic, or None if the index does not specify it."""
        return {"yes": True, "no": False}.get(self.columns.get("moves", ""))

    def is_letter(self, alphabet: Collection[str]) -> bool:
        """Follow the `kind` column. By default, photos and labels that are letters are letters."""
        if kind := self.columns.get("kind"):
            return kind == "letter"
        return is_photo(self.path) or is_single_letter(self.label) or self.label in alphabet


def raise_error(error: SignPerceptionError) -> None:
    raise error


def read_takes(directory: Path, on_error: ErrorHandler = raise_error) -> list[Take]:
    """Return at least one take, as `list_takes` does. The recordings are not opened."""
    if not directory.is_dir():
        cause = "not a directory" if directory.exists() else "no such directory"
        raise SignPerceptionError(f"{directory}: {cause}")
    if not (takes := list_takes(directory, on_error)):
        raise SignPerceptionError(
            f"{directory}: no takes. A dataset has an {INDEX_FILE_NAME} with the columns path, "
            "label and signer, or a subdirectory for each label"
        )
    return takes


def list_takes(directory: Path, on_error: ErrorHandler = raise_error) -> list[Take]:
    """Return the valid takes. Invalid rows and misspelled columns are passed to `on_error`."""
    index, takes, signer_spellings = read_index(directory), [], dict[str, str]()
    for error in _find_misspelled_columns(index):
        on_error(error)
    for row_index, line_number in index.iterate_row_positions():
        try:
            row = normalize_row(index.get_row(row_index))
            if not row["path"]:
                raise SignPerceptionError("the path is empty")
            label = parse_label(row["label"])
        except SignPerceptionError as error:
            location = f"{index.path} line {line_number}" if index.path.exists() else directory
            on_error(SignPerceptionError(f"{location}: {error}"))
            continue
        signer = row.get("signer", "")
        signer = signer_spellings.setdefault(signer.casefold(), signer)
        path = resolve_take_path(directory, row["path"])
        takes.append(Take(path, label, signer, row.get("split", ""), row))
    return takes


def read_array_index(directory: Path) -> list[Row]:
    """Return the index of a public set whose clips are slices of one array."""
    path = find_index(directory) or directory / INDEX_FILE_NAME
    return list(read_table(path, ("start", "frames", "label")).values())


def add_takes(directory: Path, rows: Sequence[Row]) -> None:
    """Append the `rows` whose path is not listed yet. Concurrent writers are serialised."""
    with edit_index(directory) as index:
        if not index.path.exists():  # The scan of label subdirectories finds the new files too.
            new_paths, paths = {row["path"] for row in rows}, index.get_column("path")
            index.delete_rows(number for number, path in enumerate(paths) if path in new_paths)
        listed_paths = set(index.get_column("path"))
        for row in rows:
            if row["path"] not in listed_paths:
                append_take_row(index, row)


def normalize_row(row: Row) -> Row:
    """Return `row` with its enumerated cells in lower case. Raise an error for an invalid one."""
    normalized = {name: row[name].lower() for name in COLUMN_CHOICES if name in row}
    for name, value in normalized.items():
        if value not in (choices := COLUMN_CHOICES[name]):
            raise SignPerceptionError(
                f'{name} is one of {", ".join(choices[1:])}, not "{row[name]}"'
            )
    return row | normalized


def _find_misspelled_columns(index: Table) -> Iterator[SignPerceptionError]:
    absent_columns = [name for name in OPTIONAL_COLUMNS if name not in index.columns]
    for name in index.columns:
        for expected in get_close_matches(name, absent_columns, 1, MIN_COLUMN_SIMILARITY):
            yield SignPerceptionError(
                f'{index.path}: the column "{name}" is not used. Rename it to "{expected}", '
                "or to an unrelated name"
            )
