"""Runs and their results in Chromium, with things going wrong in the middle."""

import re
import time

from playwright.sync_api import expect

from bench.rig.waiting import until
from tests.web.bedside import (
    MARKUP,
    PROGRAMMERS_WORDS,
    SMALL_PHONE,
    assert_accessible,
    button,
    go_to,
    is_uncovered,
    show_more,
    start_run,
    wait,
)

# The device waits two minutes for a face, which is too long for a test.
IMPATIENT = "from edge.control import run; run.CALIBRATION = run.CALIBRATION._replace(stuck_s=4)"


def in_phase(bedside, phase):
    return lambda: (bedside.state["run"] or {}).get("phase") == phase


def error_of(bedside, name):
    return next(it["error"] for it in bedside.state["people"] if it["name"] == name)


def skip_the_rest(bedside):
    until(lambda: bedside.state["run"])
    while run := bedside.state["run"]:
        bedside.ask("calibration/skip", step=run["step"])
        time.sleep(0.1)


def copy_annas_calibration(bedside, name):
    bedside.ask("calibration/start", profile=name, keep=True)
    bedside.ask("calibration/finish")


def test_a_run_outlasts_a_lost_face_and_link_and_a_worse_redo_does_not_displace_it(anna):
    anna.ask("profile/set", eye="left", dwell_ms=4000)
    page = anna.open("calibrate")
    anna.follow_targets(page)
    start_run(page, MARKUP, 5)
    anna.ask("zones/set", zones=[{"name": "app", "x": 0, "y": 0, "width": 1, "height": 1, "dwell_ms": 500}])

    expect(page.locator("#progress")).to_contain_text("2 of")
    anna.hide_face()
    expect(page.locator("#prompt")).to_contain_text("Waiting for the face")
    assert_accessible(page)
    wait(page, lambda: not anna.state["present"])
    anna.show_face()
    expect(page.locator("#progress")).to_contain_text("4 of")
    anna.network.cut()
    expect(page.locator("#prompt")).to_contain_text("Link down")
    anna.network.mend()
    wait(page, in_phase(anna, "check"))
    anna.ask("calibration/skip", step=anna.state["run"]["step"])
    assert not anna.events("dwell")

    expect(page.locator("#standing")).to_have_text(f"Saved as {MARKUP}, and in use.")
    report = wait(page, lambda: anna.state["candidate"])["report"]
    expect(page.locator("#result-title")).to_have_text(f"{MARKUP}: {report['quality'].capitalize()}")
    expect(page.locator("#supports")).to_contain_text("{columns} × {rows} buttons".format(**report["grid"]))
    expect(page.locator("#errors .button-size")).to_have_count(
        report["grid"]["columns"] * report["grid"]["rows"]
    )
    assert page.locator("main img, b").count() == 0
    assert (anna.state["preferences"]["eye"], anna.state["preferences"]["dwell_ms"]) == ("auto", 1000)

    before = wait(page, lambda: anna.state["calibration_error"])
    page.get_by_role("button", name=re.compile(r"Redo \d+ target")).click()
    expect(page.locator("#targets")).to_be_visible()
    skip_the_rest(anna)
    expect(page.locator("#notice")).to_contain_text("kept")
    assert anna.state["calibration_error"] == before


def test_a_result_waits_for_a_press_and_its_card_is_about_the_person_named(anna):
    copy_annas_calibration(anna, "Sam")
    before = error_of(anna, "Sam")
    page, other = anna.open("calibrate", SMALL_PHONE), anna.open("calibrate")
    anna.follow_targets(page)
    start_run(page, "sam", 2)
    expect(other.locator("#other")).to_contain_text("under way")
    expect(page.locator("#standing")).to_have_text("Not in use yet.")
    assert is_uncovered(page.locator("#result-title"))

    page.reload()
    anna.ask("profile/set", dwell_ms=3000)
    expect(button(page, "Replace Sam's")).to_be_visible()
    assert error_of(anna, "Sam") == before
    anna.fill_disk()
    button(page, "Add to Sam").click()
    expect(other.locator("#standing")).to_have_text("In use for Sam, but not saved yet.")
    expect(other.locator("#problem")).to_contain_text("not saved")
    anna.fill_disk(False)
    expect(other.locator("#standing")).to_have_text("Saved as Sam, and in use.")
    expect(other.locator("#problem")).to_be_hidden()
    expect(other.locator("#supports")).to_contain_text(
        "{columns} × {rows} buttons".format(**anna.state["grid"])
    )
    expect(button(other, "Undo Sam's calibration")).to_be_visible()

    start_run(other, "Zed", 2)
    skip_the_rest(anna)
    expect(other.locator("#notice")).to_contain_text("Zed")
    assert not PROGRAMMERS_WORDS.search(other.locator("#notice").inner_text())
    expect(other.locator("#result")).to_be_hidden()

    start_run(page, "Sam", 1)
    page.get_by_role("button", name="Replace Sam's").click()
    until(lambda: error_of(anna, "Sam") != before)
    assert anna.state["preferences"]["dwell_ms"] == 3000
    button(other, "Undo Sam's calibration").click()
    until(lambda: error_of(anna, "Sam") == before)
    expect(other.locator("#notice")).to_contain_text("Sam's last calibration is undone")


def test_undo_names_whose_calibration_it_is_touches_only_that_and_can_be_redone(anna):
    anna.ask("profile/set", profile="Cara", create=True)
    copy_annas_calibration(anna, "Cara")
    error = error_of(anna, "Cara")
    anna.add("Ben")
    page = anna.open("calibrate")
    start_run(page, "", 1)
    page.get_by_role("button", name="Use without saving").click()
    expect(page.locator("#standing")).to_contain_text("In use until the person leaves")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)

    anna.ask("profile/select", profile="Ben")
    go_to(page, "Profile")
    cara = page.get_by_role("listitem").filter(has_text="Cara")
    title = page.locator("#profiles-title")  # It takes the focus when the device has answered.
    expect(page.get_by_role("button", name="Undo")).to_have_text(["Undo Cara's last calibration"])
    button(page, "Undo Cara's last calibration").click()
    expect(title).to_be_focused()
    expect(cara).to_contain_text("Not calibrated")
    assert anna.state["profile"] == "Ben" and error_of(anna, "Anna") is not None
    button(page, "Redo Cara's last calibration").press("Enter")
    expect(title).to_be_focused()
    until(lambda: error_of(anna, "Cara") == error)

    page.once("dialog", lambda question: question.accept())
    button(page, "Delete Cara").press("Enter")
    expect(title).to_be_focused()
    button(page, "Bring Cara back").press("Enter")
    expect(cara).to_contain_text("Calibrated")
    assert error_of(anna, "Cara") == error


def test_a_run_that_is_left_changes_nothing_and_says_so_on_the_view_that_is_open(anna):
    before = anna.state["people"]
    page = anna.open("aim", SMALL_PHONE)
    go_to(page, "Calibrate")
    for leave in (page.reload, button(page, "Stop").click, page.go_back):
        start_run(page, "Eve", 5)
        wait(page, in_phase(anna, "target"))
        leave()
        until(lambda: anna.state["run"] is None, timeout_s=8)  # Sooner than the device gives up by itself.
        expect(page.locator("#notice")).to_contain_text("stopped")
        expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
        assert anna.state["people"] == before
    expect(page).to_have_title("Aim · pupild")


def test_a_carer_steps_a_child_through_lively_targets_by_key(anna):
    page = anna.open("calibrate")
    anna.follow_targets(page)
    show_more(page)
    for option in ("A lively star", "I press a key", "Add a step"):
        page.get_by_label(option).check()
    start_run(page, "", 5)
    expect(page.locator("#prompt")).to_contain_text("look at the star")
    button(page, "Skip").click()
    for step in (1, 2):
        wait(page, lambda: anna.state["run"]["step"] == step)  # noqa: B023
        if step == 2:
            page.mouse.click(300, 400)
        page.wait_for_timeout(700)
        assert not anna.state["run"]["measuring"]
        page.keyboard.press("Space")
    wait(page, lambda: anna.state["run"]["step"] == 3)
    for step in (3, 4):
        anna.ask("calibration/skip", step=step)
    expect(page.locator("#prompt")).to_contain_text("move the head")
    wait(page, lambda: anna.state["run"]["measuring"])
    skip_the_rest(anna)
    assert [it["used"] for it in anna.state["candidate"]["report"]["targets"]] == [
        False,
        True,
        True,
        False,
        False,
    ]

    page.reload()
    page.get_by_role("button", name=re.compile(r"Redo \d+ target")).click()
    expect(page.locator("#targets")).to_have_class(re.compile("lively"))
    expect(button(page, "Next")).to_be_visible()
    page.keyboard.press("Escape")

    page.get_by_label("Save it under this name").fill("anna")
    expect(page.locator("#taken")).to_contain_text("Anna has a calibration already")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("already")
    page.get_by_label("Save it under this name").fill("Smith, John")
    page.keyboard.press("Enter")
    expect(page.locator("#standing")).to_have_text("Saved as Smith, John, and in use.")


def test_a_result_lost_to_a_restart_and_a_run_lost_to_an_absence_are_told_truly(bedside):
    page = bedside.open("calibrate")
    start_run(page, "", 1)
    expect(page.locator("#standing")).to_have_text("Not in use yet.")
    go_to(page, "Try")
    bedside.restart(prelude=IMPATIENT)
    expect(page.locator("#notice")).to_contain_text("restarted before the result was saved")

    go_to(page, "Calibrate")
    bedside.hide_face()
    start_run(page, "Eve", 5)
    expect(page.locator("#notice")).to_contain_text(re.compile("Eve.* face"))
    expect(page.locator("#targets")).to_be_hidden()
