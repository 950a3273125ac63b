"""The daemon's side of the setup page. Every call returns at once.

The ports are bound at the start, but the server is imported and started only when the first
browser connects. Until then the page costs one sleeping thread.
"""

import logging
import selectors
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from edge.arrays import Point
from edge.control.responses import Reply
from edge.sample import Sample
from edge.sources.frame import Frame
from edge.vision.settings import Rotation
from edge.web.listener import configured_listener, paired_listener
from edge.web.settings import WebSettings

if TYPE_CHECKING:
    from edge.web.audience import Audience

log = logging.getLogger(__name__)

Submit: TypeAlias = Callable[[str, bytes, Reply], None]
LookAt: TypeAlias = Callable[[Point | None], None]
"""Turns the eyes of the demo's face to a screen point, or lets them go."""
_KEPT_TOPICS = frozenset({"info", "state", "stats"})
_CLOSE_TIMEOUT_S = 2.0


class Page:
    def __init__(
        self,
        settings: WebSettings,
        state_dir: Path,
        submit: Submit,
        rotation: Rotation,
        mirrored: bool,
        look_at: LookAt | None = None,
    ) -> None:
        """Binds its ports; one that is in use is logged, never raised. Off if not `settings.enabled`."""
        found = (
            [configured_listener(settings), paired_listener(settings, state_dir)] if settings.enabled else []
        )
        self._listeners = [listener for listener in found if listener]
        self.url = self._listeners[0].url if self._listeners else None
        """Where the page listens, without any token; None if it does not."""
        self._kept: dict[str, bytes] = {"demo": b"{}"} if look_at else {}
        self._look_at = look_at
        self._audience: Audience | None = None
        self._stop, stopped = socket.socketpair()
        self._thread = threading.Thread(
            target=self._serve, args=(stopped, submit, rotation, mirrored), name="page", daemon=True
        )
        self._thread.start()

    @property
    def watched(self) -> bool:
        """Whether a browser is connected."""
        return self._audience is not None and bool(self._audience.viewers)

    def publish(self, topic: str, payload: bytes) -> None:
        """Pass on a message. `topic` is below the device's root, such as "state".

        Call it for `info`, `state` and `stats` always, and for `gaze` and `event` at least while
        `watched`, whatever MQTT's switches, caps and connection. The page does not use `pupils`.
        """
        if topic in _KEPT_TOPICS:
            self._kept[topic] = payload
        if self._audience is not None:
            self._audience.publish(topic, payload)

    def show(self, frame: Frame, sample: Sample) -> None:
        """Offer the newest frame, as the source gave it, and what the tracker made of it."""
        if self._audience is not None:
            self._audience.show(frame, sample)

    def close(self) -> None:
        """Drop the browsers and free the ports."""
        self._audience = None
        self._stop.close()
        self._thread.join(_CLOSE_TIMEOUT_S)

    def _serve(self, stopped: socket.socket, submit: Submit, rotation: Rotation, mirrored: bool) -> None:
        sockets = [stopped, *(listener.socket for listener in self._listeners)]
        try:
            if self._listeners and stopped not in _wait_for_any(sockets):
                from edge.web.audience import Audience
                from edge.web.server import serve

                self._audience = audience = Audience(self._kept, rotation, mirrored, self._look_at)
                serve(self._listeners, audience, submit, stopped)
        except Exception:
            log.exception("the setup page has stopped; tracking goes on")
        finally:
            self._audience = None
            for each in sockets:
                each.close()


def _wait_for_any(sockets: list[socket.socket]) -> list[object]:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select()]
