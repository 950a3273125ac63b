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
from edge.protocol.messages import Conventions, Info
from edge.protocol.responses import Response
from edge.sample import Sample
from edge.sources.frame import Frame
from edge.transport import View
from edge.web.page import Page
from edge.web.settings import WebSettings

NOBODY = View(Frame(np.full((480, 640), 128, np.uint8), 0, 0), Sample(0, 640, 480, "no_face"))
INFO = Info(1, "1.0", "test", "boot", "default", {}, None, Conventions(0, False))


def echo(name, body, reply):
    reply(Response("ok", len(body)))


@pytest.fixture
def page(tmp_path):
    with closing(Page(WebSettings(port=0), tmp_path, echo)) as running:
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
page = Page(WebSettings(port=0), pathlib.Path(sys.argv[1]), print)
page.publish("state", {}, 0)
print("aiohttp" in sys.modules, "asyncio" in sys.modules)
browser = http.client.HTTPConnection(page.url.split("/")[2])
browser.request("GET", "/")
print(browser.getresponse().status, "aiohttp" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert output.split() == ["False", "False", "200", "True"]


def test_with_no_viewer_frames_never_wake_the_pages_thread(page):
    page.publish("info", INFO, 0)
    thread = [thread for thread in threading.enumerate() if thread.name == "page"][-1]
    turns = Path(f"/proc/self/task/{thread.native_id}/schedstat")

    def sleeps_through_frames():
        before = turns.read_text()
        for seq in range(30):
            page.publish("gaze", {}, 0)
            page.publish("view", NOBODY, seq)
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
        with closing(Page(WebSettings(port=port), tmp_path, print)) as page:
            page.publish("state", {}, 0)
            page.publish("view", NOBODY, 0)
    assert page.url is None
    assert f"port {port}" in caplog.text and "in use" in caplog.text


def test_a_damaged_pairing_leaves_the_local_page_working(tmp_path, caplog):
    (tmp_path / "pairing.json").write_text("{")
    with closing(Page(WebSettings(port=0), tmp_path, echo)) as page, view(page) as viewer:
        viewer.send("request/x {}")
        assert hear(viewer)[0] == "response/x"
    assert "pairing.json" in caplog.text


def test_a_newcomer_gets_the_last_state_and_no_old_event(page):
    page.publish("state", {"mode": "paused"}, 0)
    page.publish("state", {"mode": "active"}, 0)
    page.publish("event", {"event_type": "dwell"}, 0)
    with view(page) as viewer:
        assert hear(viewer) == ("state", {"mode": "active"})
        page.publish("event", {"event_type": "blink"}, 0)
        assert hear(viewer) == ("event", {"event_type": "blink"})


def test_only_the_asker_hears_the_answer_even_to_a_request_too_large(page):
    with view(page) as asker, view(page) as other:
        for browser, size in ((other, 2), (asker, 300_000)):
            browser.send("request/zones/set " + " " * size)
            assert hear(browser) == (
                "response/zones/set",
                {"status": "ok", "data": size, "transaction": None},
            )
        page.publish("pupils", {}, 0)
        page.publish("gaze", {}, 0)
        assert hear(other)[0] == "gaze"


def test_a_state_arrives_before_what_follows_it(page):
    with view(page) as viewer:
        viewer.send("request/x {}")
        hear(viewer)
        topics = ["state", "event", "call", "state", "event"]
        for topic in topics:
            page.publish(topic, {}, 0)
        assert [hear(viewer)[0] for _ in topics] == topics


def test_a_picture_is_made_only_when_asked_for(page):
    page.publish("info", INFO, 0)
    with view(page) as viewer:
        hear(viewer)
        viewer.send("picture")
        viewer.send("request/nonsense {}")
        hear(viewer)
        page.publish("view", NOBODY, 0)
        assert hear(viewer)[0] == "picture"
        page.publish("view", NOBODY, 1)
        page.publish("gaze", {}, 0)
        assert hear(viewer)[0] == "gaze"


def test_a_stuck_browser_is_dropped_and_costs_another_nothing(page):
    padding = "x" * 50_000
    with view(page, max_queue=1) as stuck, view(page) as lively:
        lively.send("request/x {}")
        hear(lively)
        for number in range(800):
            page.publish("event", [number, padding], 0)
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
    page.publish("gaze", {}, 0)
    socket.create_server(("127.0.0.1", port)).close()
