"""Recovery of the takes that a crash, a kill signal or a full disk interrupted."""

import fcntl
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import stage_path
from sign_perception.datasets.index import create_index
from sign_perception.datasets.layout import create_private_directories, is_inside
from sign_perception.datasets.tables import Row
from sign_perception.datasets.take_bag import write_take_bag
from sign_perception.datasets.takes import RECOVERED_STATUS
from sign_perception.recording.mcap_salvage import McapSalvager
from sign_perception.recording.take_recording import count_frames
from sign_perception.recording.unfinished import DAMAGED_SUFFIX, commit_take, list_journals


def recover_takes(dataset: Path) -> Iterator[str | SignPerceptionError]:
    """Add the readable frames of each interrupted take to `dataset`, and yield the outcome.

    An original is deleted only if every one of its bytes has been read.
    """
    for journal in list_journals(dataset):
        bag = journal.with_suffix("")
        try:
            with journal.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not (text := file.read()) and not bag.exists():
                    continue  # Its recorder is about to lock it.
                result = _recover_take(dataset, journal, json.loads(text))
        except (BlockingIOError, FileNotFoundError):
            continue  # Its recorder is running, or has just finished the take.
        except (OSError, ValueError, KeyError, TypeError, SignPerceptionError) as error:
            result = SignPerceptionError(f"{bag}: kept, but not recovered: {error}")
        yield result


def _recover_take(dataset: Path, journal: Path, row: Row) -> str | SignPerceptionError:
    bag, name = journal.with_suffix(""), f'the take of "{row["label"]}"'
    if not is_inside(dataset / row["path"], dataset):
        raise SignPerceptionError("its journal names a path outside the dataset")
    has_metadata = any(path.stat().st_size for path in bag.glob("metadata.yaml"))
    if has_metadata or (dataset / row["path"]).exists():
        path = commit_take(dataset, bag, row)
        journal.unlink()
        return f"{name} was complete: {path}"
    salvager = McapSalvager(bag / f"{bag.name}.mcap")
    frame_count = count_frames(Counter(message.type for message in salvager.iterate_messages()))
    if frame_count:
        outcome = (
            f"{name} was cut short: {frame_count} frames were recovered to "
            f"{_save_recovered_take(dataset, salvager, row)}. If they show the whole sign, clear "
            "its status in index.csv"
        )
    else:
        outcome = f"{name} has no readable frame"
    if not salvager.unread_byte_count:
        shutil.rmtree(bag, ignore_errors=True)
        journal.unlink()
        return outcome
    journal.rename(journal.with_suffix(DAMAGED_SUFFIX))
    outcome += f". {salvager.unread_byte_count} bytes are damaged, so the original is kept in {bag}"
    return outcome if frame_count else SignPerceptionError(outcome)


def _save_recovered_take(dataset: Path, salvager: McapSalvager, row: Row) -> Path:
    row = row | {"path": f"{row['path']}-{RECOVERED_STATUS}", "status": RECOVERED_STATUS}
    if not (path := dataset / row["path"]).exists():
        create_index(dataset)
        create_private_directories(path.parent)
        metadata = {name: value for name, value in row.items() if name != "path"}
        with stage_path(path) as temporary_path:
            write_take_bag(temporary_path, metadata, salvager.iterate_messages())
    return commit_take(dataset, path, row)
