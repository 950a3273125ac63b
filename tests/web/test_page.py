import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from bench.rig.waiting import until
from edge.control.controller import Controller
from edge.gaze.settings import GazeSettings
from edge.sample import Sample
from edge.sources.frame import Frame
from edge.web.page import Page
from edge.web.settings import WebSettings

IMAGE = np.full((480, 640), 128, np.uint8)
NOBODY = Sample(0, 640, 480, "no_face")


@pytest.fixture
def controller(tmp_path):
    with closing(Controller(GazeSettings(), tmp_path, "camera")) as running:
        yield running


@pytest.fixture
def page(tmp_path, controller):
    with closing(Page(WebSettings(port=0), tmp_path, controller.submit, 0, False)) as running:
        yield running


def view(page, **options):
    return connect(page.url.replace("http", "ws") + "live", proxy=None, open_timeout=60, **options)


def hear(viewer):
    topic, _, payload = viewer.recv(60).partition(" ")
    return topic, json.loads(payload)


def test_the_server_is_not_imported_until_a_browser_comes(tmp_path):
    script = """
import http.client, pathlib, sys
from edge.web.page import Page, WebSettings
page = Page(WebSettings(port=0), pathlib.Path(sys.argv[1]), print, 0, False)
page.publish("state", b"{}")
print("aiohttp" in sys.modules, "asyncio" in sys.modules)
browser = http.client.HTTPConnection(page.url.split("/")[2])
browser.request("GET", "/")
print(browser.getresponse().status, "aiohttp" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert output.split() == ["False", "False", "200", "True"]


def test_with_no_viewer_frames_never_wake_the_pages_thread(page):
    thread = [thread for thread in threading.enumerate() if thread.name == "page"][-1]
    turns = Path(f"/proc/self/task/{thread.native_id}/schedstat")

    def sleeps_through_frames():
        before = turns.read_text()
        for seq in range(30):
            page.publish("gaze", b"{}")
            page.show(Frame(IMAGE, seq, seq), NOBODY)
            time.sleep(0.01)
        return turns.read_text() == before

    until(sleeps_through_frames)
    with view(page, max_queue=None) as viewer:
        viewer.send("picture")
        until(lambda: not sleeps_through_frames())
    until(sleeps_through_frames)


def test_a_port_in_use_is_logged_and_nothing_else(tmp_path, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with closing(Page(WebSettings(port=port), tmp_path, print, 0, False)) as page:
            page.publish("state", b"{}")
            page.show(Frame(IMAGE, 0, 0), NOBODY)
    assert page.url is None and not page.watched
    assert f"port {port}" in caplog.text and "in use" in caplog.text


def test_a_damaged_pairing_leaves_the_local_page_working(tmp_path, caplog):
    (tmp_path / "pairing.json").write_text("{")
    with closing(Page(WebSettings(port=0), tmp_path, print, 0, False)) as page, view(page):
        until(lambda: page.watched)
    assert "pairing.json" in caplog.text


def test_a_newcomer_gets_the_last_state_and_no_old_event(page):
    page.publish("state", b'{"mode": "paused"}')
    page.publish("state", b'{"mode": "active"}')
    page.publish("event", b'{"event_type": "dwell"}')
    with view(page) as viewer:
        assert hear(viewer) == ("state", {"mode": "active"})
        assert page.watched
        page.publish("event", b'{"event_type": "blink"}')
        assert hear(viewer) == ("event", {"event_type": "blink"})
    until(lambda: not page.watched)


def test_requests_reach_the_controller_and_only_the_asker_hears_back(page, controller):
    with view(page) as asker, view(page) as other:
        asker.send("request/nonsense {}")
        assert hear(asker)[1]["status"] == "error"
        asker.send("request/zones/set " + " " * 300_000)
        assert "too large" in hear(asker)[1]["error"]
        asker.send('request/mode/set {"mode": "paused", "transaction": 7}')
        until(lambda: controller.step(None, time.monotonic()).state.mode == "paused")
        topic, response = hear(asker)
        assert (topic, response["status"], response["transaction"]) == ("response/mode/set", "ok", 7)
        page.publish("gaze", b"{}")
        assert hear(other)[0] == "gaze"


def test_a_picture_is_made_only_when_asked_for(page):
    with view(page) as viewer:
        viewer.send("picture")
        viewer.send("request/nonsense {}")
        hear(viewer)
        page.show(Frame(IMAGE, 0, 0), NOBODY)
        assert hear(viewer)[0] == "picture"
        page.show(Frame(IMAGE, 30, 1), NOBODY)
        page.publish("gaze", b"{}")
        assert hear(viewer)[0] == "gaze"


def test_a_stuck_browser_is_dropped_and_costs_another_nothing(page):
    padding = "x" * 50_000
    with view(page, max_queue=1) as stuck, view(page) as lively:
        for number in range(800):
            page.publish("event", json.dumps([number, padding]).encode())
            assert hear(lively)[1][0] == number
        heard = 0
        with pytest.raises(ConnectionClosed):
            while hear(stuck):
                heard += 1
        assert heard < 800


def test_too_many_browsers_are_refused(page):
    with ExitStack() as stack:
        for _ in range(16):
            stack.enter_context(view(page))
        with pytest.raises(InvalidStatus, match="503"), view(page):
            pass


def test_closing_drops_the_browsers_and_frees_the_port(page):
    port = int(page.url.split(":")[2].strip("/"))
    with view(page) as viewer:
        page.close()
        with pytest.raises(ConnectionClosed):
            hear(viewer)
    page.publish("gaze", b"{}")
    socket.create_server(("127.0.0.1", port)).close()
