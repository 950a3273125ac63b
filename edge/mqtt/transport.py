"""The device's MQTT topics: which are sent, how often and how surely, and where requests come in."""

from itertools import count
from pathlib import Path
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from edge.mqtt import home_assistant
from edge.mqtt.connection import Message
from edge.mqtt.link import Link
from edge.mqtt.rate_cap import RateCap
from edge.mqtt.settings import MqttSettings, StreamSettings
from edge.mqtt.spool import Entry, Spool
from edge.protocol.events import Blink, DwellProgress, Event, Fixation, FixationEnd, Heartbeat
from edge.protocol.messages import Health, Info
from edge.protocol.requests import refusal
from edge.protocol.responses import Response
from edge.protocol.state import State
from edge.transport import Submit

MAX_NAME_LETTERS = 200
"""A request with a longer name gets no answer, whose topic might not fit in a packet."""


class MqttTransport:
    def __init__(
        self, settings: MqttSettings, streams: StreamSettings, info: Info, state_dir: Path, submit: Submit
    ) -> None:
        self._settings, self._streams, self._info, self._submit = settings, streams, info, submit
        self._root = root = f"{settings.prefix}/{info.device_id}"
        self._caps = {name: RateCap(getattr(streams, name)) for name in ("pupils", "gaze", "stats")}
        self._event_cap, self._event_seq = RateCap(streams.event), count()
        self._discovery: home_assistant.Discovery | None = None
        self._announced: home_assistant.Offer | None = None
        self._health: Health | None = None
        self._untold = {"state", "call"}
        """The broker may hold an earlier run's, which `online` must not vouch for."""
        topics = [f"{root}/request/#"]
        topics += [home_assistant.STATUS_TOPIC] if settings.home_assistant else []
        self._off = {f"{root}/{name}" for name in ("state", "today") if not streams.sends(name)}
        """Retained topics that are switched off. What the broker holds of them from before is cleared."""
        topics += self._off
        spool = Spool(state_dir, [name for name in ("visit", "summary") if streams.sends(name)])
        self.link = Link(settings, root, info.boot_id, topics, self._receive, spool, streams.visit.gap_s)
        self.link.start()

    def publish(self, topic: str, message: Any, time_s: float) -> None:
        if cap := self._caps.get(topic):
            if cap.allows(time_s):
                self.link.send(f"{self._root}/{topic}", encode(message))
            return
        match topic:
            case "event" if isinstance(message, Heartbeat) and not self.link.has_connected:
                pass  # It would use up a number, and so tell of a loss where there was none.
            case "event" if self._streams.event.enabled:
                if not _may_be_thinned(message) or self._event_cap.allows(time_s):
                    numbered = replace(message, event_seq=next(self._event_seq))
                    self.link.send(f"{self._root}/event", encode(numbered))
            case "visit" | "summary" if self._streams.sends(topic):
                self.link.hold(Entry(topic, encode(message).decode()))
            case "info" | "call" | "today":
                self._keep(topic, message)
            case "state":
                self._keep(topic, message)
                if (health := Health(message.camera, message.camera_detail)) != self._health:
                    self._health = health
                    self._keep("health", health)
                if self._settings.home_assistant:
                    self._announce(message)
        if topic in self._untold:
            self._untold.remove(topic)
            if not self._untold:
                self.link.go_online()

    def close(self) -> None:
        self.link.close()

    def _keep(self, name: str, message: object) -> None:
        if (topic := f"{self._root}/{name}") not in self._off:
            self.link.keep(topic, encode(message))

    def _announce(self, state: State) -> None:
        offer = home_assistant.Offer(state.profiles, state.preferences.select_by != "dwell", self._streams)
        if offer != self._announced:
            self._announced, info = offer, self._info
            self._discovery = home_assistant.discovery(
                self._settings.prefix, info.device_id, info.version, offer
            )
            self.link.keep(*self._discovery)

    def _receive(self, message: Message) -> None:
        """Called on the link's thread."""
        before, _, name = message.topic.partition(f"{self._root}/request/")

        def reply(response: Response[Any]) -> None:
            self.link.answer(f"{self._root}/response/{name}", encode(response))

        if message.topic == home_assistant.STATUS_TOPIC:
            if message.payload == b"online" and self._discovery is not None:
                self.link.keep(*self._discovery)
        elif message.topic in self._off and message.payload:
            self.link.keep(message.topic, b"")
        elif before or len(name) > MAX_NAME_LETTERS:
            return
        elif message.retain:
            reply(refusal(message.payload, "ignored: it was replayed from the broker's retained store"))
        else:
            self._submit(name, message.payload, reply)


def _may_be_thinned(event: Event) -> bool:
    """A cap never costs a selection, a change of zone, a heartbeat or the 0 that ends a dwell."""
    return isinstance(event, Blink | Fixation | FixationEnd) or (
        isinstance(event, DwellProgress) and event.progress > 0
    )
