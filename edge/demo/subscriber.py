"""An ordinary MQTT client that prints what the daemon publishes, a line at a time."""

import json
import time
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

STREAM_GAP_S = 1.0
"""`pupils` and `gaze` come with every frame, which is too fast to read."""
ZONES = [
    {"name": "left", "x": 0, "y": 0, "width": 0.5, "height": 1},
    {"name": "right", "x": 0.5, "y": 0, "width": 0.5, "height": 1},
]
_EVENT_FIELDS = ("zone", "duration_ms", "x", "y")


class Subscriber:
    """Also gives the device two zones, as an app would."""

    def __init__(self, host: str, port: int, root_topic: str) -> None:
        self._root = root_topic
        self._due_s = {"pupils": 0.0, "gaze": 0.0}
        self._last_line = ""
        self._client = Client(CallbackAPIVersion.VERSION2)
        self._client.on_message = self._receive
        self._client.connect(host, port)
        self._client.subscribe(f"{root_topic}/#")
        self._client.loop_start()

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _receive(self, client: Client, _data: None, message: MQTTMessage) -> None:
        name = message.topic.removeprefix(f"{self._root}/")
        if name in self._due_s:
            if time.monotonic() < self._due_s[name]:
                return
            self._due_s[name] = time.monotonic() + STREAM_GAP_S
        if (name, message.payload) == ("availability", b"online"):
            client.publish(f"{self._root}/request/zones/set", json.dumps({"zones": ZONES}))
        try:
            text = describe(name, bytes(message.payload))
        except (ValueError, KeyError, TypeError):  # The user's own experiments arrive here too.
            text = repr(message.payload)
        if text is not None and (line := f"{name:12}  {text}") != self._last_line:
            print(line, flush=True)
            self._last_line = line


def describe(name: str, payload: bytes) -> str | None:
    """None for what is not worth a line."""
    if name == "availability":
        return payload.decode()
    if name not in ("pupils", "gaze", "event", "state", "stats"):
        return None
    body = json.loads(payload)
    if name == "pupils":
        eyes = f"left {_eye(body['left'])}  right {_eye(body['right'])}"
        return f"{eyes if body['status'] == 'tracking' else body['status']}  latency {body['latency_ms']} ms"
    if name == "gaze":
        return None if body["x"] is None else f"({body['x']:5.2f}, {body['y']:5.2f}) of the screen"
    if name == "event":
        if body["event_type"] in ("heartbeat", "dwell_progress"):
            return None
        return f"{body['event_type']}  {_fields(body, *_EVENT_FIELDS)}".rstrip()
    if name == "state":
        return _fields(
            body, "camera", "camera_detail", "present", "attending", "mode", "calibration", "blocked"
        )
    return _fields(body, "fps", "cpu_percent", "memory_mb")


def _eye(eye: dict[str, Any] | None) -> str:
    return "not seen" if eye is None else f"({eye['x']:6.1f}, {eye['y']:6.1f}) {eye['state']:6}"


def _fields(body: dict[str, Any], *names: str) -> str:
    return "  ".join(f"{name}={body[name]}" for name in names if body.get(name) is not None)
