"""File system helpers. A crash or a full disk leaves the old content of a file, never a part."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sign_perception.core.errors import SignPerceptionError

MAX_NAME_LENGTH = 40
TRACKING_DIRECTORY_NAME = "tracking"


def expand_path(path: str | Path) -> Path:
    """Expand a leading `~` as a shell does: `~name` stays literal if no such user exists."""
    if "\0" in str(path):
        raise SignPerceptionError(f"{str(path)!a} is not a valid path")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises RuntimeError.)


@contextmanager
def name_path_in_errors(path: Path) -> Iterator[None]:
    """Add `path` to an `OSError` that names no file, as the error for a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path)
        raise


@contextmanager
def write_atomically(
    path: Path, *, durable: bool = True, private: bool = False
) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` when the block ends without an error.

    With `durable`, the content is synchronised to the disk before the replacement. An existing
    file keeps its permissions. A new one is accessible to the user alone if `private`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with name_path_in_errors(path), temporary_path.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary_path)
            elif private:
                _restrict_to_user(temporary_path)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def stage_path(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path for a file or a directory, and rename it to `path` on success.

    With `private`, the result is accessible to the user alone.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        name_path_in_errors(path),
        tempfile.TemporaryDirectory(".partial", ".", path.parent) as stage,
    ):
        yield Path(stage, path.name)
        for staged_path in Path(stage).rglob("*") if private else ():
            _restrict_to_user(staged_path)
        Path(stage, path.name).rename(path)


def _restrict_to_user(path: Path) -> None:
    with suppress(PermissionError):  # FAT and some network file systems have no modes.
        path.chmod(0o700 if path.is_dir() else 0o600)


def require_new_path(path: Path) -> None:
    """Raise `SignPerceptionError` if `path` is a file or a directory that is not empty."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise SignPerceptionError(f"{path}: it exists already, and is not overwritten")


def sanitize_file_name(text: str) -> str:
    """Return a safe file name that resembles `text`. Different texts can give the same name."""
    return re.sub(r"\W+", "_", text)[:MAX_NAME_LENGTH].strip("_") or "_"


def get_models_directory() -> Path:
    """Return the directory of the shipped models, in the checkout or under the install prefix."""
    package = Path(__file__).resolve().parents[1]
    for root in (package.parent, *(parent / "share" / package.name for parent in package.parents)):
        if (root / "models" / TRACKING_DIRECTORY_NAME).is_dir():
            return root / "models"
    raise SignPerceptionError(f"no share/{package.name}/models above {package}: install it again")
