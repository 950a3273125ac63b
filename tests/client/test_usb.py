"""The reports, through pipes. The kernel's gadget and HID driver are tested in the VM: see tests/vm."""

import contextlib
import fcntl
import os
import struct
import time

import pytest

from bench.bridge import ends
from bench.rig.waiting import until
from edge.cli import main
from edge.client.bridges.usb import Gadget
from edge.protocol.events import Dwell, LongBlink
from edge.protocol.state import Run


@pytest.fixture
def pipes(tmp_path):
    with ends.pipes(tmp_path) as opened:
        yield opened


def reports(pipe, timeout_s=0.05):
    return list(struct.iter_unpack("<BHH", ends.read(pipe, timeout_s)))


def test_a_dwell_clicks_once_a_late_one_never_and_stopping_parks_the_pointer(broker, device, pipes):
    flags, mouse, _ = pipes
    with ends.bridge("usb", broker.url, *flags) as bridge:
        until(lambda: device.frame(0.25, 1.0) or (0, 8192, 32669) in reports(mouse))
        device.event(Dwell("screen", 1, device.state.layer), age_s=0.7)
        device.frame(0.25, 1.0, age_s=-0.3)
        device.event(Dwell("screen", 1, device.state.layer), age_s=-0.3)
        heard = []
        until(lambda: heard.extend(reports(mouse)) or len(heard) >= 4)
        bridge.terminate()
        assert bridge.wait() == 0
    heard += reports(mouse)
    assert heard == [(0, 8192, 32669), (0, 8192, 32669), (1, 8192, 32669), (0, 8192, 32669), (0, 16384, 0)]
    assert device.state.layer is None


@pytest.mark.parametrize(("key", "usage"), [("a", 4), ("0", 39), ("enter", 40), ("space", 44), ("f12", 69)])
def test_keys_have_their_standard_usages(pipes, key, usage):
    flags, _, keyboard = pipes
    with contextlib.closing(Gadget(*flags[1::2])) as gadget:
        gadget.press(key)
    assert ends.read(keyboard, 0) == bytes(16) + bytes([0, 0, usage]) + bytes(5 + 8)


def test_with_no_computer_nothing_waits_and_no_click_is_kept_for_later(pipes):
    flags, mouse, _ = pipes
    os.write(mouse, bytes(fcntl.fcntl(mouse, fcntl.F_SETPIPE_SZ, 4096)))
    with contextlib.closing(Gadget(*flags[1::2])) as gadget:
        began_s = time.monotonic()
        for _ in range(1000):
            gadget.move((0.5, 0.5))
        gadget.click((1, 1))
        assert time.monotonic() - began_s < 5
        os.read(mouse, 4096)
        gadget.flush()
        assert reports(mouse) == [(0, 32767, 32767)]


def test_the_switch_needs_no_gaze(broker, device, pipes):
    flags, _, keyboard = pipes
    with ends.bridge("usb", broker.url, *flags, "--click", "switch", "--key", "Enter"):
        until(lambda: device.state.layer)
        assert dict(device.requests)["zones/set"]["select_by"] == "blink"
        blink = LongBlink(900, None, 1, device.state.layer)
        until(lambda: device.event(blink) or 40 in ends.read(keyboard, 0.2))


def test_no_gadget_is_one_line(tmp_path, capsys):
    assert main(["bridge", "usb", "--config", os.devnull, "--mouse-file", str(tmp_path / "none")]) == 1
    assert "install.sh --usb" in capsys.readouterr().err


def test_a_computer_that_takes_no_reports_is_a_problem_until_it_does(pipes):
    flags, mouse, _ = pipes
    with contextlib.closing(Gadget(*flags[1::2])) as gadget:
        ends.read(mouse, 0)
        os.write(mouse, bytes(fcntl.fcntl(mouse, fcntl.F_SETPIPE_SZ, 4096)))
        gadget.move((0.5, 0.5))
        assert "asleep or unplugged" in gadget.problem
        os.read(mouse, 4096)
        gadget.flush()
        assert gadget.problem is None


def test_it_starts_a_check_that_is_offered_and_shows_its_dots(broker, device, pipes):
    flags, mouse, _ = pipes
    with ends.bridge("usb", broker.url, *flags):
        until(lambda: device.state.layer)
        device.change(check_due=True, offer_check=True)
        until(lambda: "recentre/run" in dict(device.requests))
        device.change(offer_check=False, run=Run(1, "recentre", None, 1, 3, "target", 0.9, 0.9))
        until(lambda: (0, 29490, 29490) in reports(mouse))
        assert until(lambda: dict(device.requests).get("calibration/shown"))["step"] == 1


def test_it_leaves_the_rest_to_the_daemon(broker, device, subscriber, pipes):
    with ends.bridge("usb", broker.url, *pipes[0]):
        until(lambda: device.frame(0.25, 1.0) or (0, 8192, 32669) in reports(pipes[1]))
        device.change(mode="resting")
        until(lambda: (0, 16384, 0) in reports(pipes[1]))
        subscriber.client.publish("pupild/test/availability", "online", 1).wait_for_publish()
        device.change(mode="active")
        until(lambda: device.frame(0.25, 1.0) or (0, 8192, 32669) in reports(pipes[1]))
    assert {name for name, _ in device.requests} == {"zones/set"}
