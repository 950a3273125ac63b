"""Print the pupil centres of every device on a broker.

python examples/subscriber.py [HOST [PORT]]
"""

import argparse

from edge import Client

parser = argparse.ArgumentParser()
parser.add_argument("host", nargs="?", default="localhost")
parser.add_argument("port", nargs="?", type=int, default=1883)
args = parser.parse_args()

with Client(f"mqtt://{args.host}:{args.port}") as client:
    inbox = client.messages("pupils")
    while delivery := inbox.take():
        pupils = delivery.message
        eyes = [f"{side} {eye.x} {eye.y}" for side in ("left", "right") if (eye := getattr(pupils, side))]
        print(delivery.device_id, pupils.seq, *eyes or [pupils.status], flush=True)
