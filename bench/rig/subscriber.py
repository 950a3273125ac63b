"""An ordinary MQTT client that records what it hears, and makes requests as an app would."""

import json
import socket
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from bench.rig.waiting import until

DEVICE_ID = "test"


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    qos: int
    retain: bool
    time: float
    """When it arrived, in Unix seconds."""

    @cached_property
    def value(self) -> Any:
        return json.loads(self.payload) if self.payload.startswith(b"{") else self.payload.decode()


def _send_at_once(link: Any) -> None:
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


class Subscriber:
    """Hears every topic. Names such as `pupils` are under `base`."""

    def __init__(
        self, port: int, base: str = f"pupild/{DEVICE_ID}/", login: tuple[str, str] | None = None
    ) -> None:
        self.base = base
        self.messages: list[Message] = []
        subscribed = threading.Event()
        self.client = Client(CallbackAPIVersion.VERSION2)
        if login:
            self.client.username_pw_set(*login)
        self.client.on_connect = lambda client, *_: client.subscribe("#", qos=1)
        self.client.on_socket_open = lambda _client, _data, link: _send_at_once(link)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = self._record
        self.client.reconnect_delay_set(1, 1)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        until(subscribed.is_set, "the subscription")

    def _record(self, _client: Client, _data: None, message: MQTTMessage) -> None:
        self.messages.append(
            Message(message.topic, bytes(message.payload), message.qos, message.retain, time.time())
        )

    def on(self, name: str) -> list[Message]:
        return [message for message in self.messages if message.topic == self.base + name]

    def values(self, name: str) -> list[Any]:
        """The decoded payloads heard so far."""
        return [message.value for message in self.on(name)]

    def wait(self, name: str, test: Callable[[Any], object] = bool, *, count: int = 1, **fields: Any) -> Any:
        """The `count`th payload, past or to come, that passes `test` and has these `fields`."""

        def found() -> list[Any]:
            values = (v for v in self.values(name) if all(v.get(key) == fields[key] for key in fields))
            return [value for value in values if test(value)][count - 1 :]

        return until(found, f"{count} of {name} {fields or ''}")[0]

    def request(self, name: str, **body: Any) -> Any:
        """Send a request, and return its response."""
        transaction = uuid.uuid4().hex
        self.client.publish(f"{self.base}request/{name}", json.dumps(body | {"transaction": transaction}), 1)
        return self.wait(f"response/{name}", transaction=transaction)

    def clear(self) -> None:
        self.messages = []

    def close(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
