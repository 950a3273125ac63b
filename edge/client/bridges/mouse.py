"""This computer's own pointer and keyboard, through pynput."""

import ctypes
import os
import subprocess
import sys
import time
from typing import Literal, NamedTuple

from edge.client.bridges import library
from edge.client.bridges.pointer import SETTLE_S
from edge.client.bridges.steady import Point, toward
from edge.errors import PupildError

_DRAG_STEPS = 12
"""Programs begin a drag only after several moves with the button down."""
_RELEASE_AFTER_A_CRASH = (
    "import sys; sys.stdin.read(); from pynput import mouse; mouse.Controller().release(mouse.Button.left)"
)
"""A program that waits for its parent's end, which closes the pipe even if the parent is killed."""
_PER_MONITOR_DPI_AWARE = 2


class Area(NamedTuple):
    """The calibrated screen's place on the desktop, in the units of the system's pointer."""

    x: int
    y: int
    width: int
    height: int


def refuse_wayland() -> None:
    """XWayland would let it start, and then pass its clicks to X11 programs alone."""
    if os.environ.get("XDG_SESSION_TYPE") == "wayland" or os.environ.get("WAYLAND_DISPLAY"):
        raise PupildError(
            "this cannot run on Wayland, which lets no program move the pointer or see the screen. "
            "Choose an X11 (Xorg) session at the login screen, or use `pupild bridge usb` on the Pi"
        )


def _main_screen() -> Area:
    screeninfo = library("screeninfo", "mouse")
    try:
        monitor = max(screeninfo.get_monitors(), key=lambda monitor: bool(monitor.is_primary))
    except screeninfo.ScreenInfoError:
        raise PupildError("cannot find the screen's size: give it as --screen WIDTHxHEIGHT") from None
    return Area(monitor.x, monitor.y, monitor.width, monitor.height)


class Mouse:
    """Each call leaves nothing held."""

    problem = None

    def __init__(self, area: Area | None = None) -> None:
        refuse_wayland()
        pynput = library("pynput", "mouse")
        if sys.platform == "win32":
            # Otherwise Windows scales the pointer's coordinates, which are already in pixels.
            ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR_DPI_AWARE)
        elif sys.platform == "darwin" and not library("HIServices", "mouse").AXIsProcessTrusted():
            raise PupildError(
                "macOS does not let this program move the pointer. In System Settings, under Privacy & "
                "Security, allow the terminal in Accessibility, and start it again"
            )
        self._mouse, self._keyboard = pynput.mouse.Controller(), pynput.keyboard.Controller()
        self._buttons, self._named_keys = pynput.mouse.Button, pynput.keyboard.Key
        self.area = area or _main_screen()
        self._pixel: tuple[int, int] | None = None

    def move(self, point: Point) -> None:
        if (pixel := self._pixel_at(point)) != self._pixel:
            self._mouse.position = self._pixel = pixel

    def click(self, point: Point, button: Literal["left", "right"] = "left", count: int = 1) -> None:
        self._go_to(point)
        with self._mouse:  # On macOS this numbers the presses, which is what makes two a double click.
            for _ in range(count):
                try:
                    self._mouse.press(self._buttons[button])
                finally:
                    self._mouse.release(self._buttons[button])

    def drag(self, start: Point, end: Point) -> None:
        command = [sys.executable, "-P", "-c", _RELEASE_AFTER_A_CRASH]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as guard:
            self._go_to(start)
            try:
                self._mouse.press(self._buttons.left)
                for step in range(_DRAG_STEPS + 1):
                    self._go_to(toward(start, end, step / _DRAG_STEPS))
            finally:
                self._mouse.release(self._buttons.left)
            guard.kill()

    def scroll(self, point: Point, notches: int) -> None:
        """Up if they are positive."""
        self._go_to(point)
        self._mouse.scroll(0, notches)

    def press(self, key: str) -> None:
        with self._keyboard.pressed(key if len(key) == 1 else self._named_keys[key]):
            pass

    def flush(self) -> None:
        """The desktop takes everything at once."""

    def _go_to(self, point: Point) -> None:
        self._mouse.position = self._pixel = self._pixel_at(point)  # A hand may have moved it since.
        time.sleep(SETTLE_S)

    def _pixel_at(self, point: Point) -> tuple[int, int]:
        x, y, width, height = self.area
        return x + min(int(point[0] * width), width - 1), y + min(int(point[1] * height), height - 1)
