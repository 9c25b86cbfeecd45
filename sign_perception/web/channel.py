"""The latest value of a stream, for clients that long-poll it."""

import asyncio
import math
import secrets
import time
from typing import NamedTuple

POLL_TIMEOUT_S = 2.0
"""A poll is answered after this long at the latest, so that a page detects a lost connection."""


class Snapshot(NamedTuple):
    version: str
    content: bytes


class Channel:
    """Holds one value, which any thread may replace.

    A client asks for the next value only when it has processed the previous one. A slow client
    therefore skips values, and nothing is queued for it.
    """

    def __init__(self) -> None:
        self.snapshot = Snapshot("", b"")
        self._poll_time_s = -math.inf
        self._waiters: set[asyncio.Future[None]] = set()

    @property
    def has_clients(self) -> bool:
        return bool(self._waiters) or time.monotonic() - self._poll_time_s < POLL_TIMEOUT_S

    def publish_change(self, content: bytes) -> None:
        """Publish `content` unless it equals the current value."""
        if content != self.snapshot.content:
            self.publish_content(content)

    def publish_content(self, content: bytes) -> None:
        """Replace the value, and wake the waiting clients."""
        # A random version cannot equal one that a page received before the server restarted.
        self.snapshot = Snapshot(secrets.token_hex(8), content)
        for waiter in self._waiters.copy():
            waiter.get_loop().call_soon_threadsafe(waiter.cancel)

    async def wait_for_change(self, known_version: str) -> Snapshot | None:
        """Return the value once its version is not `known_version`, or None after the timeout."""
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.add(waiter)  # This precedes the comparison, so no change is missed.
        try:
            if self.snapshot.version == known_version:
                await asyncio.wait([waiter], timeout=POLL_TIMEOUT_S)
        finally:
            self._waiters.discard(waiter)
            self._poll_time_s = time.monotonic()
        snapshot = self.snapshot
        return None if snapshot.version == known_version else snapshot
