"""The `.unfinished` directory of a dataset, in which takes are written.

Each bag has a journal beside it: a JSON file with its index row, locked while the recorder runs.
The journal is deleted last, so a crash at any step leaves one behind.
"""

from pathlib import Path

from sign_perception.datasets.index import create_index
from sign_perception.datasets.layout import create_private_directories
from sign_perception.datasets.tables import Row
from sign_perception.datasets.takes import add_takes

UNFINISHED_DIRECTORY_NAME = ".unfinished"
JOURNAL_SUFFIX = ".json"
DAMAGED_SUFFIX = ".damaged"
"""The journal of a bag that recovery could not read completely, and has therefore kept."""


def list_journals(dataset: Path, suffix: str = JOURNAL_SUFFIX) -> list[Path]:
    """Return the journals of the interrupted takes and of those being recorded."""
    return sorted((dataset / UNFINISHED_DIRECTORY_NAME).glob(f"*{suffix}"))


def commit_take(dataset: Path, bag: Path, row: Row) -> Path:
    """Move `bag` to the path in `row`, unless that exists, and add `row` to the index."""
    path = dataset / row["path"]
    if not path.exists():
        create_index(dataset)
        create_private_directories(path.parent)
        bag.rename(path)
    add_takes(dataset, [row])
    return path
