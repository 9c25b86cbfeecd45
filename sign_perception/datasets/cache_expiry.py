"""Expiry of cached keypoints and features, which must not outlive the recording of a person.

The name of each such cache file starts with the content hash of its recording. The directory
`sources/HASH` holds one reference file for each path at which that recording was read.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sign_perception.datasets.content_hash import get_cache_directory
from sign_perception.datasets.layout import create_private_directories

SOURCES_DIRECTORY_NAME = "sources"
UNRELATED_DIRECTORY_NAMES = {SOURCES_DIRECTORY_NAME, "hashes", "networks"}
CONTENT_HASH_PATTERN = re.compile(r"[0-9a-f]{64}")
MAX_UNREFERENCED_AGE_S = 30 * 24 * 3600
"""The lifetime of a cache file whose recording is unknown, as for those of release 0.3.0."""


def has_references(content_hash: str) -> bool:
    return (get_cache_directory() / SOURCES_DIRECTORY_NAME / content_hash).is_dir()


def add_reference(content_hash: str, recording: Path) -> None:
    """Keep the cache files of `content_hash` for as long as `recording` is unchanged."""
    with suppress(OSError):  # Without a reference, the files expire by age.
        sources_directory = get_cache_directory() / SOURCES_DIRECTORY_NAME
        directory = create_private_directories(sources_directory, content_hash)
        reference = os.fsencode(recording.resolve())
        if not (path := directory / _compute_reference_name(reference)).exists():
            temporary_path = path.with_suffix(f".{os.getpid()}")
            temporary_path.write_bytes(reference)
            temporary_path.replace(path)


def delete_expired_files() -> None:
    """Delete the cache files of every recording that has been deleted, moved or modified."""
    with suppress(OSError):  # The cache may be read-only, or another process may be deleting.
        directories = list((get_cache_directory() / SOURCES_DIRECTORY_NAME).glob("*"))
        orphaned = {path.name for path in directories if not _has_valid_reference(path)}
        referenced = {path.name for path in directories}
        oldest_s = time.time() - MAX_UNREFERENCED_AGE_S
        for content_hash, path in _iterate_cache_files():
            if content_hash not in referenced and path.stat().st_mtime < oldest_s:
                path.unlink()
        if orphaned:
            delete_cache_paths(find_cache_files(orphaned))


def find_cache_files(content_hashes: Collection[str]) -> list[Path]:
    """Return the cache files of these recordings, followed by their reference directories."""
    files = [path for key, path in _iterate_cache_files() if key in content_hashes]
    sources_directory = get_cache_directory() / SOURCES_DIRECTORY_NAME
    return files + [sources_directory / key for key in content_hashes if has_references(key)]


def delete_cache_paths(paths: Iterable[Path]) -> None:
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _iterate_cache_files() -> Iterator[tuple[str, Path]]:
    for directory, subdirectories, names in os.walk(get_cache_directory()):
        subdirectories[:] = set(subdirectories) - UNRELATED_DIRECTORY_NAMES
        for name in names:
            if match := CONTENT_HASH_PATTERN.match(name):
                yield match[0], Path(directory, name)


def _compute_reference_name(reference: bytes) -> str:
    modified_ns = Path(os.fsdecode(reference)).stat().st_mtime_ns
    return hashlib.sha256(b"%d %b" % (modified_ns, reference)).hexdigest()[:16]


def _has_valid_reference(directory: Path) -> bool:
    for path in directory.iterdir():
        with suppress(OSError, ValueError):
            if _compute_reference_name(path.read_bytes()) == path.stem:
                return True
    return False
