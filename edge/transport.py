"""What the frame loop knows of MQTT and the setup page."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from edge.protocol.responses import Response
from edge.sample import Sample
from edge.sources.frame import Frame

Reply: TypeAlias = Callable[[Response[Any]], None]
Submit: TypeAlias = Callable[[str, bytes, Reply], None]
"""Takes a request's name and body from any thread. `Reply` is called once, and must not block."""


class View(NamedTuple):
    """The message of the `view` topic, which only the page takes: a frame and what was found in it."""

    frame: Frame
    sample: Sample


class Transport(Protocol):
    """It chooses its own topics, and how often to send each."""

    def publish(self, topic: str, message: Any, time_s: float) -> None:
        """Never waits. `topic` is `view` or one of the protocol's `TOPICS`, and `message` is its record."""
