"""The image topic of a ROS 2 or ROS 1 bag, as a source."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.stamps import resolve_recorded_times
from sign_perception.core.topics import OUTPUT_IMAGE_TOPICS
from sign_perception.sources.bag_reader import BagReader
from sign_perception.sources.bag_storage import BagMessage
from sign_perception.sources.frames import Frame, Source
from sign_perception.sources.images import (
    COMPRESSED_IMAGE_TYPE,
    RAW_IMAGE_TYPE,
    ImageDecoder,
    decode_image_message,
    get_header_stamp_s,
)

TRANSPORT_NAMES = ("compressed", "compressedDepth", "zstd")
"""image_transport's plugins publish a copy of a topic under these sub-topics."""
PROBED_MESSAGE_COUNT = 5

Payload = TypeVar("Payload")

log = logging.getLogger(__name__)


def open_bag(path: Path, topic: str = "") -> Source:
    """Open the image topic `topic`, which may be empty if the bag has one colour camera."""
    bag = BagReader(path)
    topic = select_image_topic(bag, topic)
    frame_count, duration_s = count_images(bag)[topic], (bag.end_ns - bag.start_ns) * 1e-9
    return Source(str(path), _read_frames(bag, topic), frame_count, duration_s=duration_s)


def count_images(bag: BagReader) -> dict[str, int]:
    """Return the message count of each raw or compressed image topic."""
    return bag.count_messages(RAW_IMAGE_TYPE, COMPRESSED_IMAGE_TYPE)


def select_image_topic(bag: BagReader, requested_topic: str) -> str:
    """Return the full name of `requested_topic`, or if it is empty, the camera's topic."""
    if not (topics := list(count_images(bag))):
        raise SignPerceptionError(f"{bag.path}: the bag has no images")
    if requested_topic:
        candidates = [name for name in topics if name.lstrip("/") == requested_topic.lstrip("/")]
    else:
        candidates = [name for name in topics if not name.endswith(OUTPUT_IMAGE_TOPICS)]
        if len(candidates) > 1:
            candidates = [name for name in candidates if _is_decodable(bag, name)] or candidates
        copies = {f"{name}/{transport}" for name in candidates for transport in TRANSPORT_NAMES}
        candidates = [name for name in candidates if name not in copies]
    if len(candidates) != 1:
        raise SignPerceptionError(
            f"{bag.path}: set bag_topic (--bag-topic) to one of its image topics: "
            + ", ".join(topics)
        )
    return candidates[0]


def decode_topic(
    bag: BagReader, topic: str, decode: Callable[[Any], Payload]
) -> Iterator[tuple[Payload, float]]:
    """Yield `decode` of each stamped message on `topic`, with its time in seconds.

    Messages that cannot be decoded are skipped, with one warning for all of them. If that leaves
    none, `SignPerceptionError` is raised.
    """
    name = f"{bag.path}: {topic}"
    return resolve_recorded_times(name, _decode_messages(name, bag.read_messages([topic]), decode))


def _decode_messages(
    name: str, messages: Iterable[BagMessage], decode: Callable[[Any], Payload]
) -> Iterator[tuple[Payload, float, float]]:
    message_count, skipped_count, first_error = 0, 0, ""
    for stored_message in messages:
        message_count += 1
        try:
            message = stored_message.deserialize()
            payload = decode(message)
        except SignPerceptionError as error:
            skipped_count, first_error = skipped_count + 1, first_error or str(error)
        else:
            yield payload, get_header_stamp_s(message.header), stored_message.time_ns * 1e-9
    if skipped_count == message_count:
        raise SignPerceptionError(
            f"{name}: no usable frames: {first_error or 'it has no messages'}"
        )
    if skipped_count:
        log.warning(
            "%s: skipped %d of %d frames: %s", name, skipped_count, message_count, first_error
        )


def _is_decodable(bag: BagReader, topic: str) -> bool:
    for message in islice(bag.read_messages([topic]), PROBED_MESSAGE_COUNT):
        with suppress(SignPerceptionError):
            decode_image_message(message.deserialize())
            return True
    return False


def _read_frames(bag: BagReader, topic: str) -> Generator[Frame, None, None]:
    with closing(bag):
        for rgb, time_s in decode_topic(bag, topic, ImageDecoder().decode_message):
            yield Frame(rgb, time_s)
