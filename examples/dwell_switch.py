"""Run a command each time that the user dwells on the right third of the screen.

python examples/dwell_switch.py [--host HOST] [--port PORT] DEVICE_ID COMMAND...
"""

import argparse
import json
import math
import subprocess
import time
import uuid
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

ZONE = {"name": "switch", "x": 2 / 3, "y": 0, "width": 1 / 3, "height": 1}
LATE_S, SILENT_S, DRIFT_S = 0.5, 2.5, 0.0005


class Heartbeat:
    """The quickest heartbeat fixes the offset between the device's uptime and our own clock."""

    boot_id, offset_s, first_s, timely_s = None, math.inf, math.inf, -math.inf

    def is_alive(self) -> bool:
        return time.monotonic() - self.timely_s < SILENT_S

    def is_timely(self, event: dict[str, Any]) -> bool:
        now_s = time.monotonic()
        offset_s = now_s - event["uptime_ms"] / 1000
        if event["event_type"] == "heartbeat":
            # One far quicker than those before shows that they were a backlog, and it may be too.
            if event["boot_id"] != self.boot_id or offset_s < self.offset_s - LATE_S:
                self.boot_id, self.offset_s = event["boot_id"], offset_s
                self.first_s, self.timely_s = now_s, -math.inf
            self.offset_s = min(self.offset_s + DRIFT_S, offset_s)
            if now_s > self.first_s + LATE_S and offset_s - self.offset_s <= LATE_S:
                self.timely_s = now_s
        return event["boot_id"] == self.boot_id and self.is_alive() and offset_s - self.offset_s <= LATE_S


def receive(client: Client, _data: None, message: MQTTMessage) -> None:
    global revision
    if message.topic == f"{root}/availability":
        if message.payload == b"online":
            client.publish(f"{root}/request/zones/set", json.dumps({"zones": [ZONE], "transaction": ours}), 1)
        return
    body = json.loads(message.payload)
    if message.topic == f"{root}/event":
        timely = heartbeat.is_timely(body)
        if body["event_type"] == "dwell" and body["zones_revision"] == revision:
            print("selected" if timely else "dropped a late selection", flush=True)
            if timely:
                subprocess.Popen(args.command)
    elif body["transaction"] == ours and body["status"] == "ok":
        revision = body["data"]["revision"]


parser = argparse.ArgumentParser()
parser.add_argument("--host", default="localhost")
parser.add_argument("--port", type=int, default=1883)
parser.add_argument("device_id")
parser.add_argument("command", nargs=argparse.PARSER)
args = parser.parse_args()
root, ours, revision, heartbeat = f"pupild/{args.device_id}", uuid.uuid4().hex, None, Heartbeat()

topics = [(f"{root}/{name}", 0) for name in ("response/zones/set", "event", "availability")]
client = Client(CallbackAPIVersion.VERSION2)
client.on_connect = lambda client, *_: client.subscribe(topics)
client.on_message = receive
client.reconnect_delay_set(1, 2)
client.connect_async(args.host, args.port, keepalive=5)
client.loop_start()
alive = None
while True:
    if alive != (alive := heartbeat.is_alive()):
        print("link up" if alive else "link down", flush=True)
    time.sleep(0.1)
