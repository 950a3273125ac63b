"""The main path in Firefox and WebKit: aim, calibrate, and select by dwell after a reload."""

import time

import pytest

from bench.rig.waiting import until
from tests.web.bedside import Bedside
from tests.web.drivers import Firefox, WebKit

IN_TOOLBARS = 0.03  # A height on the screen that either browser's toolbars cover.
# Where the element's middle is on the screen, or null while it is not shown.
PLACE = """
    const { x, y, width, height } = document.querySelector("%s").getBoundingClientRect();
    const toolbars = outerHeight - innerHeight;
    return width ? [(x + width / 2) / outerWidth, (toolbars + y + height / 2) / outerHeight] : null;
"""
# The page's link passes an event on only if it came in time.
NOTE_TIMELY_DWELL = """
    const { dispatchEvent } = window.EventTarget.prototype;
    window.EventTarget.prototype.dispatchEvent = function (event) {
        window.timelyDwell ||= event.detail?.event_type === "dwell";
        return dispatchEvent.call(this, event);
    };
"""


@pytest.mark.timeout(400)
@pytest.mark.parametrize("kind", [Firefox, WebKit])
def test_aim_calibrate_and_select(kind, tmp_path):
    (tmp_path / "browser").mkdir()
    with Bedside(tmp_path, None) as bedside, kind.launched(tmp_path / "browser") as browser:

        def says(selector, text, looking_at="title"):
            def probe():
                if place := browser.run(PLACE % looking_at):
                    bedside.actor.look(*place)
                return text in browser.run(f"return document.querySelector('{selector}').textContent")

            until(probe, f"{text!r} in {selector}", 120)

        def zone_tops():
            time.sleep(0.1)  # The device answers ten such requests a second.
            return [zone["y"] for zone in bedside.ask("zones/get")["zones"]]

        def selects_in_time():
            """A busy machine can make a selection late. The page then drops it, and asks for a new look."""
            says("#board-status", "Tracking Zoë", looking_at="#bar")
            time.sleep(0.6)  # A button that appears under the gaze needs a look away first.
            says("#board-status", "Look away, then back", looking_at="#board .cell")
            return browser.run("return window.timelyDwell")

        bedside.sit_down()
        browser.go(bedside.url)
        says("#advice", "Well aimed")
        says("#status", "Not calibrated")
        browser.click("#aim-view .primary")
        says("title", "Profile")
        next_button = browser.run(PLACE % "#settings-next")
        browser.run("document.getElementById('new-name').value = 'Zoë'")
        assert browser.run(PLACE % "#settings-next") == next_button  # Or it could move under a press.
        browser.click("#settings-next")
        says("title", "Calibrate")
        browser.run("document.getElementById('count').value = 5")
        browser.click("#start")
        says("#standing", "Saved as Zoë, and in use.", looking_at="#target")
        until(lambda: browser.run("return !document.fullscreenElement"))
        browser.click("#try-next")
        says("title", "Try")
        bedside.actor.look(0.5, 0.5)
        browser.click("#open-board")
        until(lambda: min(zone_tops(), default=1) < IN_TOOLBARS, "zones that fill the screen")
        browser.run("location.reload()")
        until(lambda: min(zone_tops(), default=0) > IN_TOOLBARS, "zones below the toolbars")
        browser.run(NOTE_TIMELY_DWELL)
        assert any(selects_in_time() for _ in range(3))
        assert browser.run("return document.getElementById('said').textContent") == "Yes"
