"""How far to magnify a look, and when the picture is large enough for a look to click.

Distances are in screen heights. docs/background/desktop.md has the measurements behind the limits.
"""

import math
from collections import deque
from typing import NamedTuple

from edge.client.bridges.steady import Point
from edge.client.bridges.trail import INSET, on_screen
from edge.protocol.state import State

TARGET, TARGET_PX = 1 / 60, 18
"""The smallest thing to be hit: 5 mm on a 24-inch monitor, or so many scaled pixels if that is less."""
TAIL = 3.5
"""A bad look misses by this many times the calibration's median error."""
REMEMBERED = 10
"""The worst miss of this many looks counts too, since today may be worse than the calibration's day."""
CLICK_MARGIN, VIEW_MARGIN = 1.5, 1.1
"""How many such misses the magnified target, and the picture around it, must allow for."""
LEAST_STEP, MOST_STEP = 1.5, 8.0
REVIEW_STEP = 4.0
"""For a place that is shown to be confirmed."""
_CROSSES = (0.39, 0.5), (0.61, 0.5)
"""The place is shown at the one farther from the eyes, so that a stare is never taken for the next look."""


class Zoom(NamedTuple):
    """The screen, `times` as large, with its point `place` under the cross."""

    place: Point
    cross: Point
    times: float
    step: float = math.inf
    """How much it magnified the look that chose `place`. Infinite if no look did."""
    last: bool = False
    """The next look in it may click."""

    def under(self, point: Point) -> Point:
        """The point of the screen that the picture shows there."""
        (x, y), (cross_x, cross_y) = self.place, self.cross
        return x + (point[0] - cross_x) / self.times, y + (point[1] - cross_y) / self.times

    def shows(self, place: Point) -> Point:
        """Where a point of the screen is in the picture."""
        (x, y), (cross_x, cross_y) = self.place, self.cross
        return cross_x + (place[0] - x) * self.times, cross_y + (place[1] - y) * self.times


WHOLE = Zoom((0.5, 0.5), (0.5, 0.5), 1.0)


def is_steered(state: State) -> bool:
    """A pointer that the head moves is steered onto its target, so it has no error to magnify away."""
    return state.preferences.pointer != "gaze"


def review(place: Point, state: State) -> Zoom:
    return Zoom(place, _CROSSES[0], REVIEW_STEP, last=is_steered(state))


class Magnifier:
    """Each look in a picture shows how far the look before it missed."""

    def __init__(self) -> None:
        self._misses: deque[float] = deque(maxlen=REMEMBERED)

    def lost(self, zoom: Zoom) -> None:
        """The target was not in this picture, so the look missed by more than it shows."""
        self._misses.append(0.6 / zoom.step)

    def look(self, zoom: Zoom, point: Point, state: State, size: tuple[int, int]) -> Zoom | Point:
        """The next picture, or the place if this one was large enough. `size` is the screen's."""
        width, height = size
        place = on_screen(zoom.under(point))
        # The pointer stops at the edge, so a look that ends there may have been anywhere beyond it.
        beyond = zoom is not WHOLE and point[1] in (INSET, 1 - INSET)
        if is_steered(state):
            return review(place, state) if beyond else place
        if zoom is not WHOLE:
            across, down = point[0] - zoom.cross[0], point[1] - zoom.cross[1]
            self._misses.append(max(abs(across) * width / height, abs(down)) / zoom.step)
        miss = max(TAIL * (state.calibration_error or 0), *self._misses, 1e-6)
        # No more than makes the target as tall as the screen.
        wanted = min(2 * CLICK_MARGIN * miss, 1) / min(TARGET, TARGET_PX / height) / zoom.times
        if wanted <= 1 and (zoom.last or zoom is WHOLE) and not beyond:
            return place
        most = min(max(0.5 / (VIEW_MARGIN * miss), LEAST_STEP), MOST_STEP)
        # A little more than is wanted, so that a slightly worse look need not add a step.
        step = min(max(1.15 * wanted, LEAST_STEP), most)
        return Zoom(place, _CROSSES[point[0] < 0.5], zoom.times * step, step, last=step >= wanted)
