"""The page in real Chromium, on the whole daemon with the shipped models and a scripted face."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from edge.gaze.limits import ANCHOR_S
from tests.rig.actor import Actor
from tests.rig.browser import PHONE, follow, tab
from tests.rig.daemon import PUPILD, ROOT
from tests.rig.waiting import until

MARKUP = '<img src=x onerror="document.title=1"><b>Hi</b>'
APP_ZONES = [{"name": "app", "x": 0, "y": 0, "width": 1, "height": 1}]


@pytest.fixture
def actor(tmp_path):
    return Actor(tmp_path / "script")


@pytest.fixture
def daemon(broker, start_daemon, actor):
    started = start_daemon(broker.url, "unused", program=actor.program)
    started.wait_log("the setup page is at")
    return started


def look_at(actor, page, name):
    box, window = page.get_by_role("button", name=name, exact=True).bounding_box(), page.viewport_size
    actor.look(
        (box["x"] + box["width"] / 2) / window["width"], (box["y"] + box["height"] / 2) / window["height"]
    )


@pytest.mark.timeout(400)
def test_aim_calibrate_and_select_by_dwell(browser, subscriber, daemon, actor):
    with tab(browser, f"http://127.0.0.1:{daemon.web_port}/") as page:
        actor.pose(scale=1.0, y=0.28)
        expect(page.locator("#advice")).to_contain_text("Tilt the camera up")
        actor.look(0.5, 0.5)
        expect(page.locator("#advice")).to_contain_text("Well aimed")
        expect(page.locator("#left-state")).to_contain_text("open")

        assert subscriber.request("zones/set", zones=APP_ZONES)["status"] == "ok"
        page.get_by_role("link", name="Next: calibrate").click()
        follow(page, "#target", actor.look)
        page.get_by_label("Targets", exact=True).select_option("3")
        page.get_by_role("button", name="Start calibration").click()
        expect(page.locator("#result")).to_be_visible()
        assert not [event for event in subscriber.values("event") if event["event_type"] == "dwell"]
        assert float(page.locator("#check-error").inner_text().rstrip("%")) < 15
        expect(page.locator("#errors g")).to_have_count(9 + 5)
        expect(page.locator("#fps")).to_have_text(re.compile(r"\d"))

        page.get_by_label("Profile name").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("profile's name")
        page.get_by_label("Profile name").fill("Zoë")
        page.keyboard.press("Enter")
        subscriber.wait("state", profile="Zoë", calibration="calibrated")

        page.get_by_role("link", name="Try").click()
        page.get_by_label("Labels").fill(f"Yes\n{MARKUP}\nNo")
        actor.look(0.2, 0.2)
        page.get_by_role("button", name="Open the board").click()
        subscriber.wait("event", event_type="zone_enter", zone="Yes")
        expect(page.locator("#dot")).to_be_visible()
        # On new zones the daemon first notes where the gaze rests. Only a move from there can dwell.
        page.wait_for_timeout(3000 * ANCHOR_S)
        look_at(actor, page, MARKUP)
        expect(page.locator("#said")).to_have_text(MARKUP)
        assert subscriber.wait("event", event_type="dwell", zone=MARKUP)
        assert page.locator("#board img, #board b").count() == 0

        look_at(actor, page, "Rest")
        expect(page.locator("#board-status")).to_have_text("Resting")
        page.get_by_role("button", name="Wake").press("Enter")
        expect(page.locator("#board-status")).to_have_text("Tracking Zoë")
        actor.pose(x=5)
        expect(page.locator("#board-status")).to_have_text("No face in view")
        expect(page.locator("#dot")).to_be_hidden()

        page.get_by_role("button", name="Close").click()
        until(lambda: subscriber.request("zones/get")["data"]["zones"] == APP_ZONES)


def test_profiles_pause_and_a_restart_on_a_phone(browser, broker, subscriber, start_daemon, daemon, actor):
    subscriber.wait("state")
    subscriber.request("profile/set", profile="anna", dwell_ms=1500, create=True)
    with tab(browser, f"http://127.0.0.1:{daemon.web_port}/", PHONE) as page:
        for view in ("Calibrate", "Try", "Aim", "Profiles"):
            page.get_by_role("navigation").get_by_role("link", name=view).press("Enter")
            expect(page).to_have_title(f"{view} · pupild")
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]

        page.get_by_role("button", name="Use anna").press("Enter")
        expect(page.get_by_label("Dwell time")).to_have_value("1.5")
        page.get_by_label("Shortest long blink").fill("3")
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("must be below")
        page.get_by_label("Shortest long blink").fill("0.9")
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_have_text("Settings saved for anna.")
        assert subscriber.request("profile/list")["data"]["preferences"]["long_blink_min_ms"] == 900

        page.get_by_role("button", name="Pause").press("Enter")
        expect(page.locator("#status")).to_have_text("Paused")
        daemon.stop()
        expect(page.locator("#status")).to_contain_text("Link down")
        start_daemon(
            broker.url, "unused", program=actor.program, env={"PUPILD_WEB": daemon.env["PUPILD_WEB"]}
        )
        expect(page.locator("#status")).to_have_text("Paused")

        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Delete anna").press("Enter")
        expect(page.locator("#no-profiles")).to_be_visible()
        page.get_by_label("New profile").fill("ben")
        page.keyboard.press("Enter")
        subscriber.wait("state", profile="ben")


def test_the_demos_face_can_be_calibrated_and_follows_the_pointer(browser, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, subprocess.Popen([*PUPILD, "demo"], stdout=output, cwd=ROOT) as demo:
        try:
            url = until(lambda: re.search(r"http://\S+/", log.read_text()))[0]
            with tab(browser, f"{url}#calibrate", (1280, 720)) as page:
                expect(page.locator("#demo")).to_be_visible()
                page.get_by_label("Profile name").fill("Grace")
                page.get_by_label("Targets", exact=True).select_option("3")
                page.get_by_role("button", name="Start calibration").click()
                expect(page.locator("#notice")).to_have_text("Saved as Grace, and in use.")
                page.get_by_role("link", name="Try").click()
                page.get_by_label("Labels").fill("Yes\nNo\nMaybe")
                page.get_by_role("button", name="Open the board").click()
                # New zones select nothing until the gaze has moved, so it goes to and fro.
                while page.locator("#said").inner_text() != "Maybe":
                    for label, hold_ms in (("No", 600), ("Maybe", 2000)):
                        page.get_by_role("button", name=label, exact=True).hover()
                        page.wait_for_timeout(hold_ms)
        finally:
            demo.terminate()
