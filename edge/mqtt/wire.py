"""paho's client, with one outgoing buffer for its packets and for the frame-rate streams."""

from collections.abc import Iterable
from functools import lru_cache
from struct import pack
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import MessageType


class BufferedClient(Client):
    """paho's `publish` costs about as much a frame as the rest of the daemon; `send` is the quick way."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self.unwritten = bytearray()

    def send(self, messages: Iterable[tuple[str, bytes]]) -> bool:
        """Topics and their payloads, at QoS 0 and in one write. False if the link is lost."""
        for topic, payload in messages:
            self.unwritten += _publish_header(topic, len(payload)) + payload
        return self.flush()

    def flush(self) -> bool:
        """Write what the socket takes now. False if the link is lost."""
        try:
            if self.unwritten:
                del self.unwritten[: super()._sock_send(self.unwritten)]
        except BlockingIOError:
            pass
        except OSError:
            return False
        return True

    def _sock_send(self, buf: bytes | bytearray) -> int:
        """paho's packets join the buffer whole. Left to itself, it loses one that a websocket cuts short."""
        self.unwritten += buf
        if not self.flush():
            raise ConnectionError
        return len(buf)


@lru_cache(maxsize=256)
def _publish_header(topic: str, payload_bytes: int) -> bytes:
    """What precedes the payload of a QoS 0 PUBLISH, by sections 2.2 and 3.3 of MQTT 3.1.1."""
    name = topic.encode()
    header = bytearray([MessageType.PUBLISH])
    remaining = 2 + len(name) + payload_bytes
    while remaining > 0x7F:
        header.append(remaining & 0x7F | 0x80)
        remaining >>= 7
    return bytes(header) + pack("!BH", remaining, len(name)) + name
