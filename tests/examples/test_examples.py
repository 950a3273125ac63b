"""Each example, run as its docstring says."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager

import cv2
import pytest

from bench.rig.actor import Actor
from bench.rig.daemon import ROOT
from bench.rig.waiting import until
from edge import Client
from edge.demo.face import LEFT_PUPIL, photograph_path, pose_at, render
from tests.client.story import calibrate

EXAMPLES = ROOT / "examples"
WITH_MOCK_PINS = """
import runpy, sys, threading, time
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

def carer():
    input()
    while not pins.pin(17).state:
        time.sleep(0.01)
    print("heard the buzzer", flush=True)
    pins.pin(27).drive_low()

pins = Device.pin_factory = MockFactory()
threading.Thread(target=carer, daemon=True).start()
del sys.argv[0]
runpy.run_path(sys.argv[0])
"""


@contextmanager
def running(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


def test_the_subscriber_prints_pupils(broker, start_daemon):
    start_daemon(broker.url, photograph_path())
    with running("subscriber.py", "127.0.0.1", broker.port) as lines:
        device, _, _, x, y, *_ = next(line for line in lines if "left" in line).split()
    assert device == "test"
    assert (float(x), float(y)) == pytest.approx(LEFT_PUPIL, abs=4)


def test_the_library_tracks_a_video(tmp_path):
    pictures = [render(pose_at(number / 10)) for number in range(12)]
    video = cv2.VideoWriter(
        str(tmp_path / "face.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480), False
    )
    for picture in pictures:
        video.write(picture.image)
    video.release()
    with running("video.py", tmp_path / "face.avi") as lines:
        rows = list(csv.DictReader(lines))
    assert [float(row["time_s"]) for row in rows] == pytest.approx([number / 10 for number in range(12)])
    for row, picture in list(zip(rows, pictures, strict=True))[2:]:
        assert (float(row["right_x"]), float(row["right_y"])) == pytest.approx(picture.right, abs=5)


def test_the_switch_acts_on_a_dwell_but_not_on_a_late_one(tmp_path, broker, subscriber, start_daemon):
    actor, marks = Actor(tmp_path / "script"), tmp_path / "marks"
    start_daemon(broker.url, "unused", program=actor.program)
    flags = ("--host", "127.0.0.1", "--port", broker.port, "test", "sh", "-c", f"echo >>{marks}")
    with Client(broker.url, "test") as client, running("dwell_switch.py", *flags) as lines:
        calibrate(client, actor)
        assert "link up\n" in lines
        actor.look(0.9, 0.5)
        assert "selected\n" in lines
        until(marks.exists)

        subscriber.clear()
        actor.look(0.1, 0.5)
        subscriber.wait("event", event_type="zone_leave")
        time.sleep(1)
        subscriber.clear()
        actor.look(0.9, 0.5)
        subscriber.wait("event", event_type="zone_enter")
        broker.freeze()
        assert "link down\n" in lines
        time.sleep(0.5)
        broker.thaw()
        assert next(line for line in lines if "link" not in line) == "dropped a late selection\n"
    assert marks.read_text() == "\n"


def test_the_buzzer_sounds_until_its_button_clears_the_call(broker, start_daemon):
    daemon = start_daemon(broker.url, photograph_path(), config="camera.fps = 10")
    command = [sys.executable, "-c", WITH_MOCK_PINS, EXAMPLES / "buzzer.py", "--broker", broker.url, "test"]
    with (
        Client(broker.url, "test") as client,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as buzzer,
    ):
        try:
            assert "quiet\n" in buzzer.stdout
            client.request("call/raise")
            assert "calling\n" in buzzer.stdout
            print("press", file=buzzer.stdin, flush=True)
            assert "heard the buzzer\n" in buzzer.stdout and "quiet\n" in buzzer.stdout
            assert not client.messages("call").get().active
            client.request("mode/set", mode="paused")
            assert "cannot call\n" in buzzer.stdout
            daemon.kill()
            assert "not heard\n" in buzzer.stdout
        finally:
            buzzer.kill()
