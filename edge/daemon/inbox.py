"""Requests on their way from the transports' threads to the frame loop."""

import threading
from collections import deque
from collections.abc import Callable

from edge.protocol.requests import refusal
from edge.transport import Reply

MAX_WAITING = 128
GIVE_WAY_S = 0.02


class Inbox:
    """A change of mode is the off switch, so it goes first and is never turned away."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._modes: deque[tuple[str, bytes, Reply]] = deque()
        self._others: deque[tuple[str, bytes, Reply]] = deque()
        self.quiet = threading.Lock()
        """While this is held `submit` waits a moment, so that a flood does not fight a frame for the GIL."""

    def submit(self, name: str, body: bytes, reply: Reply) -> None:
        if self.quiet.acquire(timeout=GIVE_WAY_S):
            self.quiet.release()
        if name == "mode/set":
            self._modes.append((name, body, reply))
        elif len(self._others) < MAX_WAITING:
            self._others.append((name, body, reply))
        else:
            reply(refusal(body, "too many requests are waiting", "busy"))
        self._wake()

    def take(self) -> list[tuple[str, bytes, Reply]]:
        """Every change of mode and one other request, so that a flood cannot hold up a frame."""
        requests = [self._modes.popleft() for _ in range(len(self._modes))]
        if self._others:
            requests.append(self._others.popleft())
            self._wake()
        return requests
