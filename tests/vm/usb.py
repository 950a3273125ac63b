"""The USB bridge, from pictures of a face to the kernel's own HID driver. `dummy_hcd` is the cable."""

import math
import time
from pathlib import Path

from computer import ENTER, LEFT_BUTTON, Computer, input_files
from machine import camera_becomes, configure, hear, request, sh, unit, until

BRIDGE = "pupild-usb"
BOOT_CONFIG = Path("/boot/firmware/config.txt")
BOOT_LINES = "camera_auto_detect=1\n[cm5]\ndtoverlay=dwc2,dr_mode=host\n"
TARGETS = [(x, y) for y in (0.1, 0.9, 0.5) for x in (0.1, 0.9, 0.5)]
LEFT, RIGHT, PARKED = (0.1, 0.9), (0.9, 0.1), (0.5, 0.0)


def name_of(pose):
    return pose if isinstance(pose, str) else "{}_{}".format(*pose)


def show(pose):
    """The daemon plays a folder, which this swaps."""
    sh(f"ln -sfn poses/{name_of(pose)} /srv/next && mv -T /srv/next /srv/pose")


def is_at(point, place):
    return math.dist(point, place) < 0.1


def dwell(computer, place):
    """Until it has clicked, and for two dwells' time more."""
    before = len(computer.presses)
    show(place)
    until(lambda: len(computer.presses) > before, 30)
    time.sleep(2)
    ((button, point),) = computer.presses[before:]
    assert button == LEFT_BUTTON and is_at(point, place) and not computer.held, vars(computer)


def bridge_is_working():
    log = f"journalctl -q -o cat _SYSTEMD_INVOCATION_ID={unit('InvocationID', BRIDGE)}"
    until(lambda: "working" in sh(log))


def install(installer):
    """As on a Pi whose port is not yet a device."""
    BOOT_CONFIG.parent.mkdir(exist_ok=True)
    BOOT_CONFIG.write_text(BOOT_LINES)
    assert "Reboot" in sh(f"{installer} --usb")


def the_bridge_is_installed_for_the_next_boot():
    assert BOOT_CONFIG.read_text().startswith(f"{BOOT_LINES}\n[all]\n")
    assert BOOT_CONFIG.read_text().endswith("\ndtoverlay=dwc2,dr_mode=peripheral\n")
    assert unit("UnitFileState", BRIDGE) == "enabled"
    sh(f"systemd-analyze verify --recursive-errors=no {BRIDGE}.service pupild-gadget.service")
    print(sh(f"systemd-analyze security --threshold=20 {BRIDGE}").splitlines()[-1])


def points_and_clicks_once_for_each_dwell():
    sh("cp -r /mnt/faces/poses /srv && chmod -R a+rX /srv/poses")
    show(TARGETS[0])
    configure('[camera]\nfps = 10\nsource = "/srv/pose"')
    camera_becomes("ok")
    until(lambda: hear("state")[0]["present"])
    assert request("calibration/start", profile="usb")["status"] == "ok"
    for x, y in TARGETS:
        show((x, y))
        time.sleep(0.3)
        assert (answer := request("calibration/collect", x=x, y=y))["status"] == "ok", answer
    assert (answer := request("calibration/finish"))["status"] == "ok", answer

    sh(f"modprobe dummy_hcd && systemctl start {BRIDGE}")
    assert Path(f"/proc/{unit('MainPID', BRIDGE)}").owner() == "pupild"
    computer = Computer()
    bridge_is_working()
    until(lambda: is_at(computer.point, TARGETS[-1]))
    for place in (LEFT, RIGHT, LEFT):
        dwell(computer, place)
    print("clicked at", *(f"({x:.3f}, {y:.3f})" for _, (x, y) in computer.presses))

    request("mode/set", mode="paused")
    until(lambda: is_at(computer.point, PARKED))
    request("mode/set", mode="active")


def keeps_no_click_while_unplugged():
    pid, plug = unit("MainPID", BRIDGE), Path("/sys/bus/usb/devices/1-1/authorized")
    plug.write_text("0")
    until(lambda: not input_files())
    time.sleep(1)
    show(RIGHT)
    sh("mosquitto_sub -t pupild/vm/event -W 30 | grep -qm 1 '\"dwell\"'")
    plug.write_text("1")
    computer = Computer()
    time.sleep(1)
    assert not computer.presses
    dwell(computer, LEFT)
    assert unit("MainPID", BRIDGE) == pid


def holds_nothing_after_kill_9():
    computer, pid = Computer(), unit("MainPID", BRIDGE)
    # As if it were caught between a press and its release.
    sh(f"kill -STOP {pid}")
    Path("/dev/hidg0").write_bytes(bytes([1, 0, 32, 0, 32]))
    Path("/dev/hidg1").write_bytes(bytes([0, 0, 40, 0, 0, 0, 0, 0]))
    until(lambda: computer.held == {LEFT_BUTTON, ENTER})
    began_s = time.monotonic()
    sh(f"kill -9 {pid}")
    until(lambda: not computer.held, 1)
    print(f"released within {time.monotonic() - began_s:.1f} s")
    until(lambda: unit("MainPID", BRIDGE) not in (pid, "0"))
    bridge_is_working()
    dwell(computer, RIGHT)


def presses_a_key_for_a_long_blink():
    Path("/etc/pupild/usb.env").write_text("OPTIONS=--click switch --key enter\n")
    sh(f"systemctl restart {BRIDGE}")
    computer = Computer()
    show(TARGETS[-1])
    bridge_is_working()
    time.sleep(1)
    show("shut")
    time.sleep(1.1)
    show(TARGETS[-1])
    until(lambda: computer.presses, 10)
    time.sleep(1)
    assert ([code for code, _ in computer.presses], computer.held) == ([ENTER], set())


def is_gone():
    units = (unit("LoadState", name) for name in (BRIDGE, "pupild-gadget"))
    return set(units) == {"not-found"} and not input_files() and "peripheral" not in BOOT_CONFIG.read_text()
