"""Profiles, settings and notices in Chromium."""

import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from bench.rig.broker import free_port
from bench.rig.daemon import PUPILD
from edge.web.page import Page
from edge.web.pairing import FILE_NAME, Pairing, write_pairing
from edge.web.settings import WebSettings
from tests.rig.browser import tab
from tests.web.bedside import MARKUP, SMALL_PHONE, assert_accessible, button, go_to, is_uncovered, show_more

NAMES = ["山田　太郎", "ジョン・スミス", "علی‌رضا", "Gal·la", "Smith, John", "../up", MARKUP]
DWELL, WORDS = "Seconds to hold a look", "Words for the buttons"


def preferences_of(bedside, name):
    return next(it["preferences"] for it in bedside.ask("profile/list")["profiles"] if it["name"] == name)


def save(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def strike_twice(page, *events):
    """The events carry their own times, as a real device's do, so a busy machine cannot part them."""
    devtools, start_s = page.context.new_cdp_session(page), page.evaluate("Date.now()") / 1000
    for after_s in (0, 0.25):
        for event in events:
            kind = "Key" if "key" in event else "Mouse"
            devtools.send(f"Input.dispatch{kind}Event", {"timestamp": start_s + after_s, **event})
        page.wait_for_timeout(300)


def double_tap(page, target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    kinds = ("mousePressed", "mouseReleased")
    strike_twice(page, *({"type": kind, "button": "left", "clickCount": 1, **at} for kind in kinds))


def test_two_pages_follow_the_device_and_each_saves_only_its_own_edits(anna):
    first, second = anna.open("profiles"), anna.open("profiles")
    second.get_by_label("Point with").select_option("gaze+head")
    save(first, DWELL, "2.5")
    expect(first.locator("#notice")).to_have_text("Settings saved for Anna.")
    expect(second.get_by_label(DWELL)).to_have_value("2.5")
    expect(second.get_by_label("Point with")).to_have_value("gaze+head")
    show_more(second)
    assert_accessible(second)

    button(second, "Save").click()
    expect(first.get_by_label("Point with")).to_have_value("gaze+head")
    expect(first.get_by_label(DWELL)).to_have_value("2.5")
    expect(first.locator("#notice")).to_be_empty()

    go_to(first, "Try")
    go_to(second, "Try")
    first.get_by_label(WORDS).fill("Tea\n\n Coffee \n")
    expect(second.get_by_label(WORDS)).to_have_value("Tea\nCoffee")
    anna.add("Ben", labels=["Ball"])
    expect(first.get_by_label(WORDS)).to_have_value("Ball")
    first.get_by_label(WORDS).fill("Bat")
    first.reload()
    expect(second.get_by_label(WORDS)).to_have_value("Bat")


def test_a_new_person_gets_what_the_form_shows_and_nobody_else_changes(anna):
    anna.ask("profile/set", pointer="head", select_by="blink", smoothing=0.9)
    annas = preferences_of(anna, "Anna")
    page = anna.open("profiles")
    button(page, "Add a person").click()
    expect(page.get_by_label("By looking")).to_be_checked()
    expect(page.get_by_label("Point with")).to_have_value("gaze")
    page.get_by_label("Point with").select_option("head")
    expect(button(page, "Next: try it")).to_be_visible()
    save(page, "Their name", "anna")
    expect(page.locator("#notice")).to_contain_text("already")
    save(page, "Their name", "Ben")
    expect(page.locator("#settings-title")).to_have_text("Settings for Ben")
    assert preferences_of(anna, "Ben") == anna.ask("profile/list")["defaults"] | {"pointer": "head"}
    assert preferences_of(anna, "Anna") == annas

    for way, expected in [("By scanning", (1500, "dwell")), ("By a long blink", (None, "blink"))]:
        page.get_by_label(way).check()
        button(page, "Save").click()
        expect(button(page, "Save")).to_be_disabled()
        bens = preferences_of(anna, "Ben")
        assert (bens["scan_ms"], bens["select_by"]) == expected


def test_any_name_stays_text(anna):
    page = anna.open("profiles")
    for name in NAMES:
        page.evaluate("document.getElementById('add').click()")
        save(page, "Their name", name)
        expect(page.locator("#settings-title")).to_have_text(f"Settings for {name}")
    assert sorted(anna.state["profiles"]) == sorted(["Anna", *NAMES])
    assert page.locator("main img, b").count() == 0


def test_an_edit_is_marked_until_it_is_saved_and_its_loss_is_told(anna):
    page = anna.open("profiles")
    mark, notice = page.locator("#settings .unsaved-mark"), page.locator("#notice")
    anna.network.cut()
    expect(page.locator("#status")).to_contain_text("Link down")
    save(page, DWELL, "2")
    expect(notice).to_contain_text("no link")
    anna.network.mend()
    expect(notice).to_be_empty()
    expect(mark).to_have_text("Not saved yet")

    anna.fill_disk()
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("not saved")
    expect(mark).to_be_empty()
    expect(notice).to_be_empty()
    anna.fill_disk(False)

    page.get_by_label(DWELL).fill("3")
    go_to(page, "Try")
    expect(notice).to_contain_text("not saved yet")
    go_to(page, "Profile")
    anna.add("Ben")
    expect(notice).to_contain_text("The changes for Anna were not saved")
    expect(button(page, "Save")).to_be_disabled()
    assert [preferences_of(anna, name)["dwell_ms"] for name in ("Anna", "Ben")] == [2000, 1000]


def test_a_number_means_what_a_person_typed_or_is_refused(anna):
    page = anna.open("profiles")
    for typed, dwell_ms in [("1,5", 1500), (" ２．５ ", 2500), (",8", 800)]:
        save(page, DWELL, typed)
        anna.app.wait("state", lambda state: state["preferences"]["dwell_ms"] == dwell_ms)  # noqa: B023
    for typed in ("1,5,0", "1 5", "31", "soon"):
        save(page, DWELL, typed)
        message = page.get_by_label(DWELL).evaluate("(field) => field.validationMessage")
        assert message == "Type a number from 0.2 to 30."
    assert preferences_of(anna, "Anna")["dwell_ms"] == 800


def test_a_double_tap_or_key_is_one_action(anna):
    for name in ("Ben", "Cy"):
        anna.ask("profile/set", profile=name, create=True)
    page = anna.open("profiles")
    double_tap(page, button(page, "Use Cy"))
    expect(page.locator("#settings-title")).to_have_text("Settings for Cy")
    page.locator("#pause").focus()
    strike_twice(page, {"type": "keyDown", "key": "Enter", "text": "\r"})
    expect(page.locator("#status")).to_have_text("Paused")
    assert anna.ask("zones/get") and anna.state["mode"] == "paused"
    anna.ask("mode/set", mode="active")
    go_to(page, "Try")
    double_tap(page, button(page, "Open the board"))
    expect(page.locator("#said")).to_be_empty()
    button(page, "Close").click()
    expect(button(page, "Open the board")).to_be_focused()
    assert not any(it["profile"] == "Ben" or it["mode"] == "resting" for it in anna.app.values("state"))


def test_a_small_phone_shows_each_view_from_its_top_with_whole_names_and_plain_errors(anna):
    anna.add("Maximiliane Featherstonehaugh")
    page = anna.open("aim", SMALL_PHONE)
    for view in ("Calibrate", "Try", "Aim", "Profile"):
        show_more(page)
        page.evaluate("scrollTo(0, 9999)")
        go_to(page, view)
        assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [320, 0]
    lines = "(node) => Math.round(node.offsetHeight / parseFloat(getComputedStyle(node).lineHeight))"
    assert page.locator("#profiles strong", has_text="Maximiliane").evaluate(lines) <= 2
    show_more(page)
    save(page, "Shortest long blink", "5")
    expect(page.locator("#notice")).to_have_text(
        "The shortest long blink (5 s) must be shorter than the longest (2.5 s)."
    )
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    assert is_uncovered(button(page, "Pause"))


def test_a_saved_trace_replays(anna):
    page = anna.open("try")
    show_more(page)
    assert_accessible(page)
    with page.expect_download() as download:
        button(page, "Save a trace").click()
    done = subprocess.run([*PUPILD, "replay", download.value.path()], capture_output=True, text=True)
    assert done.returncode == 0 and "arrived" in done.stdout, done.stderr


@pytest.mark.parametrize("restarts", [False, True])
def test_a_revoked_tab_keeps_nothing(browser, tmp_path, restarts):
    port, token = free_port(), "0123456789abcdef"
    write_pairing(
        tmp_path, Pairing(host="127.0.0.1", page_port=port, token=token, broker_port=None, broker_password="")
    )
    with (
        closing(Page(WebSettings(port=0), tmp_path, print)) as server,
        tab(browser, f"http://127.0.0.1:{port}/?token={token}") as page,
    ):
        server.publish("call", {"active": True, "reason": "zone"}, 0)
        expect(page.locator("header .call")).to_be_visible()
        (tmp_path / FILE_NAME).unlink()
        if restarts:
            server.close()
        else:
            expect(page.get_by_role("heading", level=1)).to_have_text("This link does not open the device")
        expect(page.locator("header .call")).to_have_count(0)
