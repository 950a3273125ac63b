"""The kiosk example in Chromium, with a real broker and the whole daemon."""

import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bench.rig.actor import Actor
from bench.rig.broker import Broker
from bench.rig.waiting import until
from edge import Client
from tests.rig.browser import chromium, tab

KIOSK = Path(__file__).parents[2] / "examples/kiosk"
SCREEN = (960, 540)
# The demo's face looks upward, and its drawn irises move less than real ones: this screen suits it.
CONFIG = 'preset = "kiosk"\n[gaze]\nscreen_width_mm = 120\nscreen_height_mm = 268\ncamera_y = 0.75'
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


def address(site, broker, password="pw"):
    return f"{site}#broker={broker.ws_url}&device=test&user=tablet&password={password}"


def choose(page, actor, x):
    """Blink as people do, and look from the middle column to another."""

    def blinks_until_offered():
        actor.pose(closed=True)
        time.sleep(0.2)
        actor.look(0.5, 0.5)
        time.sleep(2)
        return (
            page.get_by_role("main").is_visible() and "Blink" not in page.get_by_role("status").text_content()
        )

    until(blinks_until_offered)
    expect(page.get_by_role("status")).to_contain_text("look away and back")
    time.sleep(0.5)
    actor.look(x, 0.5)


def with_login(broker):
    return broker.url.replace("//", "//tablet:pw@")


def test_a_visitor_looks_at_one_dot_chooses_and_leaves_a_clean_kiosk(
    tmp_path, start_daemon, broker, site, browser
):
    actor = Actor(tmp_path / "script")
    start_daemon(with_login(broker), "unused", config=CONFIG, program=actor.program)
    with tab(browser, address(site, broker), SCREEN) as page, Client(with_login(broker), "test") as client:
        status = page.get_by_role("status")
        choose(page, actor, 0)
        expect(status).to_have_text("You chose Tea")
        actor.look(0.5, 0)
        time.sleep(2.5)
        assert status.text_content() == "You chose Tea"
        assert client.request("zones/get").zones == ()

        actor.pose(x=5)
        expect(status).to_have_text("Step up to begin")
        actor.look(0.5, 0.5)
        expect(status).to_have_text("Look at the dot")

        client.request("mode/set", mode="paused")
        expect(status).to_contain_text("Eye control is switched off")
        expect(page.locator("#dot")).to_be_hidden()
        broker.kill()
        expect(status).to_contain_text("connecting")


def test_with_column_dwell_a_visitor_chooses_with_no_calibration(
    tmp_path, start_daemon, broker, site, browser
):
    actor = Actor(tmp_path / "script")
    start_daemon(with_login(broker), "unused", config=f"{CONFIG}\ncolumn_dwell = true", program=actor.program)
    with tab(browser, address(site, broker), SCREEN) as page, Client(with_login(broker), "test") as client:
        choose(page, actor, 1)
        assert next(client.messages("state")).calibration == "none"
        expect(page.get_by_role("status")).to_have_text("You chose Water")


def test_a_wrong_password_or_address_is_told_in_a_visitors_words(broker, site, browser):
    with tab(browser, address(site, broker, "wrong"), SCREEN) as page:
        expect(page.get_by_role("status")).to_contain_text("its password is wrong")
    with tab(browser, site, SCREEN) as page:
        expect(page.get_by_role("status")).to_contain_text("not set up yet")
