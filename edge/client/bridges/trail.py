"""Where a steadied pointer has lately been, which says where a selection was meant."""

from collections import deque

from edge.client.bridges.steady import EYES, HEAD, Point, Steady
from edge.protocol.events import LongBlink, Selection
from edge.protocol.preferences import PointerKind

INSET = 0.003
"""The pointer keeps out of the very corners, which many desktops act on."""
BEFORE_CLOSURE_S = 0.25
"""A long blink selects where the pointer was this long before it, as falling lids drag the gaze."""
RECENT_S = 0.8
"""A selection needs a pointer that followed the gaze at most this long before."""


def on_screen(point: Point) -> Point:
    x, y = (min(max(value, INSET), 1 - INSET) for value in point)
    return x, y


class Trail:
    """Its times are the device's."""

    def __init__(self) -> None:
        self._steady = Steady()
        self._points: deque[tuple[float, Point]] = deque(maxlen=2000)

    def follow(self, gaze: Point, uptime_ms: int, pointer: PointerKind) -> Point:
        """Returns where to show the pointer."""
        seen_s = uptime_ms / 1000
        point = on_screen(self._steady.update(gaze, seen_s, EYES if pointer == "gaze" else HEAD))
        self._points.append((seen_s, point))
        return point

    def place_of(self, selection: Selection) -> Point | None:
        """Only ever where the person saw the pointer."""
        at_s = selection.uptime_ms / 1000
        if isinstance(selection, LongBlink):
            at_s -= selection.duration_ms / 1000 + BEFORE_CLOSURE_S
        for seen_s, point in reversed(self._points):
            if seen_s <= at_s:
                return point if at_s - seen_s <= RECENT_S else None
        return None

    def clear(self) -> None:
        self._points.clear()
