"""Each example, run as its docstring says."""

import csv
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import cv2
import pytest
from playwright.sync_api import expect

from bench.rig.broker import Broker
from bench.rig.daemon import ROOT
from bench.rig.waiting import until
from edge.demo.face import LEFT_PUPIL, photograph_path, pose_at, render
from tests.rig.actor import Actor
from tests.rig.browser import chromium, follow, tab

EXAMPLES = ROOT / "examples"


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
    with running("dwell_switch.py", *flags) as lines:
        subscriber.wait("state", present=True, zones_revision=1)
        subscriber.request("calibration/start")
        for x, y in [*product((0.9, 0.1), (0.1, 0.9)), (0.5, 0.5)]:
            actor.look(x, y)
            time.sleep(0.2)
            assert subscriber.request("calibration/collect", x=x, y=y)["status"] == "ok"
        assert subscriber.request("calibration/finish")["status"] == "ok"
        subscriber.wait("gaze", lambda gaze: gaze["x"], calibrated=True, count=5)

        actor.look(0.9, 0.5)
        assert "selected\n" in lines
        until(marks.exists)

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


@pytest.mark.skipif(
    not (EXAMPLES / "kiosk/mqtt.min.js").exists(), reason="run: make examples/kiosk/mqtt.min.js"
)
def test_the_kiosk_calibrates_a_visitor_and_takes_a_choice(tmp_path, start_daemon):
    actor = Actor(tmp_path / "script")
    files = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES / "kiosk")
    )
    threading.Thread(target=files.serve_forever, args=(0.05,), daemon=True).start()
    with files, Broker(tmp_path / "broker", passwords={"tablet": "pw"}, websockets=True) as broker:
        url = f"http://127.0.0.1:{files.server_port}/#broker={broker.ws_url}&device=test&user=tablet&password=pw"
        start_daemon(broker.url.replace("//", "//tablet:pw@"), "unused", program=actor.program)
        with chromium() as browser, tab(browser, url, (960, 540)) as page:
            follow(page, "#dot", actor.look)
            expect(page.get_by_role("status")).to_have_text("Hold your gaze on your choice")
            actor.look(0.1, 0.5)
            expect(page.get_by_role("status")).to_have_text("You chose Tea")
            broker.kill()
            expect(page.get_by_role("status")).to_have_text("Link down")
        files.shutdown()
