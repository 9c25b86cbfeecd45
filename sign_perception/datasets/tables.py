"""CSV tables as spreadsheets save them. An edit changes no row other than the edited one."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically
from sign_perception.datasets import csv_records
from sign_perception.datasets.csv_records import BYTE_ORDER_MARK

Row = dict[str, str]
"""The cells of one row, by lower-case column name."""


class Table:
    """A CSV file in memory. Rows are addressed by their index, which counts blank rows too."""

    def __init__(self, path: Path, text: str, required_columns: Collection[str]) -> None:
        self.path = path
        self._prefix = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
        self._newline = next((ending for ending in ("\r\n", "\r") if ending in text), "\n")
        text = text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n")
        header_index, self._delimiter = csv_records.find_header(path, text, required_columns)
        csv_records.check_table_size(path, text, self._delimiter)
        lines = text.rstrip("\n").split("\n")
        self._header_lines = lines[: header_index + 1]
        (header,) = self._parse_records(self._header_lines[-1:])
        self.columns = [name.strip().lower() for name in header]
        self._records = lines[header_index + 1 :]
        if '"' in text:
            self._records = csv_records.join_quoted_lines(
                path, lines, header_index, self._delimiter, len(header)
            )

    @classmethod
    def read_file(cls, path: Path, required_columns: Collection[str]) -> Table:
        return cls(path, csv_records.read_csv_text(path), required_columns)

    @classmethod
    def create_empty(cls, path: Path, columns: Sequence[str]) -> Table:
        return cls(path, ",".join(columns), columns)

    def get_column(self, name: str) -> list[str]:
        """Return the cell of each row in the column `name`. An absent cell is empty."""
        if name not in self.columns:
            return [""] * len(self._records)
        column, unescape = self.columns.index(name), csv_records.unescape_cell
        rows = self._parse_records(self._records)
        return [unescape(cells[column]) if len(cells) > column else "" for cells in rows]

    def get_row(self, index: int) -> Row:
        """Return a row. Raise `SignPerceptionError` if it has a cell in an unnamed column."""
        row: Row = {}
        (cells,) = self._parse_records([self._records[index]])
        for column, cell in enumerate(map(csv_records.unescape_cell, cells)):
            name = self.columns[column] if column < len(self.columns) else ""
            if cell and (not name or name in row):
                raise SignPerceptionError(
                    f'"{cell[:40]}" is in a column with no name of its own. '
                    "Name the column, or quote the text that contains the delimiter"
                )
            row.setdefault(name, cell if name == "path" else unicodedata.normalize("NFC", cell))
        return {name: row.get(name, "") for name in self.columns if name}

    def iterate_row_positions(self) -> Iterator[tuple[int, int]]:
        """Yield the index and the line number of each row that is not blank."""
        line_number = len(self._header_lines) + 1
        for index, cells in enumerate(self._parse_records(self._records)):
            if any(map(str.strip, cells)):
                yield index, line_number
            line_number += self._records[index].count("\n") + 1

    def update_row(self, index: int, changes: Row) -> None:
        """Set the cells in `changes`, and add the columns that the table lacks."""
        self._add_columns([name for name in changes if name not in self.columns])
        (cells,) = self._parse_records([self._records[index]])
        cells += [""] * (len(self.columns) - len(cells))
        for name, text in changes.items():
            cells[self.columns.index(name)] = csv_records.escape_cell(text)
        self._records[index] = csv_records.format_record(cells, self._delimiter)

    def append_row(self, row: Row) -> None:
        self._records.append("")
        self.update_row(len(self._records) - 1, row)

    def delete_rows(self, indices: Iterable[int]) -> None:
        for index in sorted(indices, reverse=True):
            del self._records[index]

    def write_file(self) -> None:
        """Replace the file atomically. A table that could not be read back is refused."""
        text = "\n".join([*self._header_lines, *self._records, ""])
        csv_records.check_table_size(self.path, text, self._delimiter)
        try:
            content = (self._prefix + text.replace("\n", self._newline)).encode()
        except UnicodeEncodeError as error:
            excerpt = error.object[max(error.start - 30, 0) : error.end + 10]
            raise SignPerceptionError(f"{self.path}: {excerpt!a} is not UTF-8 text") from error
        with write_atomically(self.path, private=True) as file:
            file.write(content)

    def _parse_records(self, records: Sequence[str]) -> Iterator[list[str]]:
        """Cells are parsed on each access: keeping them costs more time and memory."""
        return csv_records.parse_records(self.path, records, self._delimiter)

    def _add_columns(self, names: list[str]) -> None:
        if not names:
            return
        cell_counts = list(map(len, self._parse_records(self._records)))
        # A surplus cell of a malformed row must not become the value of a new column.
        padding = [""] * (max(cell_counts) - len(self.columns))
        self.columns += [*padding, *names]
        header_cells = ["", *padding, *map(csv_records.escape_cell, names)]
        self._header_lines[-1] += csv_records.format_record(header_cells, self._delimiter)
        column_count, delimiter = len(self.columns), self._delimiter
        self._records = [
            record and record + delimiter * (column_count - cell_count)
            for record, cell_count in zip(self._records, cell_counts, strict=True)
        ]


def read_table(path: Path, required_columns: Collection[str]) -> dict[int, Row]:
    """Return the rows of a CSV file by line number."""
    table, rows = Table.read_file(path, required_columns), {}
    for index, line_number in table.iterate_row_positions():
        try:
            rows[line_number] = table.get_row(index)
        except SignPerceptionError as error:
            raise SignPerceptionError(f"{path} line {line_number}: {error}") from error
    return rows


def write_table(path: Path, rows: Iterable[Row], first_columns: Sequence[str]) -> None:
    """Write a CSV file with `first_columns`, followed by every other column of `rows`."""
    table = Table.create_empty(path, first_columns)
    for row in rows:
        table.append_row(row)
    table.write_file()
