"""The board in Chromium, used by eye."""

import re

import pytest
from playwright.sync_api import expect

from bench.rig.waiting import until
from tests.web.bedside import MARKUP, assert_accessible, button, wait

APP_ZONES = [{"name": "app", "x": 0, "y": 0, "width": 1, "height": 1}]
# A browser with these voices, which notes what it is asked to say, and whether in a tap.
VOICES = """
    window.spoken = [];
    window.voices = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = ({ text, voice }) => spoken.push([text, voice?.lang ?? null, window.event?.type]);
    window.tones = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) { tones++; start.call(this, at); };
"""


def is_ready(bedside, page, name="Anna"):
    expect(page.locator("#board-status")).to_have_text(re.compile(f"Tracking {name}|^Look"))
    until(lambda: bedside.state["layer"], "the board's layer")


def choose(bedside, page, label):
    """From the bar, where the eyes rest between choices."""
    bedside.actor.look(0.5, 0.5)
    page.wait_for_timeout(600)
    bedside.look_at(page, label)


def test_it_works_with_no_hands_through_a_reload_a_restart_and_an_outage(anna):
    anna.ask("profile/set", labels=["Yes", MARKUP])
    page = anna.open("try")
    button(page, "Open the board").click()

    def outage():
        anna.network.cut()
        expect(page.locator("#board-status")).to_contain_text("Link down")
        anna.network.mend()

    for label, upset in [(MARKUP, page.reload), ("Yes", anna.restart), (MARKUP, outage)]:
        until(lambda: anna.state["layer"])
        upset()
        is_ready(anna, page)
        choose(anna, page, label)
        expect(page.locator("#said")).to_have_text(label)
    assert page.locator("#board img, #board b").count() == 0
    assert_accessible(page)

    anna.hide_face()
    expect(page.locator("#board-status")).to_have_text("No face in view")
    expect(page.locator("#dot")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page).to_have_title("Try · pupild")
    until(lambda: anna.state["layer"] is None)


def test_a_look_past_the_edge_takes_the_edge_button(anna):
    page = anna.open("board")
    is_ready(anna, page)
    anna.actor.look(-0.08, -0.08)
    expect(page.locator("#said")).to_have_text("Yes")
    gaze = anna.app.values("gaze")[-1]
    assert min(gaze["x"], gaze["y"]) < 0


def test_an_app_gets_its_zones_back_whatever_becomes_of_the_boards(anna):
    revision = anna.ask("zones/set", zones=APP_ZONES)["revision"]
    first = anna.open("board")
    is_ready(anna, first)
    firsts_layer = anna.state["layer"]
    second = anna.open("board")
    expect(first.locator("#board-status")).to_contain_text("Another screen or app")
    is_ready(anna, second)
    anna.network.cut()
    second.close()
    anna.network.mend()

    until(lambda: anna.state["layer"] == firsts_layer)
    is_ready(anna, first)
    choose(anna, first, "Rest")
    expect(first.locator("#board-status")).to_contain_text("Resting")
    button(first, "Close").click()
    until(lambda: anna.state["mode"] == "active" and anna.state["layer"] is None)
    assert anna.ask("zones/get") == {"revision": revision, "zones": APP_ZONES, "layer": None}


def test_a_rest_outlasts_the_loss_of_the_boards_layer(anna):
    page = anna.open("board")
    is_ready(anna, page)
    choose(anna, page, "Rest")
    until(lambda: anna.state["mode"] == "resting")
    anna.actor.look(0.5, 0.5)
    revision = anna.state["zones_revision"]
    anna.ask("zones/set", zones=[], layer=anna.state["layer"])
    until(lambda: anna.state["zones_revision"] > revision and anna.state["mode"] == "resting")
    expect(page.locator("#board-status")).to_contain_text("Resting")


def test_it_stays_over_an_app_that_lays_its_layer_again(anna):
    anna.ask("zones/set", zones=APP_ZONES, layer="app", lease_s=60)
    page = anna.open("board")
    until(lambda: anna.state["layer"] != "app")
    anna.ask("zones/set", zones=[], layer="app")
    anna.ask("zones/set", zones=APP_ZONES, layer="app", lease_s=60)
    until(lambda: anna.ask("zones/get")["layer"] != "app")
    is_ready(anna, page)


def test_while_paused_no_button_acts(anna):
    page = anna.open("board")
    anna.ask("mode/set", mode="paused")
    expect(page.locator("#board-status")).to_have_text("Paused")
    for label in ("Yes", "Rest"):
        button(page, label).click(force=True)
    expect(page.locator("#said")).to_be_empty()
    assert anna.ask("zones/get") and anna.state["mode"] == "paused"


def test_a_late_selection_is_dropped(anna):
    page = anna.open("board")
    is_ready(anna, page)
    anna.network.stall()
    choose(anna, page, "No")
    anna.app.wait("event", event_type="dwell", zone="No")
    expect(page.locator("#board-status")).to_contain_text("Link down")
    anna.network.mend()
    is_ready(anna, page)
    expect(page.locator("#said")).to_be_empty()


def test_with_no_calibration_a_blink_guesses_nothing_but_can_scan(bedside):
    bedside.ask("profile/set", profile="Ben", create=True, labels=["Yes", "No"])
    bedside.ask("profile/select", profile="Ben")
    page = bedside.open("board")
    expect(page.locator("#board-status")).to_contain_text("Not calibrated")
    # Where an uncalibrated look falls is anyone's guess, so the eyes try several places.
    for y in (0.5, 0.9, 0.1, 1.3):
        bedside.actor.look(0.5, y)
        page.wait_for_timeout(1000)
        entered, left = bedside.events("zone_enter"), bedside.events("zone_leave")
        if len(entered) > len(left) and entered[-1]["zone"] in ("Yes", "No"):
            break
    bedside.blink()
    blink = bedside.app.wait("event", event_type="long_blink")
    assert blink["guessed"] and blink["zone"] in ("Yes", "No")
    page.wait_for_timeout(300)
    expect(page.locator("#said")).to_be_empty()

    bedside.ask("profile/set", scan_ms=1200)
    # The light has moved on by the time that the eyes open.
    page.wait_for_function("() => document.querySelector('.lit')?.textContent === 'No'")
    page.wait_for_timeout(500)
    bedside.blink()
    expect(page.locator("#said")).to_have_text("No")
    assert_accessible(page)


def test_recentring_and_undoing_it_by_eye(anna):
    page = anna.open("board")
    is_ready(anna, page)
    anna.follow_targets(page)
    choose(anna, page, "Recentre")
    expect(page.locator("#targets")).to_be_visible()
    expect(page.locator("#targets")).to_be_hidden()
    expect(button(page, "Undo recentre")).to_be_enabled()
    choose(anna, page, "Undo recentre")
    wait(page, lambda: "recentre" not in anna.state["undo"])


def test_a_call_sounds_on_every_page_until_it_is_cleared(anna):
    board, carer = anna.open("board"), anna.open("profiles", script=VOICES)
    carer.get_by_role("heading", name="Profiles").click()
    is_ready(anna, board)
    choose(anna, board, "Call for help")
    expect(carer.locator("header .call")).to_contain_text("Call for help")
    carer.wait_for_function("() => tones > 0")
    assert_accessible(carer)
    board.reload()
    expect(board.locator("#bar .call")).to_be_visible()
    button(carer, "Clear the call").click()
    expect(board.locator("#bar .call")).to_be_hidden()
    button(board, "Call for help").click()
    expect(carer.locator("header .call")).to_be_visible()


def test_sound_is_unlocked_by_the_opening_tap_and_the_voice_suits_the_language(anna):
    page = anna.open("try", script=VOICES)

    def offer(*voices):
        listed = [{"lang": lang, "localService": local} for lang, local in voices]
        page.evaluate(
            "(list) => { voices = list; speechSynthesis.dispatchEvent(new Event('voiceschanged')); }", listed
        )

    offer(("af", True), ("en-US", False))
    expect(page.locator("#no-voice")).to_contain_text("no offline voice")
    offer(("af", True), ("en-US", False), ("en-GB", True))
    expect(page.locator("#no-voice")).to_be_hidden()
    button(page, "Open the board").click()
    is_ready(anna, page)
    anna.blink()
    page.wait_for_function("() => tones > 0")
    choose(anna, page, "No")
    expect(page.locator("#said")).to_have_text("No")
    assert page.evaluate("spoken") == [["", None, "click"], ["No", "en-GB", "event"]]


@pytest.mark.parametrize("size_wh", [(320, 568), (1920, 1080)])
def test_each_label_fills_its_button(anna, size_wh):
    anna.ask(
        "profile/set",
        labels=["No", "Something to drink", "Please turn me on to my other side " * 5, "x" * 200],
    )
    page = anna.open("try", size_wh)
    button(page, "Open the board").click()
    expect(page.locator("#board .cell").first).to_be_visible()
    shares = page.locator("#board .cell:not(.tool)").evaluate_all("""(cells) => cells.map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell.firstChild);
        const { width, height } = range.getBoundingClientRect();
        return Math.max(width / cell.clientWidth, height / cell.clientHeight);
    })""")
    assert shares and all(0.5 < share <= 1 for share in shares), shares
