import threading
import time
from contextlib import closing

import msgspec
import numpy as np
import pytest

from bench.rig.waiting import until
from edge.errors import PupildError
from edge.sources import feed as feed_module
from edge.sources.feed import Feed
from edge.sources.frame import CameraError, Frame, capture_time_s
from edge.sources.settings import CameraSettings

PATIENT = CameraSettings(source="scripted", timeout_s=60)


def frame(seq):
    return Frame(np.zeros((4, 4), np.uint8), seq, time.monotonic())


class Scripted:
    """Each opening plays the next script: frame numbers, errors to raise and events to wait for."""

    def __init__(self, *scripts):
        self.scripts = iter(scripts)
        self.closings = 0

    def frames(self):
        try:
            for step in next(self.scripts, []):
                if isinstance(step, Exception):
                    raise step
                if isinstance(step, threading.Event):
                    step.wait(60)
                else:
                    yield frame(step)
        finally:
            self.closings += 1


@pytest.fixture
def gate(monkeypatch):
    monkeypatch.setattr(feed_module, "RETRY_S", 0.01)
    event = threading.Event()
    yield event
    event.set()


def test_a_slow_reader_gets_the_newest_frame_once(gate):
    source = Scripted([0, gate, *range(1, 1000)])
    with closing(Feed(PATIENT, source)) as feed:
        assert feed.next(60).seq == 0
        gate.set()
        until(lambda: source.closings)
        assert feed.next(0).seq == 999
        assert feed.next(0) is None


@pytest.mark.parametrize(
    ("fault", "state", "detail"),
    [
        ([], "missing", "scripted stopped giving frames"),
        ([PupildError("unplugged")], "missing", "unplugged"),
        ([ValueError("two\nlines")], "missing", "two lines"),
        ([CameraError("busy", "in use")], "busy", "in use"),
    ],
)
def test_a_fault_is_named_and_retried_and_seq_carries_on(gate, fault, state, detail):
    end = threading.Event()
    with closing(Feed(PATIENT, Scripted([0, 4, *fault], [gate, 0, end]))) as feed:
        until(lambda: feed.next(0.01) is None and feed.state not in ("starting", "ok"))
        assert (feed.state, feed.detail) == (state, detail)
        gate.set()
        until(lambda: feed.state == "ok")
        assert (feed.next(60).seq, feed.detail) == (5, "")
        end.set()


@pytest.mark.parametrize("before", [[], [0]])
def test_silence_is_a_hang_and_closing_does_not_wait_for_it(gate, before):
    source = Scripted([*before, gate])
    with closing(Feed(CameraSettings(source="scripted", timeout_s=0.1), source)) as feed:
        until(lambda: feed.next(0.05) is None and feed.state == "hung")
        assert "scripted has given no frame" in feed.detail
    assert source.closings == 0


def test_a_reader_that_was_suspended_does_not_blame_the_source(gate):
    with closing(Feed(CameraSettings(timeout_s=0.1), Scripted([0, gate]))) as feed:
        assert feed.next(60)
        time.sleep(0.15)
        assert (feed.next(0.01), feed.state) == (None, "ok")
        gate.set()


def test_waking_ends_one_wait_and_only_the_time_waited_counts_toward_a_hang(gate):
    with closing(Feed(CameraSettings(timeout_s=10), Scripted([gate, 0, threading.Event()]))) as feed:
        feed.wake()
        assert feed.next(600) is None
        threading.Timer(0.05, feed.wake).start()
        assert (feed.next(600), feed.state) == (None, "starting")
        gate.set()
        assert (feed.next(600).seq, feed.state) == (0, "ok")


def test_a_source_that_says_it_has_hung_is_not_reopened(gate):
    source = Scripted([CameraError("hung", "stuck")], [0])
    with closing(Feed(PATIENT, source)) as feed:
        until(lambda: feed.next(0.01) is None and feed.state == "hung")
        assert (feed.next(0.1), source.closings) == (None, 1)


def test_closing_releases_the_source():
    source = Scripted(range(10**9))
    with closing(Feed(PATIENT, source)) as feed:
        assert feed.next(60)
    assert until(lambda: source.closings) == 1


def test_a_drivers_timestamp_is_used_only_if_it_is_on_our_clock():
    start = time.monotonic()
    assert capture_time_s(start - 0.02) == start - 0.02
    for foreign in (start - 3600, start + 3600, time.time()):
        assert start <= capture_time_s(foreign) <= time.monotonic()


def test_a_rate_too_low_to_time_a_blink_is_refused():
    assert msgspec.convert({"fps": 5}, CameraSettings).fps == 5
    with pytest.raises(msgspec.ValidationError, match=r">= 5.*fps"):
        msgspec.convert({"fps": 2}, CameraSettings)
