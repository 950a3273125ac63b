"""Runs and their results in Chromium, with things going wrong in the middle."""

import re
import subprocess

from playwright.sync_api import expect

from bench.rig.daemon import PUPILD, ROOT
from bench.rig.waiting import until
from tests.rig.browser import tab
from tests.web.bedside import LAPTOP, MARKUP, assert_accessible, button, go_to, start_run, wait


def in_phase(bedside, phase):
    return lambda: (bedside.state["run"] or {}).get("phase") == phase


def test_a_run_outlasts_a_lost_face_and_link_and_a_worse_redo_does_not_displace_it(anna):
    anna.ask("profile/set", eye="left", dwell_ms=4000)
    anna.ask("zones/set", zones=[{"name": "app", "x": 0, "y": 0, "width": 1, "height": 1, "dwell_ms": 500}])
    page = anna.open("calibrate")
    assert_accessible(page)
    anna.follow_targets(page)
    anna.gaze = lambda x, y: anna.actor.look(*((0.6, 0.6) if max(x, y) < 0.2 else (x, y)))  # One stray look.
    start_run(page, MARKUP, 9)
    anna.app.messages[:] = anna.app.on("state")

    expect(page.locator("#progress")).to_contain_text("2 of")
    anna.hide_face()
    expect(page.locator("#prompt")).to_contain_text("Waiting for the face")
    assert_accessible(page)
    wait(page, lambda: not anna.state["present"])
    anna.show_face()
    expect(page.locator("#progress")).to_contain_text("5 of")
    anna.network.cut()
    expect(page.locator("#prompt")).to_contain_text("Link down")
    anna.network.mend()
    wait(page, in_phase(anna, "check"))
    assert not anna.events("dwell")

    expect(page.locator("#standing")).to_have_text(f"Saved as {MARKUP}, and in use.")
    report = wait(page, lambda: anna.state["candidate"])["report"]
    expect(page.locator("#result-title")).to_have_text(report["quality"].capitalize())
    expect(page.locator("#supports")).to_contain_text("{columns} × {rows} buttons".format(**report["grid"]))
    expect(page.locator("#errors .button-size")).to_have_count(
        report["grid"]["columns"] * report["grid"]["rows"]
    )
    assert page.locator("main img, b").count() == 0
    assert_accessible(page)

    before = wait(page, lambda: anna.state["calibration_error"])
    anna.gaze = lambda x, y: anna.actor.look(0.5, 0.5)
    page.get_by_role("button", name=re.compile(r"Redo \d+ bad point")).click()
    wait(page, lambda: (anna.state["notice"] or {}).get("code") == "kept_better")
    expect(page.locator("#run-notice")).to_contain_text("kept")
    assert anna.state["calibration_error"] == before
    go_to(page, "Profiles")
    expect(page.get_by_label("Dwell time")).to_have_value("1")
    expect(page.get_by_label("Eye to follow")).to_have_value("auto")


def test_replacing_takes_a_press_and_the_result_waits_for_it(anna):
    before = anna.state["calibration_error"]
    page, other = anna.open("calibrate"), anna.open("calibrate")
    anna.follow_targets(page)
    start_run(page, "Anna", 5)
    expect(other.locator("#other")).to_contain_text("under way")
    expect(other.locator("#standing")).to_have_text("Not in use yet.")
    expect(page.locator("#targets")).to_be_hidden()

    anna.hide_face()
    wait(page, lambda: not anna.state["present"])
    page.reload()
    anna.ask("profile/set", dwell_ms=3000, eye="right")
    expect(button(page, "Replace Anna")).to_be_visible()
    anna.ask("profile/set", eye="auto")
    page.get_by_label("Profile name").fill("Anna")
    page.keyboard.press("Enter")
    expect(page.locator("#targets")).to_be_visible()
    button(page, "Stop").click()
    assert anna.state["calibration_error"] == before

    anna.ask("profile/set", eye="right")
    anna.fill_disk()
    button(page, "Replace Anna").click()
    expect(other.locator("#standing")).to_have_text("In use for Anna, but not saved yet.")
    expect(other.locator("#problem")).to_contain_text("not saved")
    anna.fill_disk(False)
    expect(other.locator("#standing")).to_have_text("Saved as Anna, and in use.")
    expect(other.locator("#problem")).to_be_hidden()
    assert anna.state["calibration_error"] != before
    assert (anna.state["preferences"]["dwell_ms"], anna.state["preferences"]["eye"]) == (3000, "right")

    anna.ask("profile/set", eye="auto")
    button(other, "Undo").click()
    until(lambda: anna.state["calibration_error"] == before)
    expect(page.locator("#result")).to_be_hidden()


def test_a_run_that_is_left_changes_nothing_and_says_so(anna):
    before = anna.state["calibration_error"]
    page = anna.open("aim")
    go_to(page, "Calibrate")
    anna.follow_targets(page)
    for phase, leave in [
        ("check", page.reload),
        ("target", lambda: page.keyboard.press("Escape")),
        ("target", page.go_back),
    ]:
        start_run(page, "Eve", 5)
        wait(page, in_phase(anna, phase))
        leave()
        until(lambda: anna.state["run"] is None, timeout_s=8)  # Sooner than the device gives up by itself.
        go_to(page, "Calibrate")
        expect(page.locator("#targets")).to_be_hidden()
        expect(page.locator("#run-notice")).to_contain_text("stopped")
        assert (anna.state["profiles"], anna.state["calibration_error"]) == (["Anna"], before)


def test_a_carer_steps_a_child_through_two_lively_targets(bedside):
    page = bedside.open("calibrate")
    bedside.follow_targets(page)
    page.get_by_label("A lively star").check()
    page.get_by_label("I press a key").check()
    page.get_by_label("head movement").check()
    start_run(page, "", 2)
    expect(page.locator("#targets")).to_have_class(re.compile("lively"))
    page.wait_for_timeout(2500)
    assert not any((state["run"] or {}).get("measuring") for state in bedside.app.values("state"))
    for step in (1, 2):
        expect(page.locator("#progress")).to_contain_text(f"{step} of")
        page.wait_for_timeout(700)
        page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_contain_text("move the head")
    while page.locator("#targets").is_visible():
        page.evaluate("document.getElementById('skip').click()")
        page.wait_for_timeout(200)

    bedside.ask("profile/set", profile="Anna", create=True)
    page.get_by_label("Save it under this name").fill("Anna")
    expect(page.locator("#taken")).to_contain_text("Anna has a profile already")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Anna")
    page.get_by_label("Save it under this name").fill("Smith, John")
    page.keyboard.press("Enter")
    expect(page.locator("#standing")).to_have_text("Saved as Smith, John, and in use.")
    assert [each["error"] for each in bedside.ask("profile/list")["profiles"] if each["name"] == "Anna"] == [
        None
    ]


def test_the_demos_face_can_be_calibrated_and_follows_the_pointer(browser, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, subprocess.Popen([*PUPILD, "demo"], stdout=output, cwd=ROOT) as demo:
        try:
            url = until(lambda: re.search(r"http://\S+/", log.read_text()))[0]
            with tab(browser, f"{url}#calibrate", LAPTOP) as page:
                expect(page.locator("#demo")).to_be_visible()
                start_run(page, "Grace", 5)
                expect(page.locator("#standing")).to_have_text("Saved as Grace, and in use.")
                go_to(page, "Try")
                button(page, "Open the board").click()
                expect(page.locator("#board")).to_be_visible()
                for label in ("Yes", "No"):
                    button(page, label).hover()
                    page.wait_for_timeout(500)
                expect(page.locator("#said")).to_have_text("No")
        finally:
            demo.terminate()
