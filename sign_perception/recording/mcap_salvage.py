"""Reading of an uncompressed MCAP file that is truncated or damaged anywhere.

The `mcap` library stops at the first bad record, or skips it silently. This reader resumes at the
next intact message, and counts the bytes in between.
"""

import mmap
import re
import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode

from sign_perception.datasets.messages import SerializedMessage

MAGIC = b"\x89MCAP0\r\n"
RECORD_PREFIX = struct.Struct("<BQ")
"""The opcode and the length of the record's content."""
CHUNK_HEADER_BYTES = 40
"""The fields of an uncompressed chunk that precede its records."""
MESSAGE_PATTERN = re.compile(rb"\x05.{4}\0{4}.{6}(.{8})\1\0[\0\1]", re.DOTALL)
"""The start of a message: opcode, length, channel, sequence, two equal times and a CDR header."""
INDEX_ENTRY_BYTES = 16


class McapSalvager:
    def __init__(self, path: Path) -> None:
        self.unread_byte_count = 0
        """The bytes that the last complete iteration could not interpret."""
        self._path = path
        self._type_names: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}

    def iterate_messages(self) -> Iterator[SerializedMessage]:
        self.unread_byte_count = 0
        if not (self._path.exists() and self._path.stat().st_size):
            return
        with (
            self._path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            offset = len(MAGIC) if data[: len(MAGIC)] == MAGIC else 0
            while offset < len(data):
                try:
                    message, next_offset = self._read_record(data, offset)
                except Exception:  # Damage can fail anywhere in struct, mcap or rosbags.
                    match = MESSAGE_PATTERN.search(data, offset + 1)
                    message, next_offset = None, match.start() if match else len(data)
                    self.unread_byte_count += next_offset - offset
                if message:
                    yield message
                offset = next_offset

    def _read_record(self, data: mmap.mmap, offset: int) -> tuple[SerializedMessage | None, int]:
        """Return the message at `offset`, if the record is one, and the next record's offset."""
        opcode, length = RECORD_PREFIX.unpack_from(data, offset)
        start, opcode = offset + RECORD_PREFIX.size, Opcode(opcode)
        if opcode == Opcode.CHUNK:  # Its records are read as if they were at the top level.
            return None, start + CHUNK_HEADER_BYTES
        if (end := start + length) > len(data) or data[end : end + 1] == b"\0":
            raise ValueError("the record is truncated, or a zeroed block overlaps its end")
        stream = ReadDataStream(BytesIO(data[start:end]))
        if opcode == Opcode.MESSAGE:
            record = records.Message.read(stream, length)
            topic, type_name = self._channels[record.channel_id]
            message = SerializedMessage(topic, type_name, record.log_time, record.data)
            message.deserialize_payload()  # Fails if the length is wrong.
            return message, end
        if MESSAGE_PATTERN.search(data, start, end):
            raise ValueError("the length of the record is wrong, so it contains a message")
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._type_names[schema.id] = schema.name
        elif opcode == Opcode.CHANNEL:
            channel = records.Channel.read(stream)
            self._channels[channel.id] = channel.topic, self._type_names[channel.schema_id]
        elif opcode == Opcode.MESSAGE_INDEX:
            if len(records.MessageIndex.read(stream).records) != length // INDEX_ENTRY_BYTES:
                raise ValueError("the record is not a message index")
        elif offset != len(MAGIC):
            raise ValueError("an unfinished bag has no other record after its header")
        return None, end
