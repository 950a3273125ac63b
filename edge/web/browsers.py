"""The connected browsers: what each asks for, and what waits to be sent to it.

A message is a topic, a space and JSON. A browser sends `picture` to get the next picture, and
`request/<name> <JSON>` as it would over MQTT.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.json import encode

from edge.transport import Submit, View
from edge.web.picture import picture

_NEWEST_ONLY = frozenset({"stats", "gaze", "picture"})
_BACKLOG_LIMIT = 256
_PICTURE_INTERVAL_S = 0.06
"""Just under a fifteenth of a second: every second frame at 30 FPS."""


class Browser:
    """One browser's outbox. A slow browser misses stream messages and, far enough behind, is dropped."""

    def __init__(self, drop: Callable[[], None]) -> None:
        self.drop = drop
        self._newest: dict[str, bytes] = {}
        self._ordered: deque[bytes] = deque()
        self._filled = asyncio.Event()

    def put(self, topic: str, payload: bytes) -> None:
        message = b"%s %s" % (topic.encode(), payload)
        if topic in _NEWEST_ONLY:
            self._newest[topic] = message
        elif len(self._ordered) < _BACKLOG_LIMIT:
            self._ordered.append(message)
        else:
            self.drop()
        self._filled.set()

    async def get(self) -> bytes:
        while not (self._newest or self._ordered):
            self._filled.clear()
            await self._filled.wait()
        return self._ordered.popleft() if self._ordered else self._newest.pop(next(iter(self._newest)))


class Browsers:
    """Any thread may `publish`. The rest runs in `loop`, as does all encoding."""

    def __init__(
        self, kept: dict[str, Any], submit: Submit, commands: Mapping[str, Callable[[str], None]]
    ) -> None:
        self._kept, self._submit, self._commands = kept, submit, commands
        self.loop = asyncio.new_event_loop()
        self.connected: set[Browser] = set()
        self._wanting_picture: set[Browser] = set()
        """Browsers ask for one at a time, so pictures never queue and none is made unseen."""
        self._next_picture_s = float("-inf")

    def join(self, browser: Browser) -> None:
        self.connected.add(browser)
        for topic, message in self._kept.copy().items():
            browser.put(topic, encode(message))

    def leave(self, browser: Browser) -> None:
        self.connected.discard(browser)
        self._wanting_picture.discard(browser)

    def receive(self, browser: Browser, text: str) -> None:
        topic, _, body = text.partition(" ")
        if topic == "picture":
            self._wanting_picture.add(browser)
        elif topic.startswith("request/"):
            name = topic.removeprefix("request/")
            reply = partial(self._hand_over, self._tell, {browser}, f"response/{name}")
            self._submit(name, body.encode(), reply)
        elif topic in self._commands:
            self._commands[topic](body)

    def publish(self, topic: str, message: Any, time_s: float) -> None:
        if topic != "view":
            if self.connected:
                self._hand_over(self._tell, self.connected, topic, message)
        elif self._wanting_picture and time_s >= self._next_picture_s:
            self._next_picture_s = time_s + _PICTURE_INTERVAL_S
            self._hand_over(self._send_picture, message)

    def _hand_over(self, action: Callable[..., None], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed: nobody is left to tell.
            self.loop.call_soon_threadsafe(action, *arguments)

    def _tell(self, browsers: set[Browser], topic: str, message: object) -> None:
        payload = encode(message)
        for browser in browsers:
            browser.put(topic, payload)

    def _send_picture(self, view: View) -> None:
        if self._wanting_picture:
            wanting, self._wanting_picture = self._wanting_picture, set()
            turn = self._kept["info"].conventions
            self._tell(
                wanting, "picture", picture(view.frame.image, view.sample, turn.rotation, turn.mirrored)
            )
