"""Print the pupil centres of every device on a broker.

python examples/subscriber.py [HOST [PORT]]
"""

import argparse
import json

from paho.mqtt import subscribe
from paho.mqtt.client import Client, MQTTMessage


def show(_client: Client, _data: None, message: MQTTMessage) -> None:
    device, pupils = message.topic.split("/")[1], json.loads(message.payload)
    eyes = [f"{side} {eye['x']} {eye['y']}" for side in ("left", "right") if (eye := pupils[side])]
    print(device, pupils["seq"], *eyes or [pupils["status"]], flush=True)


parser = argparse.ArgumentParser()
parser.add_argument("host", nargs="?", default="localhost")
parser.add_argument("port", nargs="?", type=int, default=1883)
args = parser.parse_args()
subscribe.callback(show, "pupild/+/pupils", hostname=args.host, port=args.port)
