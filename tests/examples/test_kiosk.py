"""The kiosk example in Chromium, with a real broker and the whole daemon."""

import threading
import time
from contextlib import ExitStack, closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bench.rig.actor import Actor
from bench.rig.broker import Broker
from bench.rig.subscriber import Subscriber
from tests.rig.browser import chromium, follow, tab
from tests.web.relay import Relay

KIOSK = Path(__file__).parents[2] / "examples/kiosk"
SCREEN = (960, 540)
# The demo's face looks up and aside, and its drawn irises move less than real ones: this screen suits it.
CONFIG = """preset = "kiosk"
[gaze]
screen_width_mm = 120
screen_height_mm = 268
camera_x = 0.31
camera_y = 0.75"""
pytestmark = pytest.mark.skipif(
    not (KIOSK / "mqtt.min.js").exists(), reason="run: make examples/kiosk/mqtt.min.js"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=KIOSK)) as files:
        threading.Thread(target=files.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}/"
        files.shutdown()


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker", passwords={"tablet": "pw"}, websockets=True) as running:
        yield running


def address(site, url, password="pw"):
    return f"{site}#broker={url}&device=test&user=tablet&password={password}"


@pytest.fixture
def visit(tmp_path, start_daemon, broker, site, browser):
    """Takes more lines of config. The page reaches the broker through `network`."""
    with ExitStack() as stack:

        def start(config=""):
            actor, url = Actor(tmp_path / "script"), broker.url.replace("//", "//tablet:pw@")
            start_daemon(url, "unused", config=f"{CONFIG}\n{config}", program=actor.program)
            network = stack.enter_context(closing(Relay(urlsplit(broker.ws_url).port)))
            app = stack.enter_context(Subscriber(broker.port, login=("tablet", "pw")))
            page = stack.enter_context(tab(browser, address(site, f"ws://127.0.0.1:{network.port}"), SCREEN))
            return Visit(page, actor, app, network)

        yield start


class Visit:
    def __init__(self, page, actor, app, network):
        self.page, self.actor, self.app, self.network = page, actor, app, network
        self.status = page.get_by_role("status")

    @property
    def state(self):
        return self.app.values("state")[-1]

    def stir(self):
        """As people do, so as not to be taken for a picture."""
        self.app.wait("state", present=True)
        for pose in ({"x": 0.54}, {"closed": True}, {}):
            self.actor.pose(**pose)
            time.sleep(0.15)

    def choose(self, name):
        """The eyes come from another column."""
        button = self.page.locator(f"#{name}")
        expect(button).to_be_visible()
        box = button.bounding_box()
        x = round((box["x"] + box["width"] / 2) / SCREEN[0])
        self.actor.look(0.5, 0.5)
        self.page.wait_for_timeout(700)
        self.actor.look(x, 0.5)


def test_a_visitor_who_ignores_the_dot_is_asked_again_and_a_stall_costs_them_nothing(visit):
    visitor = visit()
    page, actor, status = visitor.page, visitor.actor, visitor.status
    visitor.stir()
    actor.look(1 / 6, 0.5)  # At Tea.
    expect(status).to_contain_text("try that again")
    assert visitor.state["calibration"] == "none"
    follow(page, "#dot", actor.look)
    expect(page.get_by_role("main")).to_be_visible()
    visitor.app.wait("state", layer="kiosk")
    runs = {it["run"]["id"] for it in visitor.app.values("state") if it["run"]}

    visitor.network.stall()
    visitor.choose("Water")
    visitor.app.wait("event", event_type="dwell", zone="Water")
    expect(status).to_contain_text("connecting")
    visitor.network.mend()
    visitor.choose("Tea")
    expect(status).to_have_text("You chose Tea")
    assert {it["run"]["id"] for it in visitor.app.values("state") if it["run"]} == runs

    actor.pose(x=5)
    expect(status).to_have_text("Step up to begin")
    assert visitor.app.request("zones/get")["data"]["zones"] == []
    assert visitor.state["calibration"] == "none"
    visitor.app.request("mode/set", mode="paused")
    expect(status).to_contain_text("Eye control is switched off")


def test_with_column_dwell_a_visitor_needs_no_check_and_can_cancel_a_choice(visit):
    visitor = visit("column_dwell = true")
    orders = []
    visitor.page.on("console", lambda line: line.type == "info" and orders.append(line.text))
    visitor.stir()
    visitor.choose("Water")
    expect(visitor.status).to_have_text("You chose Water")
    visitor.choose("Cancel")
    expect(visitor.page.locator("#Tea")).to_be_visible()
    visitor.actor.look(0.5, 0.5)
    visitor.choose("Tea")
    expect(visitor.status).to_have_text("You chose Tea")
    expect(visitor.status).to_contain_text("Tea is on its way")
    assert orders == ["ordered Tea"]
    assert not any(it["run"] for it in visitor.app.values("state"))


def test_a_wrong_password_or_address_is_told_in_a_visitors_words(broker, site, browser):
    with tab(browser, address(site, broker.ws_url, "wrong"), SCREEN) as page:
        expect(page.get_by_role("status")).to_contain_text("its password is wrong")
    with tab(browser, site, SCREEN) as page:
        expect(page.get_by_role("status")).to_contain_text("not set up yet")
