"""`pupild record` as a process, with a real broker."""

import csv
import gzip
import json
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from msgspec.structs import replace

from bench.bridge.device import StandIn
from bench.record import INFO
from bench.rig.actor import Actor
from bench.rig.daemon import PUPILD, ROOT
from bench.rig.waiting import until
from edge import Client
from edge.protocol import encode
from edge.protocol.events import Dwell


@contextmanager
def recording(folder, broker, *flags, **options):
    command = [*PUPILD, "record", folder, "--broker", broker.url, *flags]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def device(broker, subscriber):
    subscriber.client.publish("pupild/test/info", encode(replace(INFO, boot_id="stand-in")), 1, retain=True)
    with StandIn(broker.url, beat_s=0.1) as running:
        yield running


def samples(folder):
    (path,) = folder.rglob("*_physio.tsv.gz")
    return [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()]


def events(folder):
    with next(folder.rglob("*_events.tsv")).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def play(device, seconds, stop=lambda: False):
    """Frames at a camera's pace, each at another point."""
    for seq in range(round(seconds * 50)):
        if not stop():
            device.frame(seq * 0.618 % 1, seq * 0.414 % 1)
            time.sleep(0.02)


def test_it_loads_no_model_and_no_daemon():
    heavy = {"numpy", "cv2", "ai_edge_litert", "edge.daemon", "edge.control.device"}
    code = f"import sys, edge.cli.record; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == ""


def test_from_the_real_daemon_to_a_heat_map(tmp_path, broker, subscriber, start_daemon, validate):
    actor, folder = Actor(tmp_path / "script"), tmp_path / "my study"
    config = "[gaze]\nscreen_width_mm = 300\nscreen_height_mm = 200"
    start_daemon(broker.url, "unused", program=actor.program, config=config)
    subscriber.wait("gaze", lambda gaze: gaze["x"] is not None)
    with recording(folder, broker) as process, Client(broker.url, "test") as client:
        assert "Recording" in process.stderr.readline()
        for x in (0.1, 0.9, 0.1):
            client.request("mark", label=f"look at {x}")
            actor.look(x, 0.5)
            subscriber.clear()
            subscriber.wait("event", event_type="fixation")
            subscriber.wait("gaze", count=12)
        process.terminate()
        assert process.wait(30) == 0 and "Saved" in process.stderr.read()
    assert validate(folder) == []
    screen = json.loads(next(folder.rglob("*_events.json")).read_bytes())["StimulusPresentation"]
    assert screen["ScreenSize"] == [0.3, 0.2] and 0.2 < screen["ScreenDistance"] < 0.4
    assert b"fixation" in gzip.decompress(next(folder.rglob("*_physioevents.tsv.gz")).read_bytes())

    command = [sys.executable, ROOT / "examples/heat_map.py", folder, tmp_path / "map.png"]
    fixations = list(csv.DictReader(subprocess.check_output(command, text=True).splitlines()))
    marks_ms = [float(row["onset"]) * 1000 for row in events(folder) if row["trial_type"] == "mark"]
    left, right, again = (
        next(int(it["x"]) for it in fixations if int(it["onset_ms"]) > ms) for ms in marks_ms
    )
    assert right - left > 200 > abs(again - left)
    assert (tmp_path / "map.png").stat().st_size > 5000


def test_a_kill_loses_under_a_second_and_a_late_selection_is_kept(tmp_path, broker, device, validate):
    folder = tmp_path / "study"
    with recording(folder, broker, "--device-id", "test") as process:
        assert "Recording" in process.stderr.readline()
        started_s = time.monotonic()
        device.event(Dwell("Tea", 1))  # Before the link is known to be alive.
        play(device, 2)
        played_s = time.monotonic() - started_s
        process.kill()
    assert len(samples(folder)) / 100 > played_s - 1
    assert events(folder)[-1]["label"] == "Tea"
    assert validate(folder) == []


def test_a_full_disk_ends_it_with_a_whole_data_set(tmp_path, broker, device, validate):
    folder, limit = tmp_path / "study", 3000
    with recording(
        folder, broker, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    ) as process:
        play(device, 60, stop=lambda: process.poll() is not None)
        assert process.wait(30) == 1 and "cannot write to" in process.stderr.read()
    assert len(samples(folder)) > 100
    assert validate(folder) == []


def test_an_outage_is_a_gap_in_one_run(tmp_path, broker, subscriber, start_daemon):
    start_daemon(broker.url, "unused", program=Actor(tmp_path / "script").program)
    subscriber.wait("gaze")
    folder = tmp_path / "study"

    def seen():
        try:
            return "".join("." if row[1] == "n/a" else "x" for row in samples(folder))
        except (EOFError, gzip.BadGzipFile):  # It was read in the middle of a write.
            return ""

    with recording(folder, broker, "--device-id", "test") as process:
        assert "Recording" in process.stderr.readline()
        until(lambda: "xxx" in seen())
        broker.kill()
        broker.start()
        until(lambda: "." * 30 in seen().strip("."), "samples on both sides of a gap")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_what_goes_wrong_is_named(tmp_path, broker, device):
    (tmp_path / "file").touch()
    with ExitStack() as stack:
        typo = stack.enter_context(recording(tmp_path / "study", broker, "--device-id", "tset"))
        file = stack.enter_context(recording(tmp_path / "file", broker))
        assert "the devices heard are: 'test'" in typo.stderr.readline()
        typo.terminate()
        assert typo.wait(30) == 1 and "nothing was recorded" in typo.stderr.read()
        assert file.wait(30) == 2 and "is a file" in file.stderr.read()
