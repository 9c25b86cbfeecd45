"""Import of a long ROS 2 or ROS 1 bag, which is cut into takes without re-encoding."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.extraction import MAX_TAKE_S
from sign_perception.datasets.importers.intervals import (
    read_intervals_from_table,
    read_intervals_from_topic,
)
from sign_perception.datasets.importers.staging import ImportedTake, ImportResult
from sign_perception.datasets.messages import (
    CAMERA_INFO_TYPE,
    SerializedMessage,
    get_camera_info_topic,
)
from sign_perception.datasets.take_bag import write_take_bag
from sign_perception.sources.bag import count_images, select_image_topic
from sign_perception.sources.bag_keypoints import find_keypoints_topic
from sign_perception.sources.bag_reader import open_bag_reader
from sign_perception.sources.bag_storage import BagMessage


def read_bag_takes(
    path: Path, *, label_topic: str, times: Path | None, bag_topic: str, signer: str
) -> Iterator[ImportResult]:
    """Yield one take for each interval of the table `times`, or else of `label_topic`."""
    content_hash = compute_content_hash(path)
    with open_bag_reader(path) as bag:
        keypoints_topic = "" if count_images(bag) else find_keypoints_topic(bag)
        topic = keypoints_topic or select_image_topic(bag, bag_topic)
        info_topics = {get_camera_info_topic(topic)} & set(bag.count_messages(CAMERA_INFO_TYPE))
        if times:
            intervals = read_intervals_from_table(bag, times)
        else:
            intervals = list(read_intervals_from_topic(bag, label_topic))
        for start_ns, end_ns, row in intervals:
            row["signer"] = row.get("signer") or signer
            name = f'{path}: "{row["label"]}" at {(start_ns - bag.start_ns) / 1e9:.1f} s'
            if min(end_ns, bag.end_ns) - start_ns > MAX_TAKE_S * 1e9:
                yield SignPerceptionError(
                    f"{name} is over the limit of {MAX_TAKE_S:g} s for a take"
                )
            elif next(bag.read_messages([topic], start_ns, end_ns), None) is None:
                yield SignPerceptionError(f"{name} has no frames")
            else:
                stored_messages = bag.read_messages([topic, *info_topics], start_ns, end_ns)
                write_file = partial(
                    write_take_bag,
                    metadata={key: row.get(key, "") for key in ("label", "signer", "hand")},
                    messages=map(_convert_message, stored_messages),
                )
                identity = f"{content_hash} {topic}"
                yield ImportedTake(row, identity, "", write_file, (start_ns, end_ns))


def _convert_message(message: BagMessage) -> SerializedMessage:
    return SerializedMessage(message.topic, message.message_type, message.time_ns, message.cdr)
