import csv
import os
import socket
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygaze._eyetracker.opengaze import OpenGazeTracker

from bench.bridge import ends
from bench.rig.waiting import until
from edge import Client
from edge.client.bridges.opengaze import Conversation


@pytest.fixture
def port(broker, device):
    with ends.open_gaze(broker.url) as (bridge, number):
        yield number
        assert bridge.poll() is None


def connect(port, *groups):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    with connection:
        file = connection.makefile("rwb")
    for group in groups:
        file.write(f'<SET ID="ENABLE_SEND_{group}" STATE="1" />\r\n'.encode())
        file.flush()
        assert file.readline() == f'<ACK ID="ENABLE_SEND_{group}" STATE="1" />\r\n'.encode()
    return file


def test_pygaze_records_every_point_and_a_marker(device, port, tmp_path):
    tracker = OpenGazeTracker(port=port, logfile=tmp_path / "log.tsv")
    points = [(number / 50, 1 - number / 50) for number in range(1, 41)]
    try:
        tracker.start_recording()
        until(lambda: device.frame(0.5, 0.5, calibrated=False) or tracker.sample() == (0.5, 0.5))
        tracker.log("trial 1: salt & <pepper> é")
        device.frame(None, None)
        for point in points:
            device.frame(*point)
        until(lambda: tracker.sample() == pytest.approx(points[-1]))
        assert tracker.pupil_size() is None
    finally:
        tracker.close()
    with (tmp_path / "log.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    valid = [row for row in rows if row["BPOGV"] == "1"]
    assert [(float(row["BPOGX"]), float(row["LPOGY"])) for row in valid] == [pytest.approx(p) for p in points]
    assert (float(valid[0]["LPCX"]), float(valid[0]["RPCX"]), float(valid[0]["RPCY"])) == (0.6, 0.4, 0.5)
    assert [row["USER"] for row in rows if row["USER"] != "0"] == ["trial 1: salt & <pepper> é"]


@pytest.mark.skipif(
    "PSYCHOPY_PYTHON" not in os.environ, reason="set PSYCHOPY_PYTHON to a Python with PsychoPy"
)
def test_psychopy_records_the_point(device, port, tmp_path):
    command = [os.environ["PSYCHOPY_PYTHON"], Path(__file__).with_name("psychopy_reader.py"), str(port)]
    with ends.virtual_screen() as display:
        env = {"DISPLAY": display, "HOME": str(tmp_path), "PATH": os.environ["PATH"]}
        with subprocess.Popen(command, env=env, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as psychopy:
            until(lambda: device.frame(0.25, 0.1) or psychopy.poll() is not None, "PsychoPy", 150)
            (line,) = (line for line in psychopy.stdout if line.startswith("gaze"))
    assert [float(word) for word in line.split()[1:]] == pytest.approx([-0.5, 0.8, -0.5, 0.8, 0])


def test_junk_and_a_reader_that_has_stopped_hold_nobody_up(device, port):
    groups = ("POG_FIX", "POG_LEFT", "POG_RIGHT", "EYE_LEFT", "EYE_RIGHT", "PUPIL_LEFT", "DATA")
    with (
        connect(port, *groups),
        connect(port) as junk,
        connect(port, "TIME_TICK", "POG_BEST", "DATA") as good,
    ):
        for line in (b"\xff\x00<\n", b'<SET ID="CALIBRATE_START" STATE="1" />\r\n', b"x" * 4096):
            junk.write(line)
            junk.flush()
            assert junk.readline().startswith(b"<NACK ")
        assert junk.readline() == b""

        for number in range(200):
            for _ in range(20):
                device.frame(number, 0)
            assert any(f'BPOGX="{number}.0'.encode() in line for line in good)

        sent_s = time.perf_counter()
        device.frame(-1, 0)
        record = ElementTree.fromstring(next(line for line in good if b'"-1.0' in line))
        assert int(record.get("TIME_TICK")) / 1e9 == pytest.approx(sent_s, abs=0.1)


@given(st.binary() | st.text().map(lambda text: f'<SET ID="USER_DATA" VALUE="{text}" />'.encode()))
def test_whatever_is_sent_the_answers_and_records_are_one_line_of_xml(line):
    conversation = Conversation(Client(device_id="test"))
    for name in (b"USER_DATA", b"DATA"):
        conversation.answer(b'<SET ID="ENABLE_SEND_%s" STATE="1"/>' % name)
    for text in (conversation.answer(line), conversation.record({})):
        assert text.isascii() and len(text.splitlines()) == 1
        assert ElementTree.fromstring(text).tag in ("ACK", "NACK", "REC")
