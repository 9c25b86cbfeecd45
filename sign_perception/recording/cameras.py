"""The camera of a recording session. It delivers every frame, however slow the tracker is."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from queue import Empty, Full, Queue
from threading import Event, Thread

from sign_perception.core.errors import SignPerceptionError
from sign_perception.datasets.messages import SerializedMessage, make_header, serialize_jpeg
from sign_perception.sources.frames import Source

Camera = Callable[[], list[SerializedMessage] | None]
"""Returns the messages since the previous call, after a short wait, or None at the end."""
MessageQueue = Queue[SerializedMessage | SignPerceptionError]

POLL_TIMEOUT_S = 0.1
MAX_QUEUE_LENGTH = 300


@contextmanager
def open_source_camera(source: Source) -> Iterator[Camera]:
    """Read a live source in a thread, or a recorded source at the pace of the caller."""
    with closing(source.frames):
        messages = _serialize_frames(source)
        if not source.live:
            yield lambda: [message] if (message := next(messages, None)) else None
            return
        queue, stop = MessageQueue(MAX_QUEUE_LENGTH), Event()
        reader = Thread(target=_fill_queue, args=(messages, queue, stop), daemon=True)
        reader.start()
        try:
            yield lambda: _drain_queue(queue)
        finally:
            stop.set()
            reader.join()


def _serialize_frames(source: Source) -> Iterator[SerializedMessage]:
    start_time_ns, first_stamp_s = time.time_ns(), None
    for rgb, stamp_s in source.frames:
        first_stamp_s = stamp_s if first_stamp_s is None else first_stamp_s
        time_ns = start_time_ns + round((stamp_s - first_stamp_s) * 1e9)
        yield serialize_jpeg(rgb, make_header(time_ns), time_ns)


def _fill_queue(messages: Iterator[SerializedMessage], queue: MessageQueue, stop: Event) -> None:
    item: SerializedMessage | SignPerceptionError | None = None
    while not stop.is_set():
        if not isinstance(item, SignPerceptionError):  # An error is repeated until it is read.
            try:
                item = next(messages)
            except SignPerceptionError as error:
                item = error
        with suppress(Full):
            queue.put(item, timeout=POLL_TIMEOUT_S)


def _drain_queue(queue: MessageQueue) -> list[SerializedMessage]:
    messages: list[SerializedMessage] = []
    with suppress(Empty):
        while True:
            item = queue.get(block=not messages, timeout=POLL_TIMEOUT_S)
            if isinstance(item, SignPerceptionError):
                raise item
            messages.append(item)
    return messages
