"""The page's scripts in Chromium, against a device that says what the test tells it to."""

import json
import threading
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from edge.control.responses import Response
from edge.web.page import Page
from edge.web.settings import WebSettings
from tests.rig.browser import tab

MARKUP = '<img src=x onerror="document.title=1"><b>Hi</b>'
TOKEN = "0123456789abcdef"
STATE = {
    "camera": "ok",
    "present": True,
    "mode": "active",
    "calibration": "calibrated",
    "calibration_error": 0.04,
    "zones_revision": 5,
    "profile": MARKUP,
    "profiles": [MARKUP],
    "problem": MARKUP,
}


class Device:
    def __init__(self, folder):
        self.requests, self.lag_ms, self.stopped = [], 0, threading.Event()
        self.page = Page(WebSettings(port=0, token=TOKEN), folder, self.answer, 0, False)
        self.page.publish("state", json.dumps(STATE).encode())
        self.answers = {
            "profile/list": {
                "active": MARKUP,
                "profiles": [{"name": MARKUP, "error": 0.04, "usable": True}],
                "preferences": {},
            },
            "zones/get": {"revision": 4, "zones": []},
            "zones/set": {"revision": 5},
            "calibration/finish": {
                "error": 0.04,
                "targets": [{"x": 0.08, "y": 0.92, "point": [0.3, 0.7], "error": 0.3, "used": True}],
            },
        }
        threading.Thread(target=self.beat).start()

    def answer(self, name, body, reply):
        request = json.loads(body)
        transaction = request.pop("transaction", None)
        self.requests.append((name, request))
        reply(Response("ok", self.answers.get(name, {}), transaction=transaction))

    def event(self, event_type, late_ms=0, **fields):
        uptime_ms = 1000 * time.monotonic() - late_ms - self.lag_ms
        event = {"event_type": event_type, "boot_id": "a", "uptime_ms": uptime_ms, **fields}
        self.page.publish("event", json.dumps(event).encode())

    def beat(self):
        while not self.stopped.wait(0.2):
            self.event("heartbeat")

    def close(self):
        self.stopped.set()
        self.page.close()


@pytest.fixture
def device(tmp_path):
    with closing(Device(tmp_path)) as running:
        yield running


@pytest.fixture
def page(browser, device):
    with tab(browser, f"{device.page.url}?token={TOKEN}", (960, 540)) as opened:
        yield opened


def test_markup_in_a_profile_name_stays_text(page):
    page.get_by_role("link", name="Profiles").click()
    for place in ("#status", "#profiles strong", "#settings-title", "#problem"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("main img, b").count() == 0


def test_late_selections_and_those_of_other_zones_are_dropped(page, device):
    page.get_by_role("link", name="Try").click()
    page.get_by_role("button", name="Open the board").click()
    page.locator("#said").evaluate("""(node) => {
        window.said = [];
        new MutationObserver(() => said.push(node.textContent)).observe(node, { childList: true });
    }""")
    while page.locator("#said").inner_text() != "Yes":
        device.event("dwell", late_ms=2000, zone="No", zones_revision=5)
        device.event("dwell", zone="No", zones_revision=4)
        device.event("switch_armed")
        device.event("long_blink", zone="Yes", zones_revision=5)
        page.wait_for_timeout(100)
    assert "No" not in page.evaluate("said")

    device.lag_ms = 2000
    expect(page.locator("#board-status")).to_contain_text("Link down")


def calibrate_quickly(page, name=""):
    page.evaluate(
        "() => { const wait = setTimeout; setTimeout = (act, ms) => wait(act, ms > 5000 ? ms : 20); }"
    )
    page.get_by_role("link", name="Calibrate", exact=True).click()
    expect(page.locator("#status")).to_contain_text("Tracking")
    page.get_by_label("Profile name").fill(name)
    page.get_by_role("button", name="Start calibration").click()


def test_a_new_name_is_saved_with_no_hands_and_bad_points_are_redone(page, device):
    calibrate_quickly(page, "anna")
    redo = page.get_by_role("button", name="Redo 6 bad points")
    expect(redo).to_be_visible()
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert device.requests[-2] == ("calibration/start", {"profile": "anna", "keep": True})

    device.requests.clear()
    redo.click()
    while ("calibration/cancel", {}) not in device.requests:
        page.wait_for_timeout(50)
    steps = [step for step in device.requests if step[0] != "calibration/cancel"]
    assert steps[:2] == [
        ("calibration/start", {"keep": True}),
        ("calibration/collect", {"x": 0.08, "y": 0.92}),
    ]
    assert [name for name, _ in steps].count("calibration/collect") == 6


def test_a_result_that_has_ended_is_not_saved(page, device):
    calibrate_quickly(page)
    expect(page.locator("#result")).to_be_visible()
    device.page.publish("state", json.dumps(STATE | {"profile": "ben", "calibration_error": 0.05}).encode())
    expect(page.locator("#status")).to_have_text("Tracking ben")
    page.get_by_label("Profile name").fill("anna")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Start again")
    assert not any("profile" in body for _, body in device.requests)


def beats(*times_s, late_ms=0):
    return [("heartbeat", 1000 * at, 1000 * at + late_ms, "a") for at in times_s]


STORIES = {
    "on time": ([*beats(0, 1), ("dwell", 1200, 1650, "a")], True),
    "late": ([*beats(0, 1), ("dwell", 1200, 1750, "a")], False),
    "no heartbeat yet": ([("dwell", 0, 0, "a")], False),
    "a backlog from the start": (
        [("heartbeat", 1000 * n, 9000 + n, "a") for n in range(4)] + [("dwell", 3100, 9005, "a")],
        False,
    ),
    "a lag that lasts": (
        [*beats(0, 1), *beats(*range(2, 60), late_ms=900), ("dwell", 59_100, 60_000, "a")],
        False,
    ),
    "recovered": ([*beats(0, 1), *beats(2, late_ms=900), *beats(3), ("dwell", 3100, 3100, "a")], True),
    "another boot": ([*beats(0, 1), ("dwell", 1200, 1200, "b")], False),
    "a day of drift": ([("heartbeat", 1000 * n, 1000.1 * n, "a") for n in range(86_400)], True),
}


def test_the_heartbeat_tells_what_is_late(page):
    judge = """async (stories) => {
        const { Heartbeat } = await import("./static/heartbeat.js");
        return JSON.parse(stories).map((story) => {
            const heartbeat = new Heartbeat();
            return story.map(([event_type, uptime_ms, now, boot_id]) =>
                heartbeat.isTimely({ event_type, uptime_ms, boot_id }, now)).at(-1);
        });
    }"""
    verdicts = page.evaluate(judge, json.dumps([story for story, _ in STORIES.values()]))
    assert dict(zip(STORIES, verdicts, strict=True)) == {
        name: timely for name, (_, timely) in STORIES.items()
    }


def test_every_label_gets_a_button_that_suits_the_error(page):
    cases = [(count, error) for count in (0, 1, 3, 4, 11, 100) for error in (0.01, 0.04, 0.07, 0.12, 0.5)]
    plan = """async (cases) => {
        const { layout } = await import("./static/layout.js");
        const labels = (length) => Array.from({ length }, (_, number) => String(number));
        return cases.map(([count, error]) => layout(labels(count), error, 1920, 1080));
    }"""
    for (count, error), board in zip(cases, page.evaluate(plan, cases), strict=True):
        labels = [cell["label"] for cells in board["pages"] for cell in cells if cell["label"].isdigit()]
        assert labels == [str(number) for number in range(count)]
        assert all(len(cells) <= board["columns"] * board["rows"] for cells in board["pages"])
        assert 1 / max(board["columns"], board["rows"]) >= min(4 * error, 0.5)
        assert board["roomy"] == (error < 0.125)
