"""A thread that keeps a subscriber's connection up."""

import logging
import threading
from collections.abc import Callable

from edge.errors import PupildError
from edge.mqtt.connection import BrokerError, Connection, Message, tls_context
from edge.mqtt.settings import MqttSettings

log = logging.getLogger(__name__)

POLL_S, RETRY_S = 0.2, 0.5


class NoAnswer(PupildError, TimeoutError):
    """A request had no answer in time. One that was sent may still have been carried out."""


class Session:
    """`receive` and `lost` are called on its thread. Nothing is kept to be sent after an outage."""

    def __init__(
        self, settings: MqttSettings, receive: Callable[[Message], None], lost: Callable[[], None]
    ) -> None:
        self._settings, self._receive, self._lost = settings, receive, lost
        self._tls = tls_context(settings)
        self._lock = threading.Lock()
        self._topics: list[str] = []
        self._connection: Connection | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pupild-client", daemon=True)
        self.problem: str | None = None

    def start(self, *, patient: bool) -> None:
        if not patient:
            self._connect()
        self._thread.start()

    def subscribe(self, *topics: str) -> None:
        with self._lock:
            new = [topic for topic in topics if topic not in self._topics]
            self._topics += new
            if new and self._connection:
                self._connection.subscribe(*new)

    def publish(self, topic: str, payload: bytes) -> bool:
        with self._lock:
            return bool(self._connection and self._connection.publish(topic, payload))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _connect(self) -> Connection:
        connection = Connection(self._settings, self._tls)
        with self._lock:
            connection.subscribe(*self._topics)
            self._connection, self.problem = connection, None
        return connection

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                for message in (self._connection or self._connect()).poll(POLL_S):
                    self._receive(message)
            except BrokerError as error:
                self._disconnect()
                if self.problem != str(error):
                    self.problem = str(error)
                    log.info("%s; trying again", error)
                self._closing.wait(RETRY_S)
        self._disconnect()

    def _disconnect(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
        if connection:
            connection.close(politely=self._closing.is_set())
            self._lost()
