"""Where a pointer goes and when it clicks, for the USB and the mouse bridges alike.

The daemon says when: the bridge lays a layer of zones, and acts on that layer's selections alone. So
whatever stops a selection there stops a click here.
"""

import math
import string
from collections import deque
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from edge.client import Delivery
from edge.client.bridges.steady import EYES, HEAD, Point, Steady
from edge.protocol.events import Dwell, LongBlink
from edge.protocol.messages import Gaze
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
SCREEN = Zone("screen", 0, 0, 1, 1, "anywhere")
_REST_PLACES = {
    "top": (0.2, -0.7, 0.6, 0.58),
    "left": (-0.7, 0.2, 0.58, 0.6),
    "right": (1.12, 0.2, 0.58, 0.6),
    "bottom": (0.2, 1.12, 0.6, 0.58),
}
_PARKING = {"left": (0.0, 0.5), "right": (1.0, 0.5), "bottom": (0.5, 1.0)}
TOP = (0.5, 0.0)
_SOUND_GAZE = (None, "look_away", "head_moved", "slow_lids")
"""These say why a selection was not made, and nothing against the point."""


@dataclass(frozen=True)
class Limits:
    reach: float = 0.1
    """Gaze this far off the screen still points at its edge."""
    inset: float = 0.003
    """The pointer keeps out of the very corners, which many desktops act on."""
    hover_s: float = 0.35
    """How long it stays with no gaze, where a program may select by hovering. A blink is shorter."""
    stay_s: float = 3.0
    """The same where the bridge clicks. A long blink is shorter."""
    before_closure_s: float = 0.25
    """A long blink clicks where the pointer was this long before it, as falling lids drag the gaze."""
    recent_s: float = 0.8
    """A click needs a pointer that followed the gaze at most this long before."""
    rest_dwell_ms: int = 1500
    wake_margin: float = 0.07
    """The place to wake is larger than the place to rest, so that a little drift locks nobody out."""


LIMITS = Limits()


class Output(Protocol):
    """Each call leaves nothing held, and returns at once even if nobody is listening."""

    def move(self, point: Point) -> None: ...
    def click(self, point: Point) -> None: ...
    def press(self, key: str) -> None: ...
    def flush(self) -> None:
        """Try again whatever could not be delivered and still must be."""


@dataclass(frozen=True)
class Options:
    click: Click = "dwell"
    key: str = "space"
    rest: Side = "top"

    @property
    def zones(self) -> list[Zone]:
        """The screen is a zone only for dwells: a dwell that nobody acts on would use up the long blink.

        With no `rest`, a place that is never looked at keeps the layer from being empty.
        """
        x, y, width, height = _REST_PLACES.get(self.rest, (-9, -9, 0.1, 0.1))
        more, dwell_ms = LIMITS.wake_margin, LIMITS.rest_dwell_ms
        toggle = [
            Zone("rest", x, y, width, height, "rest", dwell_ms),
            Zone("wake", x - more, y - more, width + 2 * more, height + 2 * more, "wake", dwell_ms),
        ]
        return [SCREEN, *toggle] if self.click == "dwell" else toggle


class Pointer:
    """Give it each `state`, `gaze` and `event`, and the time. It touches no clock or socket."""

    def __init__(self, output: Output, options: Options, layer: str) -> None:
        self._output, self._options, self._layer = output, options, layer
        self._state: State | None = None
        self._steady = Steady()
        self._trail: deque[tuple[float, Point]] = deque(maxlen=2000)
        """Where the pointer has been, by the device's clock."""
        self._shown: Point | None = None
        self._park_s = math.inf

    def hear(self, delivery: Delivery, time_s: float) -> None:
        message = delivery.message
        if isinstance(message, Gaze):
            if time_s <= delivery.fresh_until_s and self._options.click != "switch":
                self._follow(message, time_s)
        elif isinstance(message, State):
            self._state = message
            if not self._in_charge:
                self.park()
        elif isinstance(message, Dwell | LongBlink) and message.layer == self._layer and self._in_charge:
            self._select(message)

    def tick(self, time_s: float) -> None:
        if time_s >= self._park_s:
            self._park_s = math.inf
            self._show_parked()

    def park(self) -> None:
        self._trail.clear()
        self._show_parked()

    def _show_parked(self) -> None:
        """Left on a button, the pointer would select it in a program that selects by hovering."""
        if self._shown is not None:
            self._output.move(_PARKING.get(self._options.rest, TOP))
            self._shown = None

    @property
    def _in_charge(self) -> bool:
        state = self._state
        return state is not None and state.mode == "active" and state.layer == self._layer

    def _follow(self, gaze: Gaze, time_s: float) -> None:
        state, hovering = self._state, self._options.click == "none"
        if state is None or not self._in_charge or not gaze.calibrated or gaze.x is None or gaze.y is None:
            return
        # An unsure point may be shown, but not where showing it selects.
        if state.blocked not in _SOUND_GAZE and (hovering or state.blocked != "unsure"):
            return
        if max(abs(gaze.x - 0.5), abs(gaze.y - 0.5)) > 0.5 + LIMITS.reach:
            return
        seen_s, steadiness = gaze.uptime_ms / 1000, EYES if state.preferences.pointer == "gaze" else HEAD
        x, y = self._steady.update((gaze.x, gaze.y), seen_s, steadiness)
        point = _on_screen(x), _on_screen(y)
        self._trail.append((seen_s, point))
        self._park_s = time_s + (LIMITS.hover_s if hovering else LIMITS.stay_s)
        if point != self._shown:
            self._output.move(point)
            self._shown = point

    def _select(self, event: Dwell | LongBlink) -> None:
        click, at_s = self._options.click, event.uptime_ms / 1000
        if isinstance(event, Dwell):
            if click == "dwell" and event.zone == SCREEN.name:
                self._click(at_s)
        elif click == "switch":
            # The daemon does not rest on a guessed zone, so that blink is a press like any other.
            if event.zone is None or event.guessed:
                self._output.press(self._options.key)
        elif click == "blink" and event.zone is None:
            self._click(at_s - event.duration_ms / 1000 - LIMITS.before_closure_s)

    def _click(self, at_s: float) -> None:
        """Only ever where the person saw the pointer."""
        for seen_s, point in reversed(self._trail):
            if seen_s <= at_s:
                if at_s - seen_s <= LIMITS.recent_s:
                    self._output.click(point)
                    self._shown = point
                return


def _on_screen(value: float) -> float:
    return min(max(value, LIMITS.inset), 1 - LIMITS.inset)
