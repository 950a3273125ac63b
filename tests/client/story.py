"""Steps that the stories of the bridges and the examples share."""

import time
from itertools import islice, product

from bench.rig.waiting import until


def calibrate(client, actor):
    until(lambda: client.state and client.state.present)
    client.request("calibration/start", profile="anna")
    for x, y in [*product((0.9, 0.1), (0.1, 0.9)), (0.5, 0.5)]:
        actor.look(x, y)
        time.sleep(0.3)
        client.request("calibration/collect", x=x, y=y)
    client.request("calibration/finish")
    settle(client)


def settle(client):
    """Wherever the gaze is as a calibration or a check ends takes no dwell."""
    list(islice(client.messages("gaze"), 15))
