import json
import math
import subprocess
from itertools import pairwise

import pylsl
import pytest

from bench.bridge import ends
from bench.rig.waiting import until
from edge.client.bridges.frames import CaptureClock
from edge.protocol.events import Blink, Mark


def test_an_inlet_gets_every_sample_with_its_capture_time_on_loopback_only(broker, device):
    with ends.bridge("lsl", broker.url) as bridge:
        inlet, markers = ends.lsl_inlet("pupild test"), ends.lsl_inlet("pupild test events")
        for _ in range(10):
            until(lambda: device.frame(-1, -1) or inlet.pull_sample(0.2)[0])
        captured_s = pylsl.local_clock()
        for number in range(60):
            device.frame(number / 64, 0.5)
        device.frame(None, None)
        device.event(Blink(120))
        device.event(Mark("trial 1"))
        samples = []
        while not samples or not math.isnan(samples[-1][0][0]):
            samples.append(inlet.pull_sample(30))
        assert json.loads(markers.pull_sample(30)[0][0])["duration_ms"] == 120
        assert json.loads(markers.pull_sample(30)[0][0])["label"] == "trial 1"
        info = inlet.info()
        sockets = subprocess.check_output(["ss", "-Hltunp"], text=True).splitlines()

    samples = [sample for sample in samples if sample[0][0] != -1]
    assert [values[0] for values, _ in samples[:-1]] == [number / 64 for number in range(60)]
    assert samples[0][1] == pytest.approx(captured_s, abs=0.1)
    assert all(earlier[1] < later[1] for earlier, later in pairwise(samples))
    named = dict(zip(info.get_channel_labels(), samples[0][0], strict=True))
    assert (named["left_x"], named["right_x"], named["head_roll"], named["calibrated"]) == (
        383.5,
        255.5,
        3,
        1,
    )
    assert (info.type(), info.get_channel_types()[:2]) == ("Gaze", ["ScreenX", "ScreenY"])
    ours = [line.split()[4] for line in sockets if f"pid={bridge.pid}," in line]
    assert ours and all("%lo:" in address for address in ours)


def test_frames_keep_their_times_through_a_stall_and_a_restart():
    clock = CaptureClock()
    heard_s = [100.0, 100.1, 103.0, 103.0, 103.0]
    times_s = [clock.frame_s(100 * number, at_s) for number, at_s in enumerate(heard_s)]
    assert times_s == pytest.approx([100, 100.1, 100.2, 100.3, 100.4], abs=0.001)
    clock.restart()
    assert clock.frame_s(0, 110) == 110
