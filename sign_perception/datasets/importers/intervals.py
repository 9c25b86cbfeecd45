"""The intervals at which a long bag is cut: from the labels on a topic, or from a table."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import parse_label
from sign_perception.datasets.tables import Row, read_table
from sign_perception.sources.bag_reader import BagReader

STRING_TYPE = "std_msgs/msg/String"
MAX_REPEAT_INTERVAL_NS = 1_500_000_000
"""An equal label within this interval is a repetition by `ros2 topic pub`, not a new take."""
START_TOLERANCE_NS = 10**9


class TakeInterval(NamedTuple):
    start_ns: int
    end_ns: int
    row: Row


def read_intervals_from_topic(bag: BagReader, label_topic: str) -> Iterator[TakeInterval]:
    """Yield one interval from each label to the next message. An empty label starts none."""
    topics = list(bag.count_messages(STRING_TYPE))
    matching_topics = [name for name in topics if name.lstrip("/") == label_topic.lstrip("/")]
    if not matching_topics:
        raise SignPerceptionError(
            f"{bag.path}: give --times, or set --label-topic to one of its topics of "
            f"std_msgs/String: {', '.join(topics) or 'it has none'}"
        )
    label, start_ns, previous_ns = "", 0, 0
    for message in bag.read_messages(matching_topics[:1]):
        text = message.deserialize().data.strip()
        next_label = text and parse_label(text)
        if next_label != label or message.time_ns - previous_ns > MAX_REPEAT_INTERVAL_NS:
            if label:
                yield TakeInterval(start_ns, message.time_ns, {"label": label})
            label, start_ns = next_label, message.time_ns
        previous_ns = message.time_ns
    if label:
        yield TakeInterval(start_ns, bag.end_ns, {"label": label})


def read_intervals_from_table(bag: BagReader, table_path: Path) -> list[TakeInterval]:
    """Return the intervals of a CSV file, whose times are seconds from the start of `bag`.

    They are read as ROS times instead if only that puts all of them inside the bag.
    """
    duration_ns, intervals = bag.end_ns - bag.start_ns, {}
    for line_number, row in read_table(table_path, ("start", "end", "label")).items():
        try:
            start_ns, end_ns = (
                _parse_time_ns(row.pop(name), duration_ns) for name in ("start", "end")
            )
            row["label"] = parse_label(row["label"])
        except SignPerceptionError as error:
            raise SignPerceptionError(f"{table_path} line {line_number}: {error}") from error
        intervals[line_number] = TakeInterval(start_ns, end_ns, row)
    fits_relative, fits_absolute = (
        all(
            first_ns - START_TOLERANCE_NS <= interval.start_ns < first_ns + duration_ns
            for interval in intervals.values()
        )
        for first_ns in (0, bag.start_ns)
    )
    origin_ns = 0 if fits_absolute and not fits_relative else bag.start_ns
    for line_number, (start_ns, end_ns, row) in intervals.items():
        if not start_ns < min(end_ns, bag.end_ns - origin_ns):
            raise SignPerceptionError(
                f"{table_path} line {line_number}: it must start before it ends, and within the "
                f"bag's {duration_ns / 1e9:.1f} s"
            )
        intervals[line_number] = TakeInterval(origin_ns + start_ns, origin_ns + end_ns, row)
    return list(intervals.values())


def _parse_time_ns(text: str, bag_duration_ns: int) -> int:
    """Parse seconds with a decimal point or comma, and with any thousands separator."""
    number = "".join(unicodedata.normalize("NFKC", text).split())
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        whole_s = int(number.replace(",", ""))
        if whole_s * 10**9 <= bag_duration_ns:
            raise SignPerceptionError(f'"{text}" is ambiguous: write {whole_s} or {whole_s / 1000}')
    if "," in number and "." in number:
        number = number.replace(min(",.", key=number.index), "")
    with suppress(ValueError):
        if 0 <= (time_ns := float(number.replace(",", ".")) * 1e9) < math.inf:
            return round(time_ns)
    raise SignPerceptionError(f'"{text}" is not a time in seconds, such as 12.5')
