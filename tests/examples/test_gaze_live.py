"""The two examples that follow `gaze` as it comes."""

import pytest
from playwright.sync_api import expect

from bench.bridge.device import StandIn
from bench.record import INFO
from bench.rig.broker import Broker
from bench.rig.waiting import until
from edge.protocol import encode
from edge.protocol.events import FixationEnd
from edge.protocol.messages import Gaze
from tests.examples.test_examples import EXAMPLES, running
from tests.rig.browser import chromium, tab


def test_python_prints_degrees_and_fixations(broker, subscriber):
    def keep(topic, message):
        subscriber.client.publish(f"pupild/test/{topic}", encode(message), 1, retain=True).wait_for_publish()

    keep("info", INFO)
    keep("gaze", Gaze(1.0, 0.5, True, 1.0, 0.5, 477, seq=0, time=0))
    with StandIn(broker.url) as device, running("gaze.py", "--broker", broker.url, "test") as lines:
        assert lines.readline() == "gaze 1.00 0.50 = 26.6° right, 0.0° down\n"
        device.event(FixationEnd(0.25, 0.75, 200, 66))
        assert lines.readline() == "fixation at 0.25 0.75 for 200 ms\n"


@pytest.mark.skipif(
    not (EXAMPLES / "kiosk/mqtt.min.js").exists(), reason="run: make examples/kiosk/mqtt.min.js"
)
def test_the_browsers_dot_follows_the_gaze_and_goes_with_it(tmp_path):
    with Broker(tmp_path, websockets=True) as broker, StandIn(broker.url) as device, chromium() as browser:
        url = f"{(EXAMPLES / 'gaze.html').as_uri()}#device=test&broker={broker.ws_url}"
        with tab(browser, url, (1000, 800)) as page:
            box = until(lambda: device.frame(0.25, 0.75) or page.locator("#dot").bounding_box())
            assert (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) == pytest.approx((250, 600))
            expect(page.get_by_role("status")).to_contain_text("paused or offline")
            expect(page.locator("#dot")).to_be_hidden()
