"""Detection of truncated video files, from the sizes that their containers declare.

OpenCV's frame count cannot tell: it includes frames that an edit list removes, and for Matroska it
is estimated from the duration of the longest track, which may be the audio.
"""

from pathlib import Path
from typing import BinaryIO

MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"
MP4_MEDIA_BOXES = (b"mdat", b"moof", b"moov")


def count_missing_bytes(path: Path) -> int:
    """Return how many declared bytes an MP4, Matroska or AVI file lacks. Other formats give 0."""
    file_size = path.stat().st_size
    with path.open("rb") as file:
        magic = file.read(8)
        if magic.startswith(MATROSKA_MAGIC):
            declared_size = _read_matroska_size(file)
        elif magic[4:] == b"ftyp":
            declared_size = _read_mp4_size(file, file_size)
        elif magic.startswith(b"RIFF") and magic[4:] != b"\xff" * 4:
            declared_size = 8 + int.from_bytes(magic[4:], "little")
        else:
            declared_size = 0
    return max(declared_size - file_size, 0)


def _read_matroska_size(file: BinaryIO) -> int:
    """Return the end offset of the Segment, which follows the EBML header. Both ids are 4 bytes."""
    offset = 0
    for _ in ("EBML header", "Segment"):
        file.seek(offset + 4)
        field = file.read(8).ljust(8, b"\0")
        length = 9 - field[0].bit_length()
        unknown_size = (1 << 7 * length) - 1
        if (size := int.from_bytes(field[:length], "big") & unknown_size) == unknown_size:
            return 0
        offset += 4 + length + size
    return offset


def _read_mp4_size(file: BinaryIO, file_size: int) -> int:
    """Return the end offset of the last media box. Phones append other data after the boxes."""
    offset = media_end = 0
    while offset < file_size:
        file.seek(offset)
        header = file.read(16)
        size = int.from_bytes(header[:4], "big")
        size = int.from_bytes(header[8:], "big") if size == 1 else size
        if size < 8:
            break
        offset += size
        if header[4:8] in MP4_MEDIA_BOXES:
            media_end = offset
    return media_end
