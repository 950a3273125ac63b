"""The connected browsers, and what waits to be sent to each.

A message is a topic, a space and JSON. `publish`, `show` and `reply` may be called from any thread;
they only hand over to the server's loop.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from typing import Annotated

import msgspec

from edge.sample import Sample
from edge.sources.frame import Frame
from edge.vision.settings import Rotation
from edge.web.page import LookAt
from edge.web.picture import picture

_NEWEST_ONLY = frozenset({"demo", "info", "state", "stats", "gaze", "picture"})
_PUBLISHED = frozenset({"info", "state", "stats", "gaze", "event"})
_BACKLOG_LIMIT = 256
_PICTURE_INTERVAL_S = 0.06
"""Just under a fifteenth of a second: every second frame at 30 FPS."""
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Viewer:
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


class Audience:
    def __init__(
        self, kept: dict[str, bytes], rotation: Rotation, mirrored: bool, look_at: LookAt | None
    ) -> None:
        self._look_at = look_at
        self.loop = asyncio.new_event_loop()
        self.viewers: set[Viewer] = set()
        self._kept = kept
        self._rotation = rotation
        self._mirrored = mirrored
        self._wanting_picture: set[Viewer] = set()
        self._next_picture_s = float("-inf")

    def join(self, viewer: Viewer) -> None:
        self.viewers.add(viewer)
        for topic, payload in self._kept.copy().items():
            viewer.put(topic, payload)

    def leave(self, viewer: Viewer) -> None:
        self.viewers.discard(viewer)
        self._wanting_picture.discard(viewer)

    def ask_for_picture(self, viewer: Viewer) -> None:
        """Browsers ask for one at a time, so pictures never queue and none is made unseen."""
        self._wanting_picture.add(viewer)

    def cue(self, point: str) -> None:
        """Only the demo's face takes any notice."""
        if self._look_at:
            with contextlib.suppress(msgspec.DecodeError):
                self._look_at(msgspec.json.decode(point, type=tuple[_Share, _Share] | None))

    def publish(self, topic: str, payload: bytes) -> None:
        if self.viewers and topic in _PUBLISHED:
            self._hand_over(self._tell_all, topic, payload)

    def show(self, frame: Frame, sample: Sample) -> None:
        if self._wanting_picture and frame.time_s >= self._next_picture_s:
            self._next_picture_s = frame.time_s + _PICTURE_INTERVAL_S
            self._hand_over(self._send_picture, frame, sample)

    def reply(self, viewer: Viewer, name: str, response: object) -> None:
        self._hand_over(viewer.put, f"response/{name}", msgspec.json.encode(response))

    def _hand_over(self, action: Callable[..., None], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed: nobody is left to tell.
            self.loop.call_soon_threadsafe(action, *arguments)

    def _tell_all(self, topic: str, payload: bytes) -> None:
        for viewer in self.viewers:
            viewer.put(topic, payload)

    def _send_picture(self, frame: Frame, sample: Sample) -> None:
        if self._wanting_picture:
            payload = msgspec.json.encode(picture(frame.image, sample, self._rotation, self._mirrored))
            while self._wanting_picture:
                self._wanting_picture.pop().put("picture", payload)
