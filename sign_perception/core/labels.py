"""Normalisation and validation of labels, and the word lists that settings take."""

import logging
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path

MAX_LABEL_LENGTH = 100
MAX_WORD_FILE_BYTES = 1 << 20
MAX_WORD_COUNT = 200_000
MAX_QUOTED_LENGTH = 60
MAX_LISTED_NAMES = 8
NO_SIGN = "(none)"
"""The label of takes that should give no text."""

CELL_PATTERN = re.compile(r' *"((?:[^"]|"")*)" *(?=[,;\t]|$)|([^,;\t]+)')
"""A cell in double quotes, which may contain separators, or an unquoted cell."""
IGNORED_LINE_PATTERN = re.compile(r"\s*#+(\s|$)|```|sep=.$")
"""A comment, a Markdown fence or Excel's separator line. "#back" is a loan sign, not a comment."""
INVERTED_NAME_PATTERN = re.compile(r'[^,;\t"]+, [^,;\t"]+')
FILE_NAME_PATTERN = re.compile(r'[~.]?/[^,;"]+|[^,;"]+\.(txt|csv|tsv|lst)', re.IGNORECASE)

logger = logging.getLogger(__name__)


def normalize_label(text: str) -> str:
    """Return `text` in lower case and NFKC form, with single spaces and ASCII apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").split())


def parse_label(text: str) -> str:
    """Return the normalised label, or raise `SignPerceptionError` if `text` cannot be one."""
    label = normalize_label(text)
    if not label:
        raise SignPerceptionError("the label is empty")
    if len(label) > MAX_LABEL_LENGTH:
        raise SignPerceptionError(
            f'the label "{label[:20]}..." is over the limit of {MAX_LABEL_LENGTH} characters'
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in label):
        raise SignPerceptionError(f"the label {label!a} has a character that is not text")
    return label


def is_single_letter(label: str) -> bool:
    """Return whether `label` is one letter. A Chinese or Japanese character counts as a word."""
    return len(label) == 1 and label.isalpha() and unicodedata.east_asian_width(label) != "W"


def format_names(names: Iterable[str]) -> str:
    """Return the first `MAX_LISTED_NAMES` of `names` in quotes, and the number of the rest."""
    quoted = [f'"{name}"' for name in sorted(names)]
    omitted_count = len(quoted) - MAX_LISTED_NAMES
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(quoted[:MAX_LISTED_NAMES]) + suffix


class FileEntry(str):
    """An entry of a word file that a message must identify by `location`, and never quote."""

    location: str


def describe_entry(entry: str) -> str:
    """Return the text that identifies an entry of a word list in an error or a warning."""
    return entry.location if isinstance(entry, FileEntry) else f'"{entry[:MAX_QUOTED_LENGTH]}"'


def parse_word_list(
    setting_name: str, value: str | Iterable[str], *, may_quote_file: bool = False
) -> list[str]:
    """Return the entries of `value`: an iterable, "a,b,c", or "@FILE" with an entry per line.

    The entries of a file are `FileEntry` unless `may_quote_file` is set. Any ROS node can set a
    parameter and read the refusal, which therefore must not disclose the content of a file.
    """
    entries: Iterable[str]
    if not isinstance(value, str):
        entries = value
    elif value.startswith("@"):
        entries = _read_file_entries(setting_name, expand_path(value[1:]), may_quote_file)
    elif FILE_NAME_PATTERN.fullmatch(value):
        raise SignPerceptionError(
            f"{setting_name}: {describe_entry(value)} looks like a file name: "
            'put "@" before it to read the file'
        )
    else:
        entries = (cell for line in value.splitlines() for cell in _split_cells(line))
    entries = list(islice(entries, MAX_WORD_COUNT + 1))
    if len(entries) > MAX_WORD_COUNT:
        raise SignPerceptionError(f"{setting_name}: over the limit of {MAX_WORD_COUNT:,} words")
    if not all(isinstance(entry, str) for entry in entries):
        raise SignPerceptionError(
            f'{setting_name}: every word must be text, so quote "yes", "no" and numbers'
        )
    return entries


def _split_cells(line: str) -> list[str]:
    cells = (
        quoted.replace('""', '"') or unquoted.strip().strip('"')
        for quoted, unquoted in CELL_PATTERN.findall(line)
    )
    return [cell.strip() for cell in cells if cell.strip()]


def _read_file_entries(setting_name: str, path: Path, may_quote: bool) -> Iterator[str]:
    source = f"{setting_name} {path}"
    lines = {
        line_number: line
        for line_number, line in enumerate(_read_text(source, path).splitlines(), 1)
        if _split_cells(line) and not IGNORED_LINE_PATTERN.match(line)
    }
    if not lines:
        raise SignPerceptionError(f"{source}: the file has no words")
    for line_number, line in lines.items():
        cells = _split_cells(line)
        if len(lines) > 1 and _is_inverted_name(line, cells):
            cells = [line.strip()]
        if len(lines) == len(cells) == 1 and len(line.split()) > 2:
            logger.warning("%s: its only line is read as 1 entry: write one entry per line", source)
        for cell in cells:
            entry = FileEntry(cell)
            entry.location = f"{path.name} line {line_number}"
            yield cell if may_quote else entry


def _is_inverted_name(line: str, cells: list[str]) -> bool:
    """Return whether `line` has the form "Ruiz, Ana"."""
    return bool(INVERTED_NAME_PATTERN.fullmatch(line)) and all(cell[0].isupper() for cell in cells)


def _read_text(source: str, path: Path) -> str:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Reading a pipe or a device may never end.
            raise SignPerceptionError(f"{source}: not a regular file")
        if path.stat().st_size > MAX_WORD_FILE_BYTES:
            raise SignPerceptionError(f"{source}: over the limit of 1 MiB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SignPerceptionError(f"{source}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SignPerceptionError(f"{source}: save it as UTF-8 text") from error
    except UnicodeEncodeError as error:
        raise SignPerceptionError(f"{source!a}: not a valid file name") from error
    if "\0" in text:  # UTF-16 without a byte order mark is also valid UTF-8.
        raise SignPerceptionError(f"{source}: save it as UTF-8 text")
    return text
