"""The broker's and the streams' settings, as the config file gives them."""

from typing import Annotated, NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec

_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}


def hide_login(text: str) -> str:
    """Even a malformed URL may hold a password."""
    _, at, public = text.rpartition("@")
    return (at and "***@") + public


class Address(NamedTuple):
    """A broker's URL in parts. It prints without its credentials."""

    scheme: str
    host: str
    port: int
    path: str
    username: str | None
    password: str | None

    @property
    def tls(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    @property
    def websockets(self) -> bool:
        return self.scheme in ("ws", "wss")

    def __repr__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


class MqttSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    broker: str = "mqtt://localhost:1883"
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None
    """The authority that signed the broker's certificate. None means those that the system trusts."""
    cert_file: str | None = None
    key_file: str | None = None
    prefix: Annotated[str, msgspec.Meta(max_length=200)] = "pupild"
    keepalive_s: Annotated[int, msgspec.Meta(ge=2, le=3600)] = 3
    """A broker that is silent for twice this long is dropped."""
    home_assistant: bool = False

    def __post_init__(self) -> None:
        address = self.address
        levels = self.prefix.split("/")
        if not all(levels) or not self.prefix.isprintable() or set(self.prefix) & set("+#$"):
            raise ValueError(f"prefix must be a topic with no +, #, $ or empty level, not {self.prefix!r}")
        if address.password is not None and address.username is None:
            raise ValueError("password needs a username")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        if (self.ca_file or self.cert_file) and not address.tls:
            raise ValueError(f"ca_file and cert_file need an mqtts:// or wss:// broker, not {address}")

    @property
    def address(self) -> Address:
        try:
            url = urlsplit(self.broker.strip())
            if url.scheme not in _PORTS or not url.hostname:
                raise ValueError
            if url.port == 0 or "@" in url.path + url.query + url.fragment:
                raise ValueError
            url.hostname.encode("idna")
            return Address(
                url.scheme,
                url.hostname,
                url.port or _PORTS[url.scheme],
                (url.path or "/mqtt") + (url.query and f"?{url.query}"),
                unquote(url.username) if url.username else self.username,
                unquote(url.password) if url.password else self.password,
            )
        except ValueError:
            raise ValueError(
                f"broker must be mqtt://, mqtts://, ws:// or wss:// and HOST[:PORT], "
                f"not {hide_login(self.broker)!r}"
            ) from None


class Stream(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    max_hz: Annotated[float, msgspec.Meta(gt=0)] | None = None

    @property
    def gap_s(self) -> float:
        return 1 / self.max_hz if self.max_hz else 0.0


class Switch(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True


class StreamSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pupils: Stream = Stream()
    gaze: Stream = Stream()
    event: Stream = Stream()
    visit: Stream = Stream()
    stats: Stream = Stream()
    state: Switch = Switch()
    summary: Switch = Switch()

    def sends(self, topic: str) -> bool:
        """The day's totals go with either kind of count. A topic with no switch is always sent."""
        if topic == "today":
            return self.visit.enabled or self.summary.enabled
        return topic not in self.__struct_fields__ or getattr(self, topic).enabled
