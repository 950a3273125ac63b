"""A new or upgraded device in Chromium, from aiming the camera to a first word."""

import re
import subprocess
import time

from playwright.sync_api import expect

from bench.rig.daemon import PUPILD, ROOT
from bench.rig.waiting import until
from tests.rig.browser import tab
from tests.web.bedside import (
    LAPTOP,
    PROGRAMMERS_WORDS,
    Bedside,
    assert_accessible,
    button,
    go_to,
    start_run,
    wait,
)

COUNT_PRESSES = "window.presses = 0; addEventListener('pointerdown', () => presses++, true);"


def test_a_carer_reaches_the_persons_own_word_in_eight_presses_and_plain_words(bedside):
    page = bedside.open("", script=COUNT_PRESSES)
    bedside.follow_targets(page)

    def read_and_press(name):
        control = page.get_by_role("main").get_by_text(name, exact=True).locator("visible=true")
        expect(control).to_be_visible()
        assert not PROGRAMMERS_WORDS.search(page.locator("body").inner_text())
        assert_accessible(page)
        control.click()

    read_and_press("Next: say who it is for")
    expect(page.get_by_label("By looking")).to_be_checked()
    page.get_by_label("Their name").click()
    page.keyboard.type("Cara")
    page.get_by_label("Either way").click()
    read_and_press("Next: calibrate")
    page.evaluate("document.getElementById('count').value = 5")  # The usual 16 take no more presses.
    read_and_press("Start calibration")
    expect(page.locator("#standing")).to_have_text("Saved as Cara, and in use.")
    bedside.actor.look(0.5, 0.5)
    read_and_press("Next: try it")
    page.get_by_label("Words for the buttons").click()
    page.keyboard.press("Control+A")
    page.keyboard.type("Tea, please")
    read_and_press("Open the board")
    expect(page.locator("#board-status")).to_have_text(re.compile("Tracking Cara|^Look"))
    bedside.say(page, "Tea, please")
    assert page.evaluate("presses") == 8
    assert bedside.state["preferences"]["select_by"] == "both"


def test_an_upgraded_device_asks_once_how_the_person_selects(tmp_path, browser):
    with Bedside(tmp_path, browser, ROOT / "tests/control/state_v1") as bedside:
        page = bedside.open("profiles")
        expect(page.locator("#ask-select-by")).to_contain_text("How should anna select?")
        expect(page.get_by_label("Either way")).to_be_checked()
        assert_accessible(page)
        button(page, "Only by looking").click()
        expect(page.get_by_label("By looking")).to_be_checked()
        expect(page.locator("#ask-select-by")).to_be_hidden()
        button(page, "Wake").click()  # It was left resting.
        until(lambda: bedside.state["mode"] == "active")


def test_a_person_shows_how_they_close_their_eyes_and_tries_the_call(bedside):
    bedside.add("Ben", call_closures=3)
    before = bedside.state["preferences"]
    page = bedside.open("try")
    expect(page.locator("#how-to-call")).to_contain_text("3 times in a row, for about a second each")
    button(page, "Show how Ben closes their eyes").click()
    for step, words in enumerate(["Now close your eyes", "Once more", "Once more"]):
        wait(page, lambda: (run := bedside.state["run"]) and (run["step"], run["measuring"]) == (step, True))  # noqa: B023
        expect(page.locator("#prompt")).to_contain_text(words)
        bedside.hold_eyes_shut(1)
    expect(page.locator("#prompt")).to_contain_text("Look down")
    bedside.actor.look(0.5, 1)
    assert_accessible(page)
    expect(page.locator("#prompt")).to_contain_text("Now try the call")
    bedside.actor.look(0.5, 0.5)
    until(lambda: bedside.state["run"]["measuring"])
    for _ in range(3):
        time.sleep(0.6)
        bedside.hold_eyes_shut(1)
    notice = until(lambda: bedside.state["notice"])
    assert notice["code"] == "closures_set" and bedside.state["preferences"] != before
    expect(page.locator("#notice")).to_have_text(notice["text"])
    expect(page.locator("header .call")).to_be_hidden()


def test_the_advice_is_true_of_the_picture(bedside):
    page = bedside.open("aim")
    for pose, advice in [
        ({"scale": 1.0, "y": 0.28}, "Tilt the camera up"),
        ({"closed": True}, "Both eyes are shut"),
        ({"x": 5}, "No face found"),
        ({"x": 0}, "Part of the face is out of the picture"),
        ({"scale": 1.0, "y": 0.45, "roll_deg": 180}, "upside down"),
        ({"scale": 0.8, "y": 0.58}, "Well aimed"),
    ]:
        bedside.actor.pose(**pose)
        expect(page.locator("#advice")).to_contain_text(advice)
    expect(page.locator("#closer")).to_contain_text("camera closer")
    assert_accessible(page)
    bedside.actor.look(0.5, 0.5)
    expect(page.locator("#closer")).to_be_hidden()
    expect(page.locator("#left-state")).to_contain_text("open")

    button(page, "Pause").click()
    expect(page.locator("#no-picture")).to_have_text("Paused")
    expect(page.locator("#advice")).to_be_empty()


def test_the_demos_face_can_be_calibrated_and_follows_the_pointer(browser, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, subprocess.Popen([*PUPILD, "demo"], stdout=output, cwd=ROOT) as demo:
        try:
            url = until(lambda: re.search(r"http://\S+/", log.read_text()))[0]
            with tab(browser, f"{url}#calibrate", LAPTOP) as page:
                expect(page.locator("#demo")).to_be_visible()
                start_run(page, "Grace", 2)
                expect(page.locator("#standing")).to_have_text("Saved as Grace, and in use.")
                go_to(page, "Try")
                button(page, "Open the board").click()
                expect(page.locator("#board")).to_be_visible()
                expect(page.locator("#board-status")).to_contain_text(re.compile("Tracking|Look"))
                for label in ("Call for help", "Yes"):
                    button(page, label).hover()
                    page.wait_for_timeout(500)
                expect(page.locator("#said")).to_have_text("Yes")
        finally:
            demo.terminate()
