"""The board in Chromium, used by eye."""

import re

import pytest
from playwright.sync_api import expect

from bench.rig.waiting import until
from tests.web.bedside import MARKUP, SMALL_PHONE, assert_accessible, button, is_uncovered, show_more, wait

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
# The driver's own calls count as taps, so the browser's rule is put back: no sound before a real click.
NO_AUTOPLAY = """
    const { resume } = AudioContext.prototype;
    let tapped = false;
    Object.defineProperty(AudioContext.prototype, "state", { get: () => (tapped ? "running" : "suspended") });
    AudioContext.prototype.resume = function () {
        tapped ||= event?.isTrusted;
        return resume.call(this).then(() => this.onstatechange());
    };
"""


def is_ready(bedside, page, name="Anna"):
    status = page.locator("#board-status")
    until(lambda: bedside.is_seen_to_stir() and re.search(f"Tracking {name}|^Look", status.text_content()))
    until(lambda: bedside.state["layer"], "the board's layer")


def test_it_works_with_no_hands_through_a_reload_a_restart_and_an_outage(anna):
    anna.ask("profile/set", labels=["Yes", MARKUP])
    page = anna.open("try")
    button(page, "Open the board").click()

    def outage():
        anna.network.cut()
        expect(page.locator("#board-status")).to_contain_text("Link down")
        anna.network.mend()

    def restart():
        anna.follow_targets(page)
        anna.restart(checked=False)
        expect(page.locator("#targets")).to_be_visible()  # A new sitting begins with a check.
        wait(page, lambda: not anna.state["check_due"])

    for label, upset in [(MARKUP, page.reload), ("Yes", restart), (MARKUP, outage)]:
        until(lambda: anna.state["layer"])
        upset()
        is_ready(anna, page)
        anna.say(page, label)
    assert page.locator("#board img, #board b").count() == 0
    assert_accessible(page)

    anna.add("Ben")
    expect(page.locator("#said")).to_be_empty()
    anna.hide_face()
    expect(page.locator("#board-status")).to_have_text("No face in view")
    expect(page.locator("#dot")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page).to_have_title("Try · pupild")
    until(lambda: anna.state["layer"] is None)


def test_a_look_past_the_edge_takes_the_edge_button(anna):
    page = anna.open("board")
    is_ready(anna, page)
    anna.say(page, "Yes", (-0.08, -0.08))
    gaze = anna.app.values("gaze")[-1]
    assert min(gaze["x"], gaze["y"]) < 0


def test_a_duplicated_tab_is_a_second_board_and_an_app_gets_its_zones_back(anna):
    revision = anna.ask("zones/set", zones=APP_ZONES)["revision"]
    first = anna.open("board")
    is_ready(anna, first)
    with first.expect_popup() as opened:
        first.evaluate("void open(location.href)")  # This copies the tab's storage, as duplicating does.
    second = opened.value
    expect(first.locator("#board-status")).to_contain_text("Another screen or app")
    is_ready(anna, second)
    anna.say(second, "No")
    expect(first.locator("#said")).to_be_empty()
    second.close()
    is_ready(anna, first)
    button(first, "Close").click()
    until(lambda: anna.state["layer"] is None)
    assert anna.ask("zones/get") == {"revision": revision, "zones": APP_ZONES, "layer": None}


def test_a_rest_outlasts_the_board_and_the_call_and_the_check_are_in_reach_from_it(anna):
    page = anna.open("board")
    is_ready(anna, page)
    anna.choose(page, "Rest")
    until(lambda: anna.state["mode"] == "resting")
    anna.actor.look(0.5, 0.5)
    anna.ask("zones/set", zones=[], layer=anna.state["layer"])
    page.reload()
    expect(page.locator("#board-status")).to_contain_text("Resting")
    anna.choose(page, "Call for help")
    expect(page.locator("#bar .call")).to_be_visible()
    assert anna.state["mode"] == "resting"
    anna.follow_targets(page)
    anna.choose(page, "Check")
    assert wait(page, lambda: anna.state["notice"])["code"] == "recentred"
    expect(page.locator("#targets")).to_be_hidden()
    button(page, "Close").click()
    show_more(page)
    button(page, "Undo Anna's last check").click()
    until(lambda: "recentre" not in anna.state["undo"])


def test_a_profile_can_choose_fewer_buttons_and_each_page_has_the_call_and_the_check(anna):
    anna.ask("profile/set", labels=[f"Word {number}" for number in range(70)])
    page = anna.open("try")
    show_more(page)
    page.get_by_label("Most buttons on a page").fill("4")
    button(page, "Open the board").click()
    for word in ("Word 0", "Word 1"):
        expect(page.locator("#board .cell:visible")).to_have_text([word, "Call for help", "Check", "More…"])
        button(page, "More…").click()
    assert anna.state["preferences"]["board_buttons"] == 4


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
    anna.choose(page, "No")
    anna.app.wait("event", event_type="dwell", zone="No")
    expect(page.locator("#board-status")).to_contain_text("Link down")
    anna.network.mend()
    is_ready(anna, page)
    expect(page.locator("#said")).to_be_empty()


def test_with_no_calibration_a_blink_guesses_nothing(anna):
    anna.add("Ben", labels=["Yes", "No"], select_by="blink")
    page = anna.open("board")
    expect(page.locator("#board-status")).to_contain_text("Not calibrated")
    # Where an uncalibrated look falls is anyone's guess, so the eyes try several places.
    for y in (0.5, 0.9, 0.1, 1.3):
        anna.actor.look(0.5, y)
        page.wait_for_timeout(600)
        entered, left = anna.events("zone_enter"), anna.events("zone_leave")
        if len(entered) > len(left):
            break
    anna.blink()
    blink = anna.app.wait("event", event_type="long_blink")
    assert blink["guessed"] and blink["zone"]
    page.wait_for_timeout(300)
    expect(page.locator("#said")).to_be_empty()
    expect(page.locator("#bar .call")).to_be_hidden()


def test_scanning_asks_for_blinks_lights_the_call_at_rest_and_stops_with_the_link(anna):
    anna.add("Ben", labels=["Yes", "No"], scan_ms=1200)
    page = anna.open("board")

    def take(label):
        """The light has moved on by the time that the eyes open."""
        page.wait_for_function("(label) => document.querySelector('.lit')?.textContent === label", arg=label)
        page.wait_for_timeout(300)
        anna.hold_eyes_shut(1)

    take("No")
    expect(page.locator("#said")).to_have_text("No")
    assert anna.state["preferences"]["select_by"] == "dwell"
    assert_accessible(page)
    anna.ask("mode/set", mode="resting")
    expect(button(page, "Wake")).to_have_class(re.compile("lit"))
    take("Call for help")
    expect(page.locator("#bar .call")).to_be_visible()
    anna.network.cut()
    expect(page.locator("#board-status")).to_contain_text("Link down")
    assert page.locator(".lit").count() == 0


def test_a_call_hides_nothing_on_the_board_and_sounds_on_every_page_until_it_is_cleared(anna):
    board, carer = anna.open("board", SMALL_PHONE), anna.open("profiles", script=VOICES + NO_AUTOPLAY)
    button(carer, "Turn on the alarm").click()
    expect(carer.locator("#silent")).to_be_hidden()
    button(board, "Yes").press("Enter")
    anna.ask("call/raise")
    expect(carer.locator("header .call")).to_contain_text("Calling for help")
    carer.wait_for_function("() => tones > 0")
    assert_accessible(carer)
    anna.network.cut()
    expect(board.locator("#board-status")).to_contain_text("Link down")
    button(board, "Clear the call").press("Enter")
    expect(board.locator("#board-notice")).to_contain_text("no link")
    for part in ("#board-status", "#said", "#board-notice", "#close-board", "#bar .call"):
        assert is_uncovered(board.locator(part)), part
    anna.network.mend()
    expect(carer.locator("#status")).to_contain_text("Tracking")
    button(carer, "Clear the call").click()
    expect(board.locator("#bar .call")).to_be_hidden()


def test_sound_is_unlocked_by_the_opening_tap_and_the_voice_suits_the_language(anna):
    anna.ask("profile/set", select_by="both")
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
    anna.say(page, "No")
    assert page.evaluate("spoken") == [["", None, "click"], ["No", "en-GB", "event"]]


@pytest.mark.parametrize("size_wh", [SMALL_PHONE, (1920, 1080)])
def test_each_label_fills_its_button(anna, size_wh):
    anna.ask(
        "profile/set",
        labels=["No", "Physiotherapistinnenverband", "Please turn me on to my other side " * 5, "x" * 200],
        scan_ms=30_000,  # A scanned board has room for all, whatever the calibration.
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
    long_word = button(page, "Physiotherapistinnenverband").locator("span")
    assert long_word.evaluate("(text) => parseFloat(text.style.fontSize)") >= 16
