"""`pupild desktop` on a real X server, under Openbox, over a real window."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import ImageGrab
from Xlib import X
from Xlib.display import Display

from bench.bridge.device import StandIn
from bench.desktop import screen
from bench.rig.daemon import PUPILD
from bench.rig.waiting import until
from edge.protocol import encode
from edge.protocol.events import Dwell
from edge.protocol.state import Call, Grid, Run

SIZE = 1600, 600
RED, BAD, WARN, GOOD = (255, 0, 0), (251, 139, 155), (251, 191, 36), (94, 234, 212)


class Room:
    """A white window that has the focus and fills the desktop, with a small red one in it."""

    def __init__(self, stack, broker, home):
        self.stack, self.broker, self.presses = stack, broker, []
        self.env = stack.enter_context(screen.desktop(SIZE, home))
        self.x = stack.enter_context(closing(Display(self.env["DISPLAY"])))
        self.device = stack.enter_context(StandIn(broker.url, beat_s=0.2))
        self.device.change(grid=Grid(6, 3), calibration_error=0.008)
        self.area = 0, 0, *SIZE
        self.window = self.x.screen().root.create_window(
            *self.area, 0, 0, background_pixel=0xFFFFFF, event_mask=X.ButtonPressMask, override_redirect=True
        )
        self.target = self.window.create_window(1200, 400, 10, 10, 0, 0, background_pixel=0xFF0000)
        self.target.map()
        self.window.map()
        self.window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.x.sync()

    def start(self, *flags, **env):
        command = (
            *PUPILD,
            "desktop",
            "--broker",
            self.broker.url,
            "--config",
            os.devnull,
            "--device-id",
            "test",
        )
        self.process = self.stack.enter_context(screen.program(self.env | env, *command, *flags))
        until(lambda: "menu" in self.device.zones and self.find((30, 41, 53)) and not self.find(BAD))

    def find(self, colour):
        """The middle of the pixels of that colour, as a share of the monitor."""
        rows, columns = np.nonzero(
            (np.array(ImageGrab.grab(xdisplay=self.env["DISPLAY"])) == colour).all(axis=2)
        )
        left, top, width, height = self.area
        return (
            (float(columns.mean() + 0.5 - left) / width, float(rows.mean() + 0.5 - top) / height)
            if len(rows)
            else None
        )

    def select(self, zone, point=(0.5, 0.5)):
        until(lambda: zone in self.device.zones)
        for age_s in (0.2, 0.1, 0):
            self.device.frame(*point, age_s=age_s - 0.3)
        self.device.event(Dwell(zone, 1, self.device.state.layer), age_s=-0.3)

    def zoom(self, action):
        """Look beside the target, and return where the grown picture shows it."""
        x, y = until(lambda: self.find(RED))
        for zone in ("menu", action):
            self.select(zone)
        self.select("screen", (x - 0.01, y + 0.02))
        until(lambda: self.find(WARN))
        return until(
            lambda: (shown := self.find(RED)) and shown[1] < 0.45 and shown == self.find(RED) and shown
        )

    def pressed(self):
        events = (self.x.next_event() for _ in range(self.x.pending_events()))
        self.presses += [(it.detail, it.child) for it in events if it.type == X.ButtonPress]
        return self.presses

    def held(self):
        return self.x.screen().root.query_pointer().mask & X.Button1Mask


@pytest.fixture
def room(broker, tmp_path):
    with ExitStack() as stack:
        yield Room(stack, broker, tmp_path)


def test_a_zoomed_click_hits_on_a_scaled_second_monitor_under_a_compositor(room):
    for name, place in (("first", "700/200x600/170+0+0"), ("second", "900/250x500/140+700+100")):
        output = "screen" if name == "first" else "none"
        subprocess.run(["xrandr", "--setmonitor", name, place, output], env=room.env, check=True)
    room.stack.enter_context(screen.program(room.env, "xcompmgr"))
    room.area = 700, 100, 900, 500
    room.start("--monitor", "second", QT_SCALE_FACTOR="2")
    room.select("picture", room.zoom("right_click"))
    assert until(room.pressed) == [(3, room.target)]


def test_it_takes_no_focus_or_click_and_a_window_that_has_moved_takes_none_from_it(room):
    room.start()
    room.zoom("click")
    subprocess.run(["xdotool", "mousemove", "1205", "405", "click", "2"], env=room.env, check=True)
    assert until(room.pressed) == [(2, room.target)] and room.x.get_input_focus().focus == room.window
    room.target.configure(x=1170)
    room.x.sync()
    room.select("confirm")
    until(lambda: (place := room.find(WARN)) and place[1] < 0.3)  # The warning, above the cross.
    assert len(room.pressed()) == 1
    room.select("confirm")
    assert until(lambda: room.pressed()[1:]) == [(1, X.NONE)]


def test_no_button_stays_down_after_a_crash_in_the_middle_of_a_drag(room):
    room.device.change(calibration_error=0)
    room.start()
    for step in (("menu",), ("drag",), ("screen", (0.2, 0.2)), ("screen", (0.7, 0.7))):
        room.select(*step)
    until(room.held)
    room.process.kill()
    until(lambda: not room.held())


def test_it_shows_the_check_a_call_and_a_link_that_is_down(room, subscriber):
    room.start()
    device = room.device
    device.change(check_due=True, offer_check=True)
    until(lambda: "recentre/run" in dict(device.requests))
    device.change(offer_check=False, run=Run(1, "recentre", None, 1, 3, "target", 0.9, 0.9))
    assert until(lambda: room.find(GOOD)) == pytest.approx((0.9, 0.9), abs=0.002)
    until(lambda: "calibration/shown" in dict(device.requests))
    device.change(run=None, blocked="no_face")
    until(lambda: room.find(WARN) and not room.find(GOOD))
    for topic, bad, good in (
        ("call", encode(Call(True, "zone")), encode(Call())),
        ("availability", "offline", "online"),
    ):
        subscriber.client.publish(f"pupild/test/{topic}", bad)
        until(lambda: room.find(BAD))
        subscriber.client.publish(f"pupild/test/{topic}", good)
        until(lambda: not room.find(BAD))


def test_with_no_screen_or_an_unknown_monitor_it_says_so_in_one_line(room):
    command = [*PUPILD, "desktop", "--config", os.devnull, "--monitor", "HDMI-9"]
    for env, words in (
        (room.env, "no monitor 'HDMI-9'; there are 'screen'"),
        (room.env | {"DISPLAY": ""}, "cannot start"),
    ):
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode in (1, 2) and words in done.stderr and done.stderr.count("\n") == 1


def test_the_logic_loads_no_qt_and_nothing_of_the_tracker():
    script = "import sys, edge.cli.desktop, edge.cli.bridge, edge.desktop.controller; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"PySide6", "cv2", "ai_edge_litert", "edge.daemon", "edge.policy.selector"} & set(loaded)
