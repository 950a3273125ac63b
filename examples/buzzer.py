"""Sound a buzzer on the call for help, until a button clears it. This is not a certified nurse call.

python examples/buzzer.py [--broker URL] [--buzzer GPIO] [--button GPIO] DEVICE_ID

It also chirps while no call could get through: the device cannot be heard, is paused or has no picture.
"""

import argparse
import contextlib

from gpiozero import Button, Buzzer

from edge import Client
from edge.client import NoAnswer

RHYTHMS_S = {"calling": (0.5, 0.25), "not heard": (0.05, 10), "cannot call": (0.05, 10)}

parser = argparse.ArgumentParser()
parser.add_argument("--broker", default="mqtt://localhost")
parser.add_argument("--buzzer", type=int, default=17, help="an active buzzer's pin")
parser.add_argument("--button", type=int, default=27, help="a pin that the button joins to ground")
parser.add_argument("device_id")
args = parser.parse_args()
buzzer, button = Buzzer(args.buzzer), Button(args.button)

with Client(args.broker, args.device_id, patient=True) as client:
    calls, call, shown, silenced = client.messages("call"), None, None, None
    while True:
        call, state = calls.get(timeout_s=0.05) or call, client.state
        if call and call.active and (client.online or call.id != silenced):
            status = "calling"
        elif not client.alive:
            status = "not heard"
        else:
            status = "cannot call" if state and (state.mode == "paused" or state.camera != "ok") else "quiet"
        if status != shown:
            print(shown := status, flush=True)
            buzzer.off()
            if status in RHYTHMS_S:
                buzzer.beep(*RHYTHMS_S[status])
        if status == "calling" and button.is_pressed:
            silenced = call.id  # A device that is offline cannot clear it, and sounds it again on its return.
            with contextlib.suppress(NoAnswer):
                client.request("call/clear", id=call.id, timeout_s=1)
