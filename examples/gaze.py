"""Print where the user is looking, and each fixation. Degrees are from the middle of the screen.

python examples/gaze.py [--broker URL] DEVICE_ID
"""

import argparse
import math

from edge import Client
from edge.protocol.messages import Gaze

parser = argparse.ArgumentParser()
parser.add_argument("--broker", default="mqtt://localhost")
parser.add_argument("device_id")
args = parser.parse_args()

with Client(args.broker, args.device_id) as client:
    for message in client.messages("gaze", "event"):
        if not isinstance(message, Gaze):
            if message.event_type == "fixation_end":
                print(f"fixation at {message.x:.2f} {message.y:.2f} for {message.duration_ms} ms", flush=True)
        elif message.x is not None:  # There is no point during a blink, or with no face.
            line = f"gaze {message.x:.2f} {message.y:.2f}"
            if (info := client.info) and info.screen.width_mm:
                right = math.atan2((message.x - 0.5) * info.screen.width_mm, message.distance_mm)
                down = math.atan2((message.y - 0.5) * info.screen.height_mm, message.distance_mm)
                line += f" = {math.degrees(right):.1f}° right, {math.degrees(down):.1f}° down"
            print(line if message.calibrated else f"{line} (a guess: not calibrated)", flush=True)
