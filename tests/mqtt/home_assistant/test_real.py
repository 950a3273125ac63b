"""The day's footfall in a real Home Assistant. It takes up to eight minutes, so it runs only when asked for.

HOME_ASSISTANT names a Python that has `homeassistant`, and the requirements of its `mqtt` and `recorder`.
"""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from bench.rig.broker import free_port
from bench.rig.service import Service
from bench.rig.waiting import until
from edge.demo import face
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

PYTHON = os.environ.get("HOME_ASSISTANT")
FOOTFALL, ATTENTION = "sensor.pupild_test_footfall", "sensor.pupild_test_attention"
pytestmark = [pytest.mark.skipif(not PYTHON, reason="set HOME_ASSISTANT"), pytest.mark.timeout(900)]


class Room:
    occupied = False

    def frames(self):
        wall = np.tile(np.linspace(60, 160, 640, dtype=np.uint8), (480, 1))

        def picture(seq):
            return face.render(face.pose_at(seq / 15)).image if self.occupied else face.with_noise(wall, seq)

        return in_real_time(Frame(picture(seq), seq, seq / 15) for seq in count())


@contextmanager
def home_assistant(folder, broker):
    folder.mkdir(exist_ok=True)
    (folder / "configuration.yaml").touch()
    command = [PYTHON, "-I", Path(__file__).with_name("hass.py"), folder, str(broker.port), str(free_port())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def shown(part="states"):
            time.sleep(0.2)
            print(file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())[part]

        shown()
        yield shown


def test_the_days_footfall_counts_no_visit_twice(tmp_path, broker, subscriber):
    room, counts = Room(), tmp_path / "state/counts.json"

    def daemon(**settings):
        return Service(tmp_path, broker.url, room, {"mqtt.home_assistant": True, **settings})

    def visit(total):
        subscriber.clear()
        room.occupied = True
        subscriber.wait("event", event_type="arrived")
        subscriber.wait("gaze", count=75)
        room.occupied = False
        shows(total)

    def shows(total):
        until(lambda: shown().get(FOOTFALL) == str(total), f"a footfall of {total}")

    with daemon(), home_assistant(tmp_path / "ha", broker) as shown:
        shows(0)
        visit(1)
        visit(2)
    with home_assistant(tmp_path / "ha", broker) as shown:
        before_the_power_cut = counts.read_bytes()
        with daemon():
            shows(2)
            visit(3)
            for select_by, listed in (("both", True), ("dwell", False)):
                subscriber.request("profile/set", profile="anna", create=True, select_by=select_by)
                subscriber.request("profile/select", profile="anna")
                until(lambda listed=listed: ("event.pupild_test_long_blink" in shown()) == listed)
        counts.write_bytes(before_the_power_cut)
        with daemon():
            shows(2)
            visit(3)
            visit(4)
            attention_s, end_s = float(shown()[ATTENTION]), time.time()
        with daemon(preset="summary"):
            until(
                lambda: (
                    "sensor.pupild_test_cpu" not in shown() and shown()["sensor.pupild_test_camera"] == "ok"
                )
            )
            shows(4)
            # Statistics are compiled every five minutes.
            while (sums := shown("sums")).get(FOOTFALL, {}).get("end", 0) <= end_s:
                time.sleep(5)
    assert (
        sums[FOOTFALL]["sum"] == 4
        and sums[ATTENTION]["sum"] == pytest.approx(attention_s)
        and attention_s > 0
    )
