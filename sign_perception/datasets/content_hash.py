"""The identity of a recording: the SHA-256 hash of its content, independent of its name."""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically
from sign_perception.sources.selection import BAG_SUFFIXES

MIN_MEMOIZED_BYTES = 4 << 20
"""The hash of a larger file is recomputed only when its size or its timestamps change."""
BLOCK_BYTES = 1 << 20


def get_cache_directory() -> Path:
    return user_cache_path("sign_perception")


def list_bag_parts(directory: Path) -> list[Path]:
    """Return the storage files of a bag directory, compressed ones included."""
    return sorted(part for part in directory.iterdir() if BAG_SUFFIXES & set(part.suffixes))


def compute_content_hash(path: Path) -> str:
    """Return the hexadecimal hash of a file, or of the storage files of a bag directory."""
    try:
        if not path.is_dir():
            return _compute_file_hash(path)
        if not (parts := list_bag_parts(path)):
            raise SignPerceptionError(f"{path}: a directory that is not a bag")
        return hashlib.sha256("".join(map(_compute_file_hash, parts)).encode()).hexdigest()
    except FileNotFoundError as error:
        raise SignPerceptionError(f"{path}: no such file") from error
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error


def _compute_file_hash(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(path)
    stat = path.stat()
    if stat.st_size < MIN_MEMOIZED_BYTES:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    state = repr((stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    memo_path = get_cache_directory() / "hashes" / hashlib.sha256(state.encode()).hexdigest()
    with suppress(OSError):
        if memoized_hash := memo_path.read_text():
            return memoized_hash
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            digest.update(block)
    with suppress(OSError), write_atomically(memo_path, durable=False) as memo_file:
        memo_file.write(digest.hexdigest().encode())
    return digest.hexdigest()
