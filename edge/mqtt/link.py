"""A device's link to the broker: it connects for ever, and knows what must outlive an outage."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from paho.mqtt.client import MQTTMessageInfo

from edge.mqtt.connection import BrokerError, Connection, Message, tls_context
from edge.mqtt.settings import MqttSettings
from edge.mqtt.spool import Entry, Spool

log = logging.getLogger(__name__)

RETRY_S = 0.5
RIVAL_RETRY_S = 10.0
"""Two devices with one id throw each other off the broker. Waiting longer slows the flapping."""
FAREWELL_S = 1.0


class Link:
    """No call waits for the network. `receive` is called on the link's thread for each of `topics`.

    `boot_id` tells our own `info` from that of another device with the same root.
    """

    def __init__(
        self,
        settings: MqttSettings,
        root: str,
        boot_id: str,
        topics: Sequence[str],
        receive: Callable[[Message], None],
        spool: Spool,
        held_gap_s: float = 0.0,
    ) -> None:
        self._settings, self._root, self._topics, self._receive = settings, root, topics, receive
        self._availability, self._info = f"{root}/availability", f"{root}/info"
        self._boot_id = boot_id.encode()
        self._tls = tls_context(settings)
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        """Guards what is kept and held."""
        self._kept: dict[str, Sequence[bytes]] = {}
        self._unsent: dict[str, Sequence[bytes]] = {}
        self._last_kept = MQTTMessageInfo(0)
        self._spool = spool
        self._delivery: tuple[Entry, MQTTMessageInfo] | None = None
        self._held_gap_s, self._held_due_s = held_gap_s, 0.0
        self._info_echoed = False
        self._rival_until_s = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self.status = f"connecting to {settings.address}"
        self.has_connected = False
        self.dropped = 0
        """How many messages could not be sent."""

    def start(self) -> None:
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def send(self, topic: str, payload: bytes) -> None:
        """Now or never, at QoS 0."""
        connection = self._connection
        if connection is None or not connection.send(topic, payload):
            self.dropped += 1

    def cork(self, corked: bool) -> None:
        """As `Connection.cork`. It spares the kernel and the broker a wake for each message of a frame."""
        if (connection := self._connection) is not None:
            connection.cork(corked)

    def answer(self, topic: str, payload: bytes) -> None:
        """At QoS 1, or at 0 when a flood of requests has the broker's acknowledgements queued behind it."""
        connection = self._connection
        if connection is None or connection.publish(topic, payload) is None:
            self.send(topic, payload)

    def keep(self, topic: str, *payloads: bytes) -> None:
        """Sent now and on each connect. The broker retains the last."""
        with self._lock:
            self._kept[topic] = self._unsent[topic] = payloads
        self._flush()

    def go_online(self) -> None:
        """Say `online`, now and on each connect, after what has been kept so far."""
        self.keep(self._availability, b"online")

    def hold(self, entry: Entry) -> None:
        """At least once: it waits in the spool until the broker has acknowledged it."""
        with self._lock:
            waiting = self._spool.waiting
            self.dropped += len(waiting) == waiting.maxlen
            waiting.append(entry)
        self._flush()

    def close(self) -> None:
        """Deliver what is held and say `offline`. With a broker too slow for that, the spool and will do."""
        with self._lock:
            self._closing.set()
            self._held_gap_s = self._held_due_s = 0.0
            self._kept[self._availability] = self._unsent[self._availability] = [b"offline"]
        self._flush()
        if self._connection is not None:
            self._thread.join(FAREWELL_S)
        self._spool.save()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._converse()
            except BrokerError as error:
                self._report(logging.WARNING, str(error))
            except Exception as error:  # Whatever paho raises, the link must come back.
                self._report(logging.ERROR, f"the MQTT client failed: {error!r}")
            self._spool.save()
            self._closing.wait(RIVAL_RETRY_S if time.monotonic() < self._rival_until_s else RETRY_S)

    def _converse(self) -> None:
        connection = Connection(self._settings, self._tls, self._root, (self._availability, b"offline"))
        finished = False
        try:
            connection.subscribe(self._info, *self._topics)
            with self._lock:
                self._unsent, self._delivery = dict(self._kept), None
                self._send_kept(connection)
                self._connection, self.has_connected = connection, True
            self._report(logging.INFO, f"publishing under {self._root}/ on {self._settings.address}")
            while not finished:
                self._dispatch(connection.poll())
                finished = self._flush()
                if not self._spool.waiting:
                    self._spool.save()
        finally:
            self._connection = None
            connection.close(politely=finished)

    def _flush(self) -> bool:
        """Send what is waiting. True once we are closing, and the broker has acknowledged it all."""
        with self._lock:
            if (connection := self._connection) is None:
                return False
            self._send_kept(connection)
            held = self._spool.waiting
            if self._delivery is not None and self._delivery[1].is_published():
                if held[0] is self._delivery[0]:
                    held.popleft()
                self._delivery = None
            if self._delivery is None and held and time.monotonic() >= self._held_due_s:
                info = connection.publish(f"{self._root}/{held[0].topic}", held[0].payload.encode())
                self._delivery = None if info is None else (held[0], info)
                self._held_due_s = time.monotonic() + self._held_gap_s
            return self._closing.is_set() and not (held or self._unsent) and self._last_kept.is_published()

    def _send_kept(self, connection: Connection) -> None:
        for topic, payloads in list(self._unsent.items()):
            *_, info = (connection.publish(topic, payload, retain=True) for payload in payloads)
            if info is not None:
                self._last_kept = info
                del self._unsent[topic]

    def _dispatch(self, messages: list[Message]) -> None:
        for message in messages:
            try:
                if message.topic == self._info:
                    self._check_owner(message)
                else:
                    self._receive(message)
            except Exception:
                log.exception("could not handle a message")

    def _check_owner(self, info: Message) -> None:
        """MQTT 3.1.1 gives no reason for a takeover, but the rival leaves its `info` in place of ours."""
        if not info.retain:
            self._info_echoed = True
        elif self._info_echoed and self._boot_id not in info.payload:
            self._rival_until_s = time.monotonic() + 3 * RIVAL_RETRY_S
            self._report(
                logging.ERROR, f"another device has taken over {self._root}: give each its own device_id"
            )

    def _report(self, level: int, status: str) -> None:
        """An outage logs its cause once, however long it lasts."""
        if status != self.status:
            self.status = status
            log.log(level, status)
