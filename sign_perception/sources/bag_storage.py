"""Readers for one storage file of a bag: MCAP, sqlite3 or ROS 1.

None of them parses message definitions or QoS profiles. rosbags' ROS 2 readers parse those of every
topic, so one service event topic or `char` field makes them refuse a whole recording.
"""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import zstandard
from mcap import records
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from sign_perception.core.errors import SignPerceptionError

MAX_TIME_NS = 2**63 - 1
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@cache
def get_standard_typestore() -> Typestore:
    """Return the definitions of the standard messages, whose layout no distribution has changed."""
    return get_typestore(Stores.ROS2_HUMBLE)


class BagMessage(NamedTuple):
    """A message as it is stored. `time_ns` is its receive time."""

    topic: str
    message_type: str
    time_ns: int
    data: bytes
    is_ros1: bool = False

    @property
    def cdr(self) -> bytes:
        """The message in ROS 2's serialisation, without rosbag2's per-message compression."""
        with self._translate_errors():
            if self.is_ros1:
                return bytes(get_standard_typestore().ros1_to_cdr(self.data, self.message_type))
            if self.data.startswith(ZSTD_MAGIC):
                return zstandard.ZstdDecompressor().decompressobj().decompress(self.data)
            return self.data

    def deserialize(self) -> Any:
        cdr = self.cdr
        with self._translate_errors():
            return get_standard_typestore().deserialize_cdr(cdr, self.message_type)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Damaged data fails in rosbags, struct or zstandard.
            raise SignPerceptionError(f"a message on {self.topic} is damaged") from error


class BagStorage(Protocol):
    """An open storage file. `message_counts` is keyed by (topic, message type)."""

    message_counts: Counter[tuple[str, str]]
    start_ns: int
    end_ns: int
    is_truncated: bool

    def read_messages(
        self, topics: Collection[str], start_ns: int, stop_ns: int
    ) -> Iterator[BagMessage]:
        """Yield the messages of `topics` with `start_ns` <= receive time < `stop_ns`."""

    def close(self) -> None: ...


class McapStorage:
    """Uses the file's index, or scans a file that has none, such as that of a killed recorder."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self.message_counts: Counter[tuple[str, str]] = Counter()
        self.start_ns, self.end_ns, self.is_truncated = MAX_TIME_NS, 0, False
        self._index_reader: SeekingReader | None = None
        try:
            reader = SeekingReader(self._file)
        except Exception:
            self.close()
            raise
        with suppress(Exception):  # Without a footer, the last bytes parse as an arbitrary record.
            self._read_summary(reader)
        if self._index_reader is None:
            self.message_counts.clear()
            for message in self._scan_messages():
                self.message_counts[message.topic, message.message_type] += 1
                self.start_ns = min(self.start_ns, message.time_ns)
                self.end_ns = max(self.end_ns, message.time_ns + 1)

    def read_messages(
        self, topics: Collection[str], start_ns: int, stop_ns: int
    ) -> Iterator[BagMessage]:
        if self._index_reader is None:
            for message in self._scan_messages():
                if message.topic in topics and start_ns <= message.time_ns < stop_ns:
                    yield message
            return
        for schema, channel, record in self._index_reader.iter_messages(
            topics, starting_at=start_ns, ending_before=stop_ns
        ):
            yield BagMessage(channel.topic, _get_type_name(schema), record.log_time, record.data)

    def close(self) -> None:
        self._file.close()

    def _read_summary(self, reader: SeekingReader) -> None:
        summary = reader.get_summary()
        if summary and summary.chunk_indexes and (statistics := summary.statistics):
            for channel_id, count in statistics.channel_message_counts.items():
                channel = summary.channels[channel_id]
                type_name = _get_type_name(summary.schemas.get(channel.schema_id))
                self.message_counts[channel.topic, type_name] += count
            if statistics.message_count:
                self.start_ns = statistics.message_start_time
                self.end_ns = statistics.message_end_time + 1
            self._index_reader = reader

    def _scan_messages(self) -> Iterator[BagMessage]:
        schemas: dict[int, records.Schema] = {}
        channels: dict[int, tuple[str, str]] = {}
        # Each scan has its own file offset, and the path of a decompressed copy no longer exists.
        with Path(f"/proc/self/fd/{self._file.fileno()}").open("rb") as file:
            try:
                for record in StreamReader(file).records:
                    if isinstance(record, records.Schema):
                        schemas[record.id] = record
                    elif isinstance(record, records.Channel):
                        type_name = _get_type_name(schemas.get(record.schema_id))
                        channels[record.id] = record.topic, type_name
                    elif isinstance(record, records.Message):
                        yield BagMessage(*channels[record.channel_id], record.log_time, record.data)
            except Exception:  # A partial record fails in mcap, struct or a decompressor.
                self.is_truncated = True


class SqliteStorage:
    """Reads the two tables that every version of rosbag2's sqlite3 schema has."""

    is_truncated = False

    def __init__(self, path: Path) -> None:
        # An immutable database needs no write access, but ignores a killed recorder's journal.
        option = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        uri = f"{path.absolute().as_uri()}?{option}"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        rows = self._database.execute(
            "SELECT name, type, count(*), min(timestamp), max(timestamp) "
            "FROM messages JOIN topics ON topics.id = topic_id GROUP BY name, type"
        ).fetchall()
        self.message_counts = Counter({(name, kind): count for name, kind, count, *_ in rows})
        self.start_ns: int = min((first_ns for *_, first_ns, _ in rows), default=MAX_TIME_NS)
        self.end_ns: int = max((last_ns + 1 for *_, last_ns in rows), default=0)

    def read_messages(
        self, topics: Collection[str], start_ns: int, stop_ns: int
    ) -> Iterator[BagMessage]:
        rows = self._database.execute(
            "SELECT name, type, timestamp, data FROM messages JOIN topics ON topics.id = topic_id "
            f"WHERE name IN ({','.join('?' * len(topics))}) AND timestamp >= ? AND timestamp < ? "
            "ORDER BY timestamp",
            (*topics, start_ns, stop_ns),
        )
        return (BagMessage(*row) for row in rows)

    def close(self) -> None:
        self._database.close()


class Ros1Storage:
    is_truncated = False

    def __init__(self, path: Path) -> None:
        self._reader = rosbag1.Reader(path)
        self._reader.open()
        self.message_counts: Counter[tuple[str, str]] = Counter()
        for connection in self._reader.connections:
            self.message_counts[connection.topic, connection.msgtype] += connection.msgcount
        self.start_ns, self.end_ns = self._reader.start_time, self._reader.end_time

    def read_messages(
        self, topics: Collection[str], start_ns: int, stop_ns: int
    ) -> Iterator[BagMessage]:
        if connections := [entry for entry in self._reader.connections if entry.topic in topics]:
            for connection, time_ns, data in self._reader.messages(connections, start_ns, stop_ns):
                yield BagMessage(connection.topic, connection.msgtype, time_ns, data, is_ros1=True)

    def close(self) -> None:
        self._reader.close()


def _get_type_name(schema: records.Schema | None) -> str:
    return schema.name if schema else ""
