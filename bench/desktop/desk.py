"""The daemon's own selecting and the desktop's controller, on a clock of their own, with no screen."""

from dataclasses import replace as replace_fields
from typing import Literal

import numpy as np
from msgspec.structs import replace

from bench.bridge.device import READY
from bench.desktop.user import User, Wish
from bench.gaze.simulator import Person
from edge.arrays import Image
from edge.client import Delivery
from edge.client.bridges.steady import Point
from edge.desktop.controller import Controller
from edge.gaze.aim import Aim
from edge.gaze.grid import look_errors
from edge.policy.selector import Context, Selector
from edge.protocol.messages import Gaze
from edge.protocol.preferences import Preferences
from edge.protocol.state import Grid
from edge.protocol.zones import Zone

FPS = 15
LAYER = "desktop"


class Desk:
    """It is the controller's computer too, and lists in `done` what it is told to do."""

    size = 1920, 1080

    def __init__(self, error: complex, grid: Grid, preferences: Preferences = READY.preferences) -> None:
        """`error` is the calibration's median on each axis."""
        self._error, self._selector = look_errors(error), Selector(preferences)
        self._zones: list[Zone] = []
        person = Person()
        self._samples = {shut: person.sample((0.5, 0.5), lids=(1 - shut, 1 - shut)) for shut in (False, True)}
        self.time_s, self.calls, self.checks, self.linked = 0.0, 0, 0, True
        self.done: list[tuple[str, Point] | tuple[str, Point, Point]] = []
        self.verdict: Literal["same", "changed", "moving"] = "same"
        self.controller = Controller(self, LAYER, self._check)
        self.state = READY
        self.change(calibration_error=abs(error), grid=grid, preferences=preferences, layer=LAYER)

    def change(self, **fields: object) -> None:
        self.state = replace(self.state, **fields)
        self.hear(self.state)

    def hear(self, message: object) -> None:
        self.controller.hear(Delivery("test", "", message, self.time_s), self.time_s)

    def look(self, gaze: Point | None, seconds: float = 1 / FPS) -> None:
        """With no gaze, the eyes are shut."""
        for _ in range(round(seconds * FPS)):
            self._frame(gaze)

    def grant(self, wish: Wish, user: User, most_s: float = 90) -> bool:
        """Let the user try until the computer is told something. Returns whether it was."""
        count, until_s = len(self.done), self.time_s + most_s
        while len(self.done) == count and self.time_s < until_s:
            user.pursue(wish, self.controller.view, self.time_s)
            self._frame(user.gaze)
        return len(self.done) > count

    def _frame(self, gaze: Point | None) -> None:
        self.time_s += 1 / FPS
        events, selector = [], self._selector
        if (zones := self.controller.zones) != self._zones:
            self._zones = zones
            events += selector.set_zones(tuple(zones), LAYER, 86_400)[1]
        point = complex(*gaze) if gaze else None
        sample = replace_fields(self._samples[gaze is None], time_s=self.time_s, alive=True)
        aim = Aim(point, point, True, True, self._error, in_place=True)
        step = selector.step(sample, self.time_s, lambda sample, *, blinking: aim, Context())
        self.calls += bool(step.call)
        uptime_ms = round(self.time_s * 1000)
        x, y = gaze or (None, None)
        self.hear(Gaze(x, y, True, seq=0, time=0, uptime_ms=uptime_ms))
        for event in (*events, *step.events):
            self.hear(replace(event, uptime_ms=uptime_ms))
        if selector.mode != self.state.mode:
            self.change(mode=selector.mode)
        self.controller.tick(self.time_s, linked=self.linked)

    def _check(self) -> None:
        self.checks += 1

    def photograph(self) -> Image:
        return np.zeros((1, 1, 4), np.uint8)

    def compare(self, picture: Image, point: Point) -> Literal["same", "changed", "moving"]:
        return self.verdict

    def click(self, point: Point, button: Literal["left", "right"], count: int) -> None:
        self.done.append(
            ("double_click" if count == 2 else "click" if button == "left" else "right_click", point)
        )

    def drag(self, start: Point, end: Point) -> None:
        self.done.append(("drag", start, end))

    def scroll(self, point: Point, notches: int) -> None:
        self.done.append(("up" if notches > 0 else "down", point))
