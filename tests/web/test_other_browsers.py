"""The main path in Firefox and WebKit: aim, calibrate, and select by dwell after a reload."""

import pytest

from bench.rig.waiting import until
from tests.web.bedside import Bedside
from tests.web.drivers import Firefox, WebKit

# Where the element's middle is on the screen, or null while it is not shown.
PLACE = """
    const { x, y, width, height } = document.querySelector("%s").getBoundingClientRect();
    const toolbars = outerHeight - innerHeight;
    return width ? [(x + width / 2) / outerWidth, (toolbars + y + height / 2) / outerHeight] : null;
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

        bedside.sit_down()
        browser.go(bedside.url)
        says("#advice", "Well aimed")
        says("#status", "Not calibrated")
        browser.click("#aim-view .primary")
        says("title", "Profile")
        browser.run("document.getElementById('new-name').value = 'Zoë'")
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
        until(lambda: bedside.state["layer"])
        full_screen = bedside.ask("zones/get")["zones"][0]
        browser.run("location.reload()")
        below_toolbars = full_screen["y"] + 0.02
        until(lambda: any(it["y"] > below_toolbars for it in bedside.ask("zones/get")["zones"][:1]))
        says("#board-status", "Tracking Zoë", looking_at="#bar")
        says("#said", "Yes", looking_at="#board .cell")
