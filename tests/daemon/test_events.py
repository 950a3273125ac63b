from itertools import pairwise

import pytest

from edge.daemon.events import Stamper
from edge.gaze.output import Event


@pytest.mark.parametrize("fps", [4, 6, 30, 60])
def test_a_cap_spares_selections_and_heartbeats_and_leaves_no_gap(fps):
    stamper, events = Stamper("boot", 100.0, max_hz=0.5), []
    for seq in range(20 * fps):
        happened = [Event("dwell_progress", progress=0.5), Event("dwell", zone="yes")]
        events += stamper.stamp(happened, seq, 100 + seq / fps, 0.0)
    kinds = [event.event_type for event in events]
    assert kinds.count("dwell") == 20 * fps
    assert kinds.count("dwell_progress") <= 11
    assert [event.event_seq for event in events] == list(range(len(events)))
    beats_ms = [event.uptime_ms for event in events if event.event_type == "heartbeat"]
    assert len(beats_ms) == 20
    assert all(after - before == pytest.approx(1000, abs=1000 / fps) for before, after in pairwise(beats_ms))
