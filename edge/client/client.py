"""`edge.Client`: a device's messages and requests, as typed records."""

import contextlib
import logging
import math
import threading
import uuid
import weakref
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self

import msgspec

from edge.client.freshness import Freshness, now_s
from edge.client.inbox import Delivery, Inbox
from edge.client.layer import LEASE_S, AnyZone, Layer
from edge.client.session import NoAnswer, Session
from edge.errors import ConfigError
from edge.mqtt.connection import BrokerError
from edge.mqtt.settings import MqttSettings
from edge.protocol import UNREADABLE, encode, requests
from edge.protocol.events import Event, Heartbeat
from edge.protocol.messages import TOPICS, Gaze, Info
from edge.protocol.preferences import SelectBy
from edge.protocol.responses import RequestError, Response
from edge.protocol.state import Call, State

log = logging.getLogger(__name__)

RETAINED = ("availability", "info", "state", "call", "health", "today")
_SURVEY_S = 0.5
"""A broker has sent its retained messages after this long."""
_READERS = {"availability": bytes.decode} | {
    topic: msgspec.json.Decoder(record).decode for topic, record in TOPICS.items()
}
_read_response = msgspec.json.Decoder(Response[msgspec.Raw]).decode


class Client:
    """Use it in `with`, from any number of threads. It reconnects by itself.

    With no `device_id` it hears every device, and can make no request. Entering raises BrokerError
    if the broker cannot be reached, unless it is `patient`.
    """

    def __init__(
        self,
        broker: str | MqttSettings = "mqtt://localhost",
        device_id: str | None = None,
        *,
        patient: bool = False,
    ) -> None:
        try:
            settings = MqttSettings(broker) if isinstance(broker, str) else broker
        except ValueError as error:
            raise ConfigError(str(error)) from None
        if device_id is not None and (not device_id or set(device_id) & set("/+#\0")):
            raise ConfigError(f"a device id is not empty and has no /, + or #, unlike {device_id!r}")
        self.device_id, self._settings, self._patient = device_id, settings, patient
        self._prefix = f"{settings.prefix}/"
        self._root = f"{self._prefix}{device_id or '+'}/"
        self._changed = threading.Condition()
        """Guards all below, and is notified of each retained message and each answer."""
        self._retained: dict[tuple[str | None, str], Delivery] = {}
        self._freshness: defaultdict[str | None, Freshness] = defaultdict(Freshness)
        self._answers: dict[object, Response[msgspec.Raw] | None] = {}
        self._inboxes: weakref.WeakSet[Inbox] = weakref.WeakSet()
        self._unreadable: set[str] = set()
        self._session = Session(settings, self._receive, self._forget)
        self._subscribe(*RETAINED, "event")
        self._id_check = threading.Timer(_SURVEY_S, self._warn_if_unknown)
        self._id_check.daemon = True

    def __enter__(self) -> Self:
        self._session.start(patient=self._patient)
        self._id_check.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._id_check.cancel()
        self._id_check.join()
        self._session.close()
        with self._changed:
            for inbox in self._inboxes:
                inbox.put(None)

    @property
    def problem(self) -> str | None:
        """Why the broker cannot be heard, or None while it can."""
        return self._session.problem

    @property
    def online(self) -> bool:
        return bool(self._latest("availability") == "online")

    @property
    def alive(self) -> bool:
        """Whether heartbeats are coming on time. Until they do, every selection is dropped."""
        with self._changed:
            return self.online and self._freshness[self.device_id].is_alive(now_s())

    @property
    def state(self) -> State | None:
        """None unless the device is online, since a retained state outlives it."""
        return self._latest("state") if self.online else None

    @property
    def info(self) -> Info | None:
        return self._latest("info") if self.online else None

    @property
    def call(self) -> Call | None:
        """The latest word on the call for help. It stands even while the device is offline."""
        call: Call | None = self._latest("call")
        return call

    def wait_online(self, timeout_s: float | None = None) -> bool:
        """Wait until there is a `state`."""
        with self._changed:
            return self._changed.wait_for(lambda: self.state is not None, timeout_s)

    def messages(self, *topics: str, keep_late: bool = False) -> Inbox:
        """The messages on these topics from now on, after the latest of each that is retained.

        `keep_late` is for a program that logs selections and acts on none.
        """
        if not topics or not set(topics) <= _READERS.keys():
            raise ConfigError(f"name topics out of {', '.join(_READERS)}, not {topics!r}")
        inbox = Inbox(frozenset(topics), keep_late=keep_late)
        with self._changed:
            for delivery in self._retained.values():
                if delivery.topic in topics:
                    inbox.put(delivery)
            self._inboxes.add(inbox)
        self._subscribe(*topics)
        return inbox

    def request(self, name: str, /, *, timeout_s: float = 15.0, **fields: Any) -> Any:
        """The `data` of the answer. Raises RequestError if it is refused, and NoAnswer on a time-out."""
        if self.device_id is None:
            raise ConfigError("a request needs a client with a device_id")
        transaction, deadline_s = uuid.uuid4().hex, now_s() + timeout_s
        body = encode(fields | {"transaction": transaction})
        requests.check(name, body)
        self._subscribe(f"response/{name}")
        with self._changed:
            if not self._changed.wait_for(lambda: self.online, timeout_s):
                raise NoAnswer(self.problem or f"the device {self.device_id!r} is not online")
            self._answers[transaction] = None
            try:
                if self._session.publish(f"{self._root}request/{name}", body):
                    self._changed.wait_for(
                        lambda: self._answers[transaction] or not self.online, deadline_s - now_s()
                    )
            finally:
                response = self._answers.pop(transaction)
        if response is None:
            hint = "check that this user may send requests" if self.online else "the link was lost"
            raise NoAnswer(f"{self.device_id!r} did not answer {name}: {hint}")
        if response.data is msgspec.UNSET:
            raise RequestError(response.error or "refused", response.code or "refused")
        return msgspec.json.decode(response.data, type=requests.REQUESTS[name].answer())

    def layer(
        self,
        zones: Iterable[AnyZone],
        name: str | None = None,
        lease_s: float = LEASE_S,
        select_by: SelectBy | None = None,
    ) -> Layer:
        """Zones that lie over all others inside `with`. They come back after an outage or a restart.

        With `select_by` as "blink" or "both", a long blink also selects while they are in force.
        """
        return Layer(self.request, zones, name or uuid.uuid4().hex[:12], lease_s, select_by)

    def _warn_if_unknown(self) -> None:
        """A mistyped id would otherwise be met with silence."""
        if self.device_id is None or self.problem or self._latest("availability"):
            return
        with contextlib.suppress(BrokerError):
            if self.device_id not in (devices := list_devices(self._settings)):
                heard = ", ".join(map(repr, devices)) or "none"
                address = self._settings.address
                log.warning("%s has no device %r; the devices heard are: %s", address, self.device_id, heard)

    def _subscribe(self, *topics: str) -> None:
        self._session.subscribe(*(self._root + topic for topic in topics))

    def _latest(self, topic: str) -> Any:
        delivery = self._retained.get((self.device_id, topic))
        return delivery and delivery.message

    def _receive(self, path: str, payload: bytes) -> None:
        heard_s = now_s()
        device_id, _, topic = path.removeprefix(self._prefix).partition("/")
        message = self._read(topic, payload)
        with self._changed:
            if isinstance(message, Response):
                if message.transaction in self._answers:
                    self._answers[message.transaction] = message
                    self._changed.notify_all()
                return
            until_s = self._fresh_until_s(device_id, message, heard_s)
            delivery = Delivery(device_id, topic, message, heard_s, until_s)
            if topic in RETAINED:
                self._retained[device_id, topic] = delivery
                self._changed.notify_all()
            for inbox in self._inboxes:
                if message is not None and topic in inbox.topics:
                    inbox.put(delivery)

    def _read(self, topic: str, payload: bytes) -> Any:
        """None for an empty payload, which clears a retained one, and for one that cannot be read."""
        try:
            return _READERS.get(topic, _read_response)(payload) if payload else None
        except UNREADABLE as error:
            if topic not in self._unreadable:
                self._unreadable.add(topic)
                log.warning("ignoring messages on %r that cannot be read: %r", topic, str(error)[:200])
            return None

    def _fresh_until_s(self, device_id: str, message: object, heard_s: float) -> float:
        if not isinstance(message, Event | Gaze):
            return math.inf
        freshness = self._freshness[device_id]
        if isinstance(message, Heartbeat):
            freshness.hear(message, heard_s)
        if isinstance(message, Event) and message.boot_id != freshness.boot_id:
            return -math.inf
        return freshness.fresh_until_s(message.uptime_ms, heard_s)

    def _forget(self) -> None:
        with self._changed:
            self._retained.clear()
            self._freshness.clear()
            self._changed.notify_all()


def list_devices(broker: str | MqttSettings) -> list[str]:
    """The ids of the devices that a broker knows, whether they are online or not."""
    with Client(broker) as client:
        inbox = client.messages("availability")
        return sorted({delivery.device_id for delivery in iter(lambda: inbox.take(_SURVEY_S), None)})
