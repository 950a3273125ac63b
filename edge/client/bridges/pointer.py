"""Where a pointer goes and when it clicks, for the USB and the mouse bridges alike.

The daemon says when: the bridge lays a layer of zones, and acts on that layer's selections alone. So
whatever stops a selection there stops a click here.
"""

import math
import string
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from edge.client import Delivery
from edge.client.bridges.check import dot
from edge.client.bridges.steady import Point
from edge.client.bridges.trail import Trail
from edge.protocol.events import Dwell, LongBlink, Selection
from edge.protocol.messages import Gaze
from edge.protocol.preferences import SelectBy
from edge.protocol.state import State
from edge.protocol.zones import Zone

Click: TypeAlias = Literal["dwell", "blink", "none", "switch"]
Side: TypeAlias = Literal["top", "left", "right", "bottom", "none"]

KEYS = (
    *string.ascii_lowercase,
    *"1234567890",
    *("enter", "esc", "backspace", "tab", "space"),
    *(f"f{number}" for number in range(1, 13)),
)
TOP = (0.5, 0.0)
SETTLE_S = 0.04
"""From a move to a press. macOS, and programs that poll the pointer, see the move only after a while."""
REACH = 0.1
"""Gaze this far off the screen still points at its edge."""
HOVER_S = 0.35
"""How long the pointer stays with no gaze, where a program may select by hovering. A blink is shorter."""
STAY_S = 3.0
"""The same where the bridge clicks. A long blink is shorter."""
REST_GAP = 1 / 3
"""From the screen to the place to rest. The worst looks at a screen's edge land about 0.25 beyond it."""
WAKE_GAP = 0.15
"""Waking is easier than resting, so that a little drift locks nobody out."""
REST_DWELL_MS = 1500
_PARKING = {"left": (0.0, 0.5), "right": (1.0, 0.5), "bottom": (0.5, 1.0)}
_SOUND_GAZE = (None, "look_away", "head_moved", "slow_lids", "not_shut")
"""These say why a selection was not made, and nothing against the point."""


class Output(Protocol):
    """Each call leaves nothing held, and returns soon even if nobody is listening."""

    @property
    def problem(self) -> str | None:
        """Why the computer takes no input, if it does not."""

    def move(self, point: Point) -> None: ...
    def click(self, point: Point) -> None: ...
    def press(self, key: str) -> None: ...
    def flush(self) -> None:
        """Try again whatever could not be delivered and still must be."""


def _beyond(side: Side, gap: float) -> tuple[float, float, float, float]:
    """A place as large as the screen. With no side, one that is never looked at: no layer may be empty."""
    away = 1 + gap
    x, y = {"top": (0, -away), "left": (-away, 0), "right": (away, 0), "bottom": (0, away)}.get(
        side, (-9, -9)
    )
    return x, y, 1, 1


@dataclass(frozen=True)
class Options:
    click: Click = "dwell"
    key: str = "space"
    rest: Side = "top"
    repeat: bool = False

    @property
    def select_by(self) -> SelectBy | None:
        return "blink" if self.click in ("blink", "switch") else None

    @property
    def zones(self) -> list[Zone]:
        """The screen is a zone only for dwells: a dwell that nobody acts on would use up the long blink."""
        toggle = [
            Zone("rest", *_beyond(self.rest, REST_GAP), "rest", REST_DWELL_MS),
            Zone("wake", *_beyond(self.rest, WAKE_GAP), "wake", REST_DWELL_MS),
        ]
        screen = Zone("screen", 0, 0, 1, 1, "anywhere", repeat=self.repeat)
        return [screen, *toggle] if self.click == "dwell" else toggle


class Pointer:
    """Give it each `state`, `gaze` and `event`, and the time. It touches no clock or socket."""

    def __init__(self, output: Output, options: Options, layer: str) -> None:
        self._output, self._options, self._layer = output, options, layer
        self.state: State | None = None
        self._trail = Trail()
        self._shown: Point | None = None
        self._park_s = math.inf

    @property
    def shows_checks(self) -> bool:
        """Not where a program selects by hovering: the dot would press whatever it rested on."""
        return self._in_charge and self._options.click in ("dwell", "blink")

    def hear(self, delivery: Delivery, time_s: float) -> None:
        message = delivery.message
        if isinstance(message, State):
            self.state = message
            if (target := dot(message)) and self.shows_checks:
                self._trail.clear()
                self._show(target, math.inf)
            elif target or not self._in_charge:
                self.park()
        elif self.state is None or not self._in_charge or dot(self.state):
            return
        elif isinstance(message, Gaze):
            if time_s <= delivery.fresh_until_s and self._options.click != "switch":
                self._follow(message, self.state, time_s)
        elif isinstance(message, Dwell | LongBlink) and message.layer == self._layer:
            self._select(message, self.state)

    def tick(self, time_s: float) -> None:
        if time_s >= self._park_s:
            self._show_parked()

    def park(self) -> None:
        self._trail.clear()
        self._show_parked()

    def _show(self, point: Point, until_s: float) -> None:
        if point != self._shown:
            self._output.move(point)
        self._shown, self._park_s = point, until_s

    def _show_parked(self) -> None:
        """Left on a button, the pointer would select it in a program that selects by hovering."""
        if self._shown is not None:
            self._output.move(_PARKING.get(self._options.rest, TOP))
        self._shown, self._park_s = None, math.inf

    @property
    def _in_charge(self) -> bool:
        state = self.state
        return state is not None and state.mode == "active" and state.layer == self._layer

    def _follow(self, gaze: Gaze, state: State, time_s: float) -> None:
        hovering = self._options.click == "none"
        if not gaze.calibrated or gaze.x is None or gaze.y is None:
            return
        # A doubtful point may be shown, but not where showing it selects.
        if state.blocked not in _SOUND_GAZE and (hovering or state.blocked not in ("unsure", "check_due")):
            return
        if max(abs(gaze.x - 0.5), abs(gaze.y - 0.5)) <= 0.5 + REACH:
            point = self._trail.follow((gaze.x, gaze.y), gaze.uptime_ms, state.preferences.pointer)
            self._show(point, time_s + (HOVER_S if hovering else STAY_S))

    def _select(self, event: Selection, state: State) -> None:
        match self._options.click, event:
            # The daemon does not rest on a guessed zone, so that blink is a press like any other.
            case "switch", LongBlink(zone=None) | LongBlink(guessed=True):
                self._output.press(self._options.key)
            case ("blink", LongBlink(zone=None)) | ("dwell", Dwell(zone="screen")):
                self._click(event)
            # Someone who selects by blink alone has no dwells, and would never click.
            case "dwell", LongBlink(zone="screen") if state.preferences.select_by == "blink":
                self._click(event)

    def _click(self, event: Selection) -> None:
        if point := self._trail.place_of(event):
            self._output.click(point)
            self._shown = point
