"""This computer's own pointer and keyboard, through pynput."""

from typing import NamedTuple

from edge.client.bridges import library
from edge.client.bridges.steady import Point
from edge.errors import PupildError


class Area(NamedTuple):
    """The calibrated screen's place on the desktop, in the units of the system's pointer."""

    x: int
    y: int
    width: int
    height: int


def _main_screen() -> Area:
    screeninfo = library("screeninfo", "mouse")
    try:
        monitor = max(screeninfo.get_monitors(), key=lambda monitor: bool(monitor.is_primary))
    except screeninfo.ScreenInfoError:
        raise PupildError("cannot find the screen's size: give it as --screen WIDTHxHEIGHT") from None
    return Area(monitor.x, monitor.y, monitor.width, monitor.height)


class Desktop:
    def __init__(self, area: Area | None = None) -> None:
        pynput = library("pynput", "mouse")
        self._mouse, self._keyboard = pynput.mouse.Controller(), pynput.keyboard.Controller()
        self._button, self._named_keys = pynput.mouse.Button.left, pynput.keyboard.Key
        self._area = area or _main_screen()
        self._pixel: tuple[int, int] | None = None

    def move(self, point: Point) -> None:
        if (pixel := self._pixel_at(point)) != self._pixel:
            self._mouse.position = self._pixel = pixel

    def click(self, point: Point) -> None:
        self._mouse.position = self._pixel = self._pixel_at(point)  # A hand may have moved it since.
        try:
            self._mouse.press(self._button)
        finally:
            self._mouse.release(self._button)

    def press(self, key: str) -> None:
        with self._keyboard.pressed(key if len(key) == 1 else self._named_keys[key]):
            pass

    def flush(self) -> None:
        """The desktop takes everything at once."""

    def _pixel_at(self, point: Point) -> tuple[int, int]:
        x, y, width, height = self._area
        return x + round(point[0] * (width - 1)), y + round(point[1] * (height - 1))
