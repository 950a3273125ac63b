"""The sockets that the page listens on, each with the rules for whoever connects to it."""

import logging
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from edge.errors import PupildError
from edge.web.pairing import Pairing, read_pairing
from edge.web.settings import WebSettings, is_loopback

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    url: str
    names: frozenset[str]
    """The host names accepted besides loopback and the address that was connected to."""
    token: str | None
    is_valid: Callable[[], bool] = lambda: True
    """False once the token has been revoked."""


def page_url(host: str, port: int, token: str | None = None) -> str:
    name = f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def local_name() -> str:
    """This machine's multicast DNS name, which outlasts a change of address."""
    return socket.gethostname().partition(".")[0].lower() + ".local"


def configured_listener(settings: WebSettings) -> Listener | None:
    bound = _bind(settings.host, settings.port)
    if bound is None:
        return None
    names = settings.names if is_loopback(settings.host) else (settings.host, *_own_names(settings))
    return Listener(bound, page_url(settings.host, bound.getsockname()[1]), _fold(names), settings.token)


def paired_listener(settings: WebSettings, state_dir: Path) -> Listener | None:
    """A second port, so that pairing changes nothing for a browser on the machine itself."""
    try:
        pairing = read_pairing(state_dir)
    except PupildError as error:
        log.error("%s; `pupild pair --revoke` clears it", error)
        return None
    if pairing is None or (bound := _bind("", pairing.page_port)) is None:
        return None
    url, names = page_url(pairing.host, pairing.page_port), (pairing.host, *_own_names(settings))
    return Listener(bound, url, _fold(names), pairing.token, lambda: _still_holds(pairing, state_dir))


def _still_holds(pairing: Pairing, state_dir: Path) -> bool:
    try:
        current = read_pairing(state_dir)
    except PupildError:
        return False
    return current is not None and current.token == pairing.token


def _own_names(settings: WebSettings) -> tuple[str, ...]:
    return (socket.gethostname(), local_name(), *settings.names)


def _fold(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)


def _bind(host: str, port: int) -> socket.socket | None:
    """An empty host means every address."""
    both = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both or ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except OSError as error:
        log.error("the setup page is off on port %d: %s", port, error.strerror)
        return None
