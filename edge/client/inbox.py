"""The messages that wait for one reader."""

import contextlib
import logging
import math
from collections.abc import Collection
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self

from edge.client.freshness import now_s
from edge.protocol.events import Selection

log = logging.getLogger(__name__)

MAX_WAITING = 20_000


class Delivery(NamedTuple):
    """A message with its origin. The times are on `time.perf_counter`."""

    device_id: str
    topic: str
    message: Any
    heard_s: float
    fresh_until_s: float = math.inf
    """When an event or a gaze becomes too old to act on."""


class Inbox:
    """Iterate it for the messages. It ends when the client closes, and loses its oldest when full.

    A selection is dropped if it is late when it is read, be that the link's fault or the reader's.
    """

    def __init__(self, topics: Collection[str], *, keep_late: bool = False) -> None:
        self.topics, self._keep_late = topics, keep_late
        self._queue: SimpleQueue[Delivery | None] = SimpleQueue()

    def put(self, delivery: Delivery | None) -> None:
        """None ends it."""
        if self._queue.qsize() >= MAX_WAITING:
            with contextlib.suppress(Empty):
                self._queue.get_nowait()
        self._queue.put(delivery)

    def take(self, timeout_s: float | None = None) -> Delivery | None:
        """The next delivery, or None if none comes in time or the client has closed."""
        with contextlib.suppress(Empty):
            while delivery := self._queue.get(timeout=timeout_s):
                late = isinstance(delivery.message, Selection) and now_s() > delivery.fresh_until_s
                if self._keep_late or not late:
                    return delivery
                log.warning("dropped a late selection")
            self._queue.put(None)
        return None

    def get(self, timeout_s: float | None = None) -> Any:
        """As `take`, but the message alone."""
        delivery = self.take(timeout_s)
        return delivery and delivery.message

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if (message := self.get()) is None:
            raise StopIteration
        return message
