"""Requests on their way from the transports' threads to the frame loop."""

from collections import deque
from collections.abc import Callable

from edge.protocol.requests import refusal
from edge.transport import Reply

MAX_WAITING = 128


class Inbox:
    """A change of mode is the off switch, so it goes first and is never turned away."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._modes: deque[tuple[str, bytes, Reply]] = deque()
        self._others: deque[tuple[str, bytes, Reply]] = deque()

    def submit(self, name: str, body: bytes, reply: Reply) -> None:
        if name == "mode/set":
            self._modes.append((name, body, reply))
        elif len(self._others) < MAX_WAITING:
            self._others.append((name, body, reply))
        else:
            reply(refusal(body, "too many requests are waiting", "busy"))
        self._wake()

    def drain(self) -> list[tuple[str, bytes, Reply]]:
        """Only what is there now, so that a flood cannot hold up the next frame."""
        return [queue.popleft() for queue in (self._modes, self._others) for _ in range(len(queue))]
