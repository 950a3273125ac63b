"""What each selection does: choose an action, find its place, and act. It touches no clock or socket."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from edge.arrays import Image
from edge.client import Delivery
from edge.client.bridges.steady import Point
from edge.client.bridges.trail import Trail
from edge.desktop import buttons
from edge.desktop.buttons import LABELS, PICTURE_ZONE, Action, Button
from edge.desktop.zoom import WHOLE, Magnifier, Zoom, is_steered, review
from edge.protocol.events import Dwell, DwellProgress, LongBlink, Selection, ZoneEnter, ZoneLeave
from edge.protocol.messages import Gaze
from edge.protocol.state import State
from edge.protocol.zones import Zone

PATIENCE_S = 20.0
"""With no selection for this long and a few dwells more, whatever was begun is put away."""
POINTER_S = 0.5
"""The pointer is shown for this long after the last gaze, so that a blink does not hide it."""
NOTCHES = 5
_DOCK = "click", "scroll", "keep", "double_click", "right_click", "again", "drag", "rest", "check"
"""The most used come first, for a dock of several pages."""
CHANGED = "Not clicked: the screen has changed here"


class Computer(Protocol):
    @property
    def size(self) -> tuple[int, int]:
        """The screen's, in the system's scaled pixels."""

    def photograph(self) -> Image:
        """The screen without the overlay."""

    def compare(self, picture: Image, point: Point) -> Literal["same", "changed", "moving"]:
        """The screen around a point, against an earlier picture. A video or an animation is `moving`."""

    def click(self, point: Point, button: Literal["left", "right"], count: int) -> None: ...
    def drag(self, start: Point, end: Point) -> None: ...
    def scroll(self, point: Point, notches: int) -> None: ...


class View(NamedTuple):
    """All that the overlay shows of the controller."""

    buttons: Sequence[Button] = ()
    zoom: Zoom | None = None
    picture: Image | None = None
    mark: Point | None = None
    """Where a drag will begin, or what is being scrolled."""
    pointer: Point | None = None
    zone: str | None = None
    """The one that is looked at."""
    progress: float = 0.0
    note: str | None = None


class _Place(NamedTuple):
    point: Point
    picture: Image | None = None
    """What the person chose it in, unless that was the live screen."""
    warned: bool = False
    """They chose it after being told that the screen had changed."""


def _in_run(state: State) -> bool:
    return state.run is not None and state.run.phase != "pending"


class Controller:
    """Give it each `state`, `gaze` and `event`, and the time. Lay its `zones`, and show its `view`.

    Nothing reaches the computer until an action has all its places, so no button is ever held between looks.
    """

    def __init__(self, computer: Computer, layer: str, start_check: Callable[[], None]) -> None:
        self._computer, self._layer, self._start_check = computer, layer, start_check
        self._state: State | None = None
        self._trail, self._magnifier = Trail(), Magnifier()
        self._pointer: Point | None = None
        self._pointer_until_s = self._due_s = math.inf
        self._zone: str | None = None
        self._progress = 0.0
        self._switched_on: set[str] = set()
        self._last: tuple[Action, list[Point]] | None = None
        self._begin(None)

    @property
    def idle(self) -> bool:
        return self._action is None and self._page is None

    @property
    def zones(self) -> list[Zone]:
        if self._state and self._placing and not self._zooms:
            return [buttons.screen_zone(zooms=not is_steered(self._state))]
        zones = [button.zone for button in self._buttons() if button.zone]
        return [*zones, PICTURE_ZONE] if self._zooms else zones

    @property
    def view(self) -> View:
        if not (self._state and self._in_charge):
            return View()
        # Elsewhere a gaze pointer would only cover the words that are being read.
        pointing = is_steered(self._state) or (self._placing and self._zone in (None, "screen", "picture"))
        return View(
            self._buttons(),
            self._zooms[-1] if self._zooms else None,
            self._picture,
            self._places[0].point if self._places and not self._zooms else None,
            self._pointer if pointing else None,
            self._zone,
            self._progress,
            CHANGED if self._warned else None,
        )

    def hear(self, delivery: Delivery, time_s: float) -> None:
        message, state = delivery.message, self._state
        if isinstance(message, State):
            self._use(message)
        elif state is None:
            return
        elif isinstance(message, Gaze):
            x, y = message.x, message.y
            if message.calibrated and x is not None and y is not None and time_s <= delivery.fresh_until_s:
                self._pointer = self._trail.follow((x, y), message.uptime_ms, state.preferences.pointer)
                self._pointer_until_s = time_s + POINTER_S
        elif getattr(message, "layer", None) == self._layer:
            if isinstance(message, ZoneLeave) or getattr(message, "guessed", False):
                self._zone = None
            elif isinstance(message, ZoneEnter):
                self._zone = message.zone
            elif isinstance(message, DwellProgress):
                self._progress = message.progress
            elif isinstance(message, Dwell | LongBlink) and self._in_charge and state.mode == "active":
                self._progress = 0.0
                if message.zone in [zone.name for zone in self.zones]:
                    self._due_s = time_s + PATIENCE_S + 5 * state.preferences.dwell_ms / 1000
                    self._select(message, state)

    def tick(self, time_s: float, *, linked: bool) -> None:
        """`linked` is whether the device is being heard on time."""
        if time_s >= self._pointer_until_s:
            self._pointer = None
        if not linked:
            self._begin(None)
        elif time_s >= self._due_s and not self._scrolling:
            self._due_s = math.inf
            self._finish()

    @property
    def _in_charge(self) -> bool:
        state = self._state
        return (
            state is not None and state.layer == self._layer and state.mode != "paused" and not _in_run(state)
        )

    @property
    def _scrolling(self) -> bool:
        return self._action == "scroll" and bool(self._places)

    @property
    def _placing(self) -> bool:
        return self._action is not None and not self._scrolling

    def _buttons(self) -> list[Button]:
        if (state := self._state) is None:
            return []
        if state.mode == "resting":
            return buttons.rest_tabs(state)
        if self._page is not None:
            names = [*_DOCK, "magnify"] if is_steered(state) else _DOCK
            return buttons.dock(names, self._switched_on, state, self._page)
        if self._scrolling:
            return buttons.scroll_tabs(state)
        if self._action is None:
            return [buttons.menu_tab(state)]
        step = "drop" if self._places else self._action
        if self._zooms:
            return buttons.beside_picture(step)
        return [buttons.menu_tab(state)._replace(label=LABELS[step], zone=None, on=True)]

    def _use(self, state: State) -> None:
        before, self._state = self._state, state
        if before and before.profile != state.profile:
            self._magnifier, self._switched_on, self._last = Magnifier(), set(), None
            self._begin(None)
        if _in_run(state):
            self._magnifier = Magnifier()
        if not (self._in_charge and state.mode == "active" and state.present):
            self._begin(None)

    def _begin(self, action: Action | None, page: int | None = None) -> None:
        """Drop whatever was under way. `page` opens the dock."""
        self._action, self._page = action, page
        self._places: list[_Place] = []
        self._close_picture()

    def _close_picture(self) -> None:
        self._zooms: list[Zoom] = []
        self._picture: Image | None = None
        self._warned = False

    def _finish(self) -> None:
        self._begin(self._action if "keep" in self._switched_on else None)

    def _select(self, selection: Selection, state: State) -> None:
        match selection.zone:
            case "screen" | "picture":
                if point := self._trail.place_of(selection):
                    self._look(point, state)
            case "confirm":
                self._choose(self._zooms[-1].place, state)
            case "back":
                self._magnifier.lost(self._zooms.pop())
                if not self._zooms:
                    self._close_picture()
            case "menu" | "cancel":
                self._begin(None, page=0)
            case "more":
                self._page = (self._page or 0) + 1
            case "click" | "double_click" | "right_click" | "drag" | "scroll" as action:
                self._begin(action)
            case "again" if self._last:
                self._repeat(*self._last, state)
            case "keep" | "magnify" as switch:
                self._switched_on ^= {switch}
            case "up" | "down" as way:
                self._computer.scroll(self._places[0].point, NOTCHES if way == "up" else -NOTCHES)
            case "check":
                self._begin(None)
                self._start_check()
            case "close" | "call":
                self._begin(None)

    def _look(self, point: Point, state: State) -> None:
        zoom = self._zooms[-1] if self._zooms else WHOLE
        found = (
            point
            if self._action == "scroll"
            else self._magnifier.look(zoom, point, state, self._computer.size)
        )
        if isinstance(found, Zoom):
            self._show(found)
        elif zoom is WHOLE and self._action != "scroll" and self._wants_review(point, state):
            self._show(review(point, state))
        else:
            self._choose(found, state)

    def _wants_review(self, point: Point, state: State) -> bool:
        """A look at the tab may be meant for what lies under it, or as the way out. The picture has both."""
        x, y, width, height = buttons.menu_tab(state).box
        return "magnify" in self._switched_on or (point[0] >= x - width and y <= point[1] <= y + height)

    def _show(self, zoom: Zoom) -> None:
        if self._picture is None:
            self._picture = self._computer.photograph()
        self._zooms.append(zoom)

    def _repeat(self, action: Action, points: list[Point], state: State) -> None:
        """A look meant for the next button must not click, so the place is shown first."""
        *earlier, point = points
        self._begin(action)
        if action == "scroll" or is_steered(state):
            self._places = [_Place(each) for each in earlier]
            self._choose(point, state)
        else:
            self._show(review(point, state))
            self._places = [_Place(each, self._picture) for each in earlier]

    def _choose(self, point: Point, state: State) -> None:
        self._places.append(_Place(point, self._picture, self._warned))
        self._close_picture()
        if self._action == "drag" and len(self._places) < 2:
            return
        for number, place in enumerate(self._places):
            verdict = "same" if place.picture is None else self._computer.compare(place.picture, place.point)
            # A video never looks the same twice, so there the person's second word is taken.
            if verdict == "changed" or (verdict == "moving" and not place.warned):
                del self._places[number:]
                self._show(review(place.point, state))
                self._warned = True
                return
        self._act([place.point for place in self._places])

    def _act(self, points: list[Point]) -> None:
        assert self._action
        self._last = self._action, points
        match self._action:
            case "scroll":
                return
            case "drag":
                self._computer.drag(*points)
            case "right_click":
                self._computer.click(points[0], "right", 1)
            case action:
                self._computer.click(points[0], "left", 2 if action == "double_click" else 1)
        self._finish()
