"""`pupild bridge mouse` on a real X server."""

import ctypes
import math
import sys
import time
from unittest.mock import Mock

import pytest
from Xlib import X

from bench.bridge import ends
from bench.rig.actor import Actor
from bench.rig.waiting import until
from edge import Client
from edge.client.bridges.mouse import Area, Mouse
from edge.errors import PupildError
from edge.protocol.events import LongBlink, SwitchArmed
from tests.client.story import calibrate, settle

LEFT, RIGHT, ASIDE, PARKED = (0.1, 0.9), (0.9, 0.1), (1.5, 0.5), (1, 0.5)


class AtNarrowScreen(Actor):
    """The face cannot look far beyond the usual screen."""

    def look(self, x, y):
        super().look(0.5 + 0.5 * (x - 0.5), y)


class Screen:
    def __init__(self, display, take):
        self.env, self._take, self.events = {"DISPLAY": display}, take, []

    def places(self, kind):
        self.events += self._take(0)
        width, height = ends.SCREEN
        return [(event.root_x / width, event.root_y / height) for event in self.events if event.type == kind]

    def points_at(self, place):
        return any(math.dist(point, place) < 0.1 for point in self.places(X.MotionNotify)[-1:])

    def keys(self):
        self.events += self._take(0)
        return [
            (event.type, event.detail) for event in self.events if event.type in (X.KeyPress, X.KeyRelease)
        ]


@pytest.fixture
def screen():
    with ends.virtual_screen() as display, ends.x_events(display) as take:
        yield Screen(display, take)


def test_a_person_clicks_rests_through_a_restart_wakes_and_checks_by_eye_alone(
    tmp_path, broker, start_daemon, screen
):
    actor = AtNarrowScreen(tmp_path / "script")
    daemon = start_daemon(broker.url, "unused", program=actor.program)
    with Client(broker.url, "test") as client:
        calibrate(client, actor)
        with ends.bridge("mouse", broker.url, "--rest", "right", env=screen.env):
            until(lambda: screen.points_at((0.5, 0.5)))
            actor.look(*LEFT)
            until(lambda: screen.places(X.ButtonRelease))
            time.sleep(1.5)

            actor.look(*ASIDE)
            until(lambda: client.state.mode == "resting" and screen.points_at(PARKED))
            boot_id = client.info.boot_id
            daemon.stop()
            start_daemon(broker.url, "unused", program=actor.program)
            until(lambda: client.alive and client.info.boot_id != boot_id and client.state.mode == "resting")
            actor.look(*RIGHT)
            time.sleep(1.5)
            assert screen.points_at(PARKED)

            actor.look(*ASIDE)
            # After a restart the device asks for a check, and the pointer is its dot.
            for dot in ((0.1, 0.1), (0.9, 0.9), (0.5, 0.5)):
                until(lambda dot=dot: client.state.run and screen.points_at(dot))
                actor.look(*dot)
            until(lambda: not client.state.run)
            assert not client.state.check_due
            settle(client)
            actor.look(*RIGHT)
            until(lambda: screen.places(X.ButtonRelease)[1:])
            dwelling = client.state.layer

        # A long blink clicks however long the look before it.
        with ends.bridge("mouse", broker.url, "--click", "blink", env=screen.env):
            until(lambda: client.state.layer not in (None, dwelling))
            actor.look(*LEFT)
            until(lambda: screen.points_at(LEFT))
            time.sleep(1.5)
            events = client.messages("event")
            actor.pose(closed=True)
            until(lambda: isinstance(events.get(0.1), SwitchArmed))
            actor.look(*RIGHT)
            until(lambda: screen.places(X.ButtonRelease)[2:])
    clicks = screen.places(X.ButtonPress)
    assert clicks == [pytest.approx(place, abs=0.1) for place in (LEFT, RIGHT, LEFT)]


def test_a_long_blink_taps_a_key_and_leaves_the_pointer_alone(broker, device, screen):
    with ends.bridge("mouse", broker.url, "--click", "switch", env=screen.env):
        blink = LongBlink(900, None, 1, until(lambda: device.state.layer))
        until(lambda: device.frame(*LEFT) or device.event(blink) or len(screen.keys()) > 1)
    assert screen.keys()[:2] == [(X.KeyPress, 65), (X.KeyRelease, 65)]
    assert not screen.places(X.MotionNotify)


def test_a_second_screen_is_given_by_its_place(broker, device, screen):
    with ends.bridge("mouse", broker.url, "--screen", "640x360+640+0", env=screen.env):
        assert until(lambda: device.frame(0.5, 0.5) or screen.places(X.MotionNotify)) == [(0.75, 0.25)]


def test_the_press_comes_well_after_the_move(screen, monkeypatch):
    monkeypatch.setenv("DISPLAY", screen.env["DISPLAY"])
    Mouse(Area(0, 0, *ends.SCREEN)).click((0.25, 0.5))
    until(lambda: screen.places(X.ButtonRelease))
    moved, pressed, _ = screen.events
    assert (moved.type, pressed.type) == (X.MotionNotify, X.ButtonPress) and pressed.time - moved.time >= 30


@pytest.fixture
def other_system(monkeypatch):
    """Windows and macOS cannot be run here, so their libraries are mocks."""
    for name in ("pynput", "HIServices"):
        monkeypatch.setitem(sys.modules, name, Mock())
    monkeypatch.setattr(ctypes, "windll", Mock(), raising=False)
    return lambda name: monkeypatch.setattr("edge.client.bridges.mouse.sys", Mock(platform=name))


def test_on_windows_it_asks_for_unscaled_pixels(other_system):
    other_system("win32")
    Mouse(Area(0, 0, 1920, 1080))
    ctypes.windll.shcore.SetProcessDpiAwareness.assert_called_once_with(2)


def test_on_macos_it_names_the_leave_that_it_lacks(other_system):
    other_system("darwin")
    sys.modules["HIServices"].AXIsProcessTrusted.return_value = False
    with pytest.raises(PupildError, match="Accessibility"):
        Mouse(Area(0, 0, 1920, 1080))
