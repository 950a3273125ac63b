"""A subscriber's connection, which paho's own thread keeps up."""

import logging
import sys
import threading
from collections.abc import Callable

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.errors import PupildError
from edge.mqtt import connection
from edge.mqtt.connection import BrokerError
from edge.mqtt.settings import MqttSettings

log = logging.getLogger(__name__)

RETRY_S = 1


class NoAnswer(PupildError, TimeoutError):
    """A request had no answer in time. One that was sent may still have been carried out."""


class Session:
    """`receive` takes a topic and a payload. It and `lost` are called on paho's thread."""

    def __init__(
        self, settings: MqttSettings, receive: Callable[[str, bytes], None], lost: Callable[[], None]
    ) -> None:
        address = self._address = settings.address
        self._lost = lost
        self._lock = threading.Lock()
        self._topics: list[str] = []
        self._accepted = self._refused = False
        """What the broker has answered to the present attempt."""
        self._tried = threading.Event()
        self.problem: str | None = None
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, transport="websockets" if address.websockets else "tcp"
        )
        connection.configure(client, address, connection.tls_context(settings))
        client.reconnect_delay_set(RETRY_S, RETRY_S)
        client.on_socket_open = lambda _client, _data, link: connection.prepare_socket(link, address).close()
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answered(reason)
        client.on_connect_fail = lambda *_: self._not_reached()
        client.on_disconnect = lambda *_: self._disconnected()
        client.on_message = lambda _client, _data, message: receive(message.topic, bytes(message.payload))
        client.connect_async(address.host, address.port, settings.keepalive_s)

    def start(self, *, patient: bool) -> None:
        """Unless `patient`, wait for the first attempt, and raise BrokerError if it fails."""
        self._client.loop_start()
        if not patient and self._tried.wait() and (problem := self.problem):
            self.close()
            raise BrokerError(problem)

    def subscribe(self, *topics: str) -> None:
        with self._lock:
            new = [topic for topic in topics if topic not in self._topics]
            self._topics += new
            if new and self._accepted:
                self._client.subscribe([(topic, 1) for topic in new])

    def publish(self, topic: str, payload: bytes) -> bool:
        """At QoS 0, because paho would send anything else again after an outage, when it is stale."""
        return self._accepted and not self._client.publish(topic, payload).rc

    def close(self) -> None:
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()
        self._accepted = False
        self._lost()

    def _answered(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._refused = True
            self._report(connection.refused(self._address, reason))
            return
        with self._lock:
            self._accepted, self.problem = True, None
            self._client.subscribe([(topic, 1) for topic in self._topics])
        self._tried.set()

    def _not_reached(self) -> None:
        error = sys.exception()  # paho does not pass the error, but calls this while it handles it.
        assert isinstance(error, OSError)
        self._report(connection.unreachable(self._address, error))

    def _disconnected(self) -> None:
        if self._accepted:
            self._report(BrokerError(f"lost the connection to {self._address}"))
        elif not self._refused:
            self._report(connection.unanswered(self._address))
        self._accepted = self._refused = False
        self._lost()

    def _report(self, error: BrokerError) -> None:
        if self.problem != str(error):
            self.problem = str(error)
            log.info("%s; trying again", error)
        self._tried.set()
