"""CSV syntax: decoding a file, finding its header, splitting records and escaping cells."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError

MAX_FILE_BYTES = 64 << 20
MAX_LINE_COUNT = 500_000
MAX_CELL_COUNT = 10_000_000
MAX_TITLE_LINE_COUNT = 20
"""The header may follow this many lines, such as titles or the `sep=;` line of Excel."""
BYTE_ORDER_MARK = "\ufeff"
DELIMITERS = ",;\t"
FORMULA_PATTERN = re.compile(r"'*[=+\-@]")
NUMBER_PATTERN = re.compile(r"[+-]\d+([.,]\d+)?")


def read_csv_text(path: Path) -> str:
    """Return the text of `path`, with its byte order mark and its line endings unchanged."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SignPerceptionError(f"{path}: over the limit of {MAX_FILE_BYTES >> 20} MiB")
        text = path.read_bytes().decode()
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SignPerceptionError(f'{path}: not UTF-8 text; save it as "CSV UTF-8"') from error
    if "\0" in text:
        raise SignPerceptionError(f'{path}: it contains NUL bytes; save it as "CSV UTF-8"')
    return text


def check_table_size(path: Path, text: str, delimiter: str) -> None:
    """Raise `SignPerceptionError` if parsing `text` would need too much memory."""
    if text.count("\n") > MAX_LINE_COUNT + 1 or text.count(delimiter) > MAX_CELL_COUNT:
        raise SignPerceptionError(
            f"{path}: over the limit of {MAX_LINE_COUNT:,} rows or {MAX_CELL_COUNT:,} cells"
        )


def find_header(path: Path, text: str, required_columns: Collection[str]) -> tuple[int, str]:
    """Return the index and the delimiter of the first line that names the required columns."""
    line_count = MAX_TITLE_LINE_COUNT + 1
    lines = re.split(r"\r\n?|\n", text.removeprefix(BYTE_ORDER_MARK), maxsplit=line_count)[
        :line_count
    ]
    best_line, missing = next(filter(str.strip, lines), ""), list(required_columns)
    for index, line in enumerate(lines):
        for delimiter in DELIMITERS:
            (cells,) = parse_records(path, [line], delimiter)
            names = {cell.strip().lower() for cell in cells}
            if not (absent := [name for name in required_columns if name not in names]):
                return index, delimiter
            if len(absent) < len(missing):
                best_line, missing = line, absent
    raise SignPerceptionError(
        f"{path}: the header must name the columns {', '.join(required_columns)}, but the line "
        f"{best_line[:80]!r} lacks {', '.join(missing)}"
    )


def join_quoted_lines(
    path: Path, lines: list[str], header_index: int, delimiter: str, column_count: int
) -> list[str]:
    """Return the text of each record below the header. A quoted cell can span several lines.

    A stray quote would merge the following rows into one cell, so it raises an error.
    """
    body = [*lines[header_index + 1 :], ""]  # The empty line exposes a quote in the last row.
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    records, start = [], 0
    try:
        for _ in reader:
            if (end := reader.line_num) > start + 1:
                _check_multiline_record(body[start:end], delimiter, column_count)
                body[start] = "\n".join(body[start:end])
            records.append(body[start])
            start = end
    except csv.Error as error:
        raise SignPerceptionError(
            f'{path} line {header_index + start + 2}: a quote (") opens a cell and is not closed '
            "in its row. Remove the quote or close it"
        ) from error
    return records[:-1]


def parse_records(path: Path, records: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(records, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise SignPerceptionError(f"{path}: {error}") from error


def format_record(cells: Sequence[str], delimiter: str) -> str:
    return delimiter.join(
        '"' + cell.replace('"', '""') + '"' if re.search(r'[,;\t"\n]', cell) else cell
        for cell in cells
    )


def escape_cell(text: str) -> str:
    """Return `text` on one line, behind an apostrophe if a spreadsheet would evaluate it."""
    text = " ".join(text.replace("\0", "").splitlines()).strip()
    is_formula = FORMULA_PATTERN.match(text) and not NUMBER_PATTERN.fullmatch(text)
    return "'" + text if is_formula else text


def unescape_cell(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and FORMULA_PATTERN.match(cell) else cell


def _check_multiline_record(lines: list[str], delimiter: str, column_count: int) -> None:
    """Raise `csv.Error` if the quotes are unbalanced, or if a later line is a row of its own."""
    list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    min_delimiter_count = min(max(column_count - 2, 2), column_count - 1)
    for line in lines[1:]:
        if line.count(delimiter) - line.count(f"{delimiter} ") >= min_delimiter_count:
            raise csv.Error("a quoted cell contains a row")
