"""Profiles, settings and notices in Chromium."""

import subprocess

from playwright.sync_api import expect

from bench.rig.daemon import PUPILD
from bench.rig.waiting import until
from tests.web.bedside import MARKUP, assert_accessible, button, go_to

NAMES = ["山田　太郎", "ジョン・スミス", "علی‌رضا", "Gal·la", "Smith, John", "../up", MARKUP]


def add(page, name):
    page.get_by_label("New profile").fill(name)
    page.keyboard.press("Enter")


def double_tap(page, target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    at = {
        "x": box["x"] + box["width"] / 2,
        "y": box["y"] + box["height"] / 2,
        "button": "left",
        "clickCount": 1,
    }
    # The taps carry their own times, as a real screen's do, so a busy machine cannot part them.
    devtools, start_s = page.context.new_cdp_session(page), page.evaluate("Date.now()") / 1000
    for after_s in (0, 0.25):
        for kind in ("mousePressed", "mouseReleased"):
            devtools.send("Input.dispatchMouseEvent", {"type": kind, "timestamp": start_s + after_s, **at})
        page.wait_for_timeout(300)


def test_two_pages_follow_the_device_and_each_saves_only_its_own_edits(anna):
    first, second = anna.open("profiles"), anna.open("profiles")
    assert_accessible(first)
    second.get_by_label("Point with").select_option("gaze+head")
    first.get_by_label("Dwell time").fill("2.5")
    first.keyboard.press("Enter")
    expect(first.locator("#notice")).to_have_text("Settings saved for Anna.")
    expect(second.get_by_label("Dwell time")).to_have_value("2.5")
    expect(second.get_by_label("Point with")).to_have_value("gaze+head")

    button(second, "Save settings").click()
    expect(first.get_by_label("Point with")).to_have_value("gaze+head")
    expect(first.get_by_label("Dwell time")).to_have_value("2.5")
    expect(first.locator("#notice")).to_be_empty()

    go_to(first, "Try")
    go_to(second, "Try")
    first.get_by_label("Labels").fill("Tea\n\n Coffee \n")
    expect(second.get_by_label("Labels")).to_have_value("Tea\nCoffee")
    anna.ask("profile/set", profile="Ben", create=True, labels=["Ball"])
    anna.ask("profile/select", profile="Ben")
    expect(first.get_by_label("Labels")).to_have_value("Ball")


def test_adding_keeps_the_settings_takes_any_name_and_refuses_a_taken_one(bedside):
    page = bedside.open("profiles")
    page.get_by_label("Dwell time").fill("4")
    add(page, "Anna")
    expect(page.locator("#settings-title")).to_have_text("Settings for Anna")
    expect(page.get_by_label("Dwell time")).to_have_value("4")
    for name in NAMES:
        add(page, name)
        expect(page.locator("#settings-title")).to_have_text(f"Settings for {name}")
        expect(page.get_by_label("Dwell time")).to_have_value("1")
    add(page, "Anna")
    expect(page.locator("#notice")).to_contain_text("already")
    assert bedside.state["profile"] == MARKUP and page.locator("main img, b").count() == 0

    bedside.restart()
    page.once("dialog", lambda question: question.accept())
    expect(page.locator("#status")).not_to_contain_text("Link down")
    button(page, "Delete Anna").click()
    until(lambda: sorted(bedside.state["profiles"]) == sorted(NAMES))
    expect(page.locator("#profiles li")).to_have_count(len(NAMES))


def test_a_double_tap_is_one_action(anna):
    for name in ("Ben", "Cy"):
        anna.ask("profile/set", profile=name, create=True)
    page = anna.open("profiles")
    double_tap(page, button(page, "Use Cy"))
    expect(page.locator("#settings-title")).to_have_text("Settings for Cy")
    double_tap(page, button(page, "Pause"))
    expect(page.locator("#status")).to_have_text("Paused")
    button(page, "Resume").click()
    go_to(page, "Try")
    double_tap(page, button(page, "Open the board"))
    expect(page.locator("#said")).to_be_empty()
    button(page, "Close").click()
    go_to(page, "Calibrate")
    double_tap(page, button(page, "Start calibration"))
    expect(page.locator("#targets")).to_be_visible()
    assert "Ben" not in [state["profile"] for state in anna.app.values("state")]
    modes = [state["mode"] for state in anna.app.values("state")]
    assert "resting" not in modes and anna.state["notice"] is None
    expect(page.locator("#notice")).to_be_empty()


def test_a_notice_lasts_while_it_is_true(anna):
    page = anna.open("profiles")
    anna.network.cut()
    expect(page.locator("#status")).to_contain_text("Link down")
    button(page, "Save settings").click()
    expect(page.locator("#notice")).to_contain_text("link")
    anna.network.mend()
    expect(page.locator("#notice")).to_be_empty()

    anna.fill_disk()
    page.get_by_label("Dwell time").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("not saved")
    expect(page.locator("#notice")).to_be_empty()
    anna.fill_disk(False)
    expect(page.locator("#problem")).to_be_hidden()

    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_have_text("Settings saved for Anna.")
    page.get_by_label("Dwell time").fill("3")
    expect(page.locator("#notice")).to_be_empty()


def test_a_small_phone_shows_whole_names_plain_errors_and_pause(bedside):
    bedside.ask("profile/set", profile="Maximiliane Featherstonehaugh", create=True)
    bedside.ask("profile/select", profile="Maximiliane Featherstonehaugh")
    page = bedside.open("aim", (320, 568))
    for view in ("Aim", "Calibrate", "Try", "Profiles"):
        go_to(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    lines = "(node) => Math.round(node.offsetHeight / parseFloat(getComputedStyle(node).lineHeight))"
    assert page.locator("#profiles strong").evaluate(lines) <= 2
    page.get_by_label("Shortest long blink").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_have_text(
        "The shortest long blink (5 s) must be shorter than the longest (2.5 s)."
    )
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    expect(button(page, "Pause")).to_be_in_viewport(ratio=1)


def test_a_saved_trace_replays(anna):
    page = anna.open("try")
    assert_accessible(page)
    with page.expect_download() as download:
        button(page, "Save a trace").click()
    done = subprocess.run([*PUPILD, "replay", download.value.path()], capture_output=True, text=True)
    assert done.returncode == 0 and "arrived" in done.stdout, done.stderr
