"""A device's side of the broker with no camera, for exact control of what is sent and when."""

import threading
import time
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from edge.mqtt.connection import Connection
from edge.mqtt.settings import MqttSettings
from edge.protocol import VERSION, encode
from edge.protocol.events import Event, Heartbeat
from edge.protocol.messages import FrameSize, Gaze, Pupil, Pupils
from edge.protocol.responses import Response, ZonesSet
from edge.protocol.state import State
from edge.sample import Head

READY = State(
    camera="ok",
    camera_detail=None,
    mode="active",
    present=True,
    attending=True,
    profile=None,
    profiles=(),
    calibration="calibrated",
    calibration_error=0.03,
    in_place=True,
    zones_revision=0,
    problem=None,
)
LEFT = Pupil(383.5, 239.5, 0.98, "open", 0.9, "refined")
RIGHT = replace(LEFT, x=255.5)


class StandIn:
    """Inside `with` it is online, sends heartbeats, and grants every request."""

    def __init__(self, broker_url: str, device_id: str = "test", beat_s: float = 1.0) -> None:
        self._root, self._beat_s = f"pupild/{device_id}/", beat_s
        self._connection = Connection(MqttSettings(broker_url), None)
        self._started_s, self._seq = time.perf_counter(), 0
        self.state = READY
        self.requests: list[tuple[str, dict[str, Any]]] = []
        self.zones: list[str] = []
        """The names of the last that were laid."""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._connection.subscribe(f"{self._root}request/#")
        self._connection.publish(f"{self._root}availability", b"online", retain=True)
        self.change()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self._connection.close(politely=True)

    def change(self, **fields: Any) -> None:
        self.state = replace(self.state, **fields)
        self._connection.publish(f"{self._root}state", encode(self.state), retain=True)

    def frame(self, x: float | None, y: float | None, *, age_s: float = 0, calibrated: bool = True) -> None:
        """One that was captured `age_s` ago, and held up on the way."""
        self._seq += 1
        seq, time_s = self._seq, time.time() - age_s
        pupils = Pupils(
            VERSION, seq, time_s, 0, 0, FrameSize(640, 480), "tracking", LEFT, RIGHT, Head(1, 2, 3)
        )
        self._send("pupils", pupils)
        self._send(
            "gaze", Gaze(x, y, calibrated, x, y, seq=seq, time=time_s, uptime_ms=self._uptime_ms(age_s))
        )

    def event(self, event: Event, *, age_s: float = 0) -> None:
        self._send("event", replace(event, boot_id="stand-in", uptime_ms=self._uptime_ms(age_s)))

    def _uptime_ms(self, age_s: float) -> int:
        return round((time.perf_counter() - self._started_s - age_s) * 1000)

    def _send(self, topic: str, message: object) -> None:
        self._connection.send(self._root + topic, encode(message))

    def _serve(self) -> None:
        due_s = 0.0
        while not self._closing.is_set():
            if time.perf_counter() >= due_s:
                due_s = time.perf_counter() + self._beat_s
                self.event(Heartbeat())
            for request in self._connection.poll(0.05):
                self._answer(request.topic.partition("/request/")[2], msgspec.json.decode(request.payload))

    def _answer(self, name: str, body: dict[str, Any]) -> None:
        self.requests.append((name, body))
        data: object = {"id": 1}
        if name == "zones/set":
            self.zones, data = [zone["name"] for zone in body["zones"]], ZonesSet(1, saved=False)
            if (layer := body["layer"] if self.zones else None) != self.state.layer:
                self.change(layer=layer)
        self._send(f"response/{name}", Response("ok", data, transaction=body["transaction"]))
