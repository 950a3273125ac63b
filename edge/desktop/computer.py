"""One monitor of this computer: its picture through Qt, and its mouse through pynput."""

import sys
import time
from typing import Literal

import numpy as np
from PySide6.QtGui import QImage, QScreen
from PySide6.QtWidgets import QApplication

from edge.arrays import Image
from edge.client.bridges import library
from edge.client.bridges.mouse import Area, Mouse
from edge.client.bridges.steady import Point
from edge.desktop.changes import differs, moves
from edge.desktop.overlay import Overlay, Scene
from edge.errors import ConfigError, PupildError

REPAINT_S = 0.08
"""How long programs are given to paint what the overlay covered, before each picture."""
MOST_PICTURES = 8
"""A busy program may need several such waits."""


class Monitor(Mouse):
    """`name` is the system's for it. With none it is the main one."""

    def __init__(self, name: str | None) -> None:
        self._app = QApplication(["pupild"])
        self._name = name
        names = [screen.name() for screen in self._app.screens()]
        if name is not None and name not in names:
            raise ConfigError(f"there is no monitor {name!r}; there are {', '.join(map(repr, names))}")
        super().__init__(self._area())
        if sys.platform == "darwin" and not library("Quartz", "desktop").CGRequestScreenCaptureAccess():
            raise PupildError(
                "macOS does not let this program see the screen. In System Settings, under Privacy & "
                "Security, allow the terminal in Screen Recording, and start it again"
            )
        self._overlay, self._geometry = Overlay(self._screen), self._screen.geometry()

    @property
    def size(self) -> tuple[int, int]:
        return self._overlay.width(), self._overlay.height()

    def display(self, scene: Scene, time_s: float) -> None:
        """It also follows a monitor that has been moved, scaled or plugged in again."""
        if (self.area, self._geometry) != (now := (self._area(), self._screen.geometry())):
            self.area, self._geometry = now
            self._overlay.hide()
            self._overlay = Overlay(self._screen)
        self._overlay.display(scene, time_s)
        self._app.processEvents()

    def beep(self) -> None:
        self._app.beep()

    def photograph(self) -> Image:
        picture = self._grab()
        for _ in range(MOST_PICTURES // 2):
            before, picture = picture, self._grab()
            if np.array_equal(before, picture):
                break
        return picture

    def compare(self, picture: Image, point: Point) -> Literal["same", "changed", "moving"]:
        scale, latest = picture.shape[1] / self.size[0], picture
        for _ in range(MOST_PICTURES):
            before, latest = latest, self._grab()
            if not differs(picture, latest, point, scale):
                return "same"
        return "moving" if moves(before, latest, point, scale) else "changed"

    @property
    def _screen(self) -> QScreen:
        named = (screen for screen in self._app.screens() if screen.name() == self._name)
        return next(named, self._app.primaryScreen())

    def _area(self) -> Area:
        """Qt gives a screen's corner in the pointer's units, but scales its size, which macOS does too."""
        box, scale = (
            self._screen.geometry(),
            1 if sys.platform == "darwin" else self._screen.devicePixelRatio(),
        )
        return Area(box.x(), box.y(), round(box.width() * scale), round(box.height() * scale))

    def _grab(self) -> Image:
        """Four bytes for each pixel. The overlay stays hidden until the next `display`."""
        self._overlay.hide()
        self._app.processEvents()
        time.sleep(REPAINT_S)
        image = self._screen.grabWindow(0).toImage().convertToFormat(QImage.Format.Format_RGB32)
        return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
