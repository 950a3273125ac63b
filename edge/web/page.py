"""The setup page as a transport.

The ports are bound at the start, but the server is imported and started only when the first
browser connects. Until then the page costs one sleeping thread.
"""

import logging
import selectors
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.transport import Submit
from edge.web.listener import configured_listener, paired_listener
from edge.web.settings import WebSettings

if TYPE_CHECKING:
    from edge.web.browsers import Browsers

log = logging.getLogger(__name__)

_KEPT_TOPICS = frozenset({"demo", "info", "state", "call", "stats"})
_STREAMS = frozenset({"gaze", "event", "view"})
_CLOSE_TIMEOUT_S = 2.0


class Page:
    def __init__(self, settings: WebSettings, state_dir: Path, submit: Submit) -> None:
        """Binds its ports; one that is in use is logged, never raised. Off if not `settings.enabled`."""
        found = (
            [configured_listener(settings), paired_listener(settings, state_dir)] if settings.enabled else []
        )
        self._listeners = [listener for listener in found if listener]
        self.url = self._listeners[0].url if self._listeners else None
        """Where the page listens, without any token; None if it does not."""
        if self.url:
            log.info("the setup page is at %s", self.url)
        self.commands: dict[str, Callable[[str], None]] = {}
        """What else a browser may send, by its first word. Each is given the rest, on the page's thread."""
        self._kept: dict[str, Any] = {}
        self._browsers: Browsers | None = None
        self._stop, stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, args=(stopped, submit), name="page", daemon=True)
        self._thread.start()

    def publish(self, topic: str, message: Any, time_s: float) -> None:
        """MQTT's switches and caps do not reach the page."""
        if topic in _KEPT_TOPICS:
            self._kept[topic] = message
        elif topic not in _STREAMS:
            return
        if (browsers := self._browsers) is not None:
            browsers.publish(topic, message, time_s)

    def close(self) -> None:
        """Drop the browsers and free the ports."""
        self._browsers = None
        self._stop.close()
        self._thread.join(_CLOSE_TIMEOUT_S)

    def _serve(self, stopped: socket.socket, submit: Submit) -> None:
        sockets = [stopped, *(listener.socket for listener in self._listeners)]
        try:
            if self._listeners and stopped not in _wait_for_any(sockets):
                from edge.web.browsers import Browsers
                from edge.web.server import serve

                self._browsers = browsers = Browsers(self._kept, submit, self.commands)
                serve(self._listeners, browsers, stopped)
        except Exception:
            log.exception("the setup page has stopped; tracking goes on")
        finally:
            self._browsers = None
            for each in sockets:
                each.close()


def _wait_for_any(sockets: list[socket.socket]) -> list[object]:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select()]
