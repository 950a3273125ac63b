"""Run a command each time that the user dwells on the right third of the screen.

python examples/dwell_switch.py [--host HOST] [--port PORT] DEVICE_ID COMMAND...
"""

import argparse
import logging
import subprocess
import sys

from edge import Client

ZONE = {"name": "switch", "x": 2 / 3, "y": 0, "width": 1 / 3, "height": 1}

parser = argparse.ArgumentParser()
parser.add_argument("--host", default="localhost")
parser.add_argument("--port", type=int, default=1883)
parser.add_argument("device_id")
parser.add_argument("command", nargs=argparse.PARSER)
args = parser.parse_args()
logging.basicConfig(
    stream=sys.stdout, format="%(message)s"
)  # The client says when it drops a late selection.

with (
    Client(f"mqtt://{args.host}:{args.port}", args.device_id, patient=True) as client,
    client.layer([ZONE]) as layer,
):
    events, alive = client.messages("event"), None
    while True:
        event = events.get(timeout_s=0.1)
        if layer.owns(event) and event.event_type == "dwell":
            print("selected", flush=True)
            subprocess.Popen(args.command)
        if alive != (alive := client.alive):
            print("link up" if alive else "link down", flush=True)
