"""A simulated user, who sees the overlay and looks where a practised person would."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from edge.client.bridges.steady import Point
from edge.desktop.buttons import LABELS, PICTURE, Action, Box
from edge.desktop.controller import View

REACT_S = 0.4
"""From a change on the screen until the eyes are on the next thing."""
GIVE_UP_S = 1.2
"""A look that has filled no more of the ring for this long is begun afresh, after a glance away."""
GLANCE_S = 0.6
MOST_TRIES = 2
"""At one picture, before going back."""
_FIXATION_S, _WORDS_A_LINE, _LINES = (0.15, 0.4), 18, 36


class Wish(NamedTuple):
    action: Action
    targets: Sequence[Box]
    """A drag has two."""
    keep: bool = False


def holds(box: Box, point: Point) -> bool:
    return 0 <= point[0] - box.x <= box.width and 0 <= point[1] - box.y <= box.height


class User:
    """`miss` gives the device's error for a look at a point. It holds for the whole of that look."""

    def __init__(self, miss: Callable[[Point], Point] = lambda _: (0, 0), *, confirms: bool = True) -> None:
        self._miss, self._confirms = miss, confirms
        self.gaze: Point = (0.5, 0.5)
        """As the device measures it."""
        self.looks = {"dock": 0, "place": 0}
        self._seen: object = None
        self._tries = 0
        self._wanted: Point = (0.5, 0.5)
        self._jump_s: float | None = None
        self._progress, self._progress_s = 0.0, 0.0

    def look_at(self, point: Point) -> None:
        across, down = self._miss(point)
        self.gaze = point[0] + across, point[1] + down

    def pursue(self, wish: Wish | None, view: View, time_s: float) -> None:
        """Call it for each frame, until the wish is met. With none, the user wants the dock put away."""
        if (seen := (wish, view.buttons, view.zoom)) != self._seen:
            self._seen, self._jump_s, self._tries = seen, time_s + REACT_S, 0
        if view.progress != self._progress:
            self._progress, self._progress_s = view.progress, time_s
        if self._jump_s is None:
            if time_s - self._progress_s > GIVE_UP_S:
                self.look_at((self._wanted[0] + (0.3 if self._wanted[0] < 0.5 else -0.3), 0.5))
                self._jump_s = time_s + GLANCE_S
        elif time_s >= self._jump_s and view.buttons:
            part, self._wanted = self._choose(wish, view)
            self.looks[part] += 1
            self._tries += 1
            self.look_at(self._wanted)
            self._jump_s, self._progress_s = None, time_s

    def _choose(self, wish: Wish | None, view: View) -> tuple[str, Point]:
        buttons = {button.name: button for button in view.buttons}
        if wish is None:
            return "dock", _first(view, "close", "cancel", "menu", "wake")
        armed = buttons.get("confirm") or buttons.get("menu")
        dropping = bool(armed and armed.label == LABELS["drop"])
        target = wish.targets[-1 if dropping else 0]
        as_wished = armed and armed.label in (LABELS[wish.action], LABELS["drop"])
        if view.zoom:
            shown = view.zoom.shows(target.middle)
            if not as_wished:
                return "dock", buttons["cancel"].box.middle
            if self._confirms and not self._tries and holds(target, view.zoom.place):
                return "place", buttons["confirm"].box.middle
            within_reach = holds(PICTURE, shown) and self._tries < MOST_TRIES
            return "place", shown if within_reach else buttons["back"].box.middle
        if as_wished:
            return "place", target.middle
        keep = ("keep",) if "keep" in buttons and buttons["keep"].on != wish.keep else ()
        scroll = ("down",) if wish.action == "scroll" else ()
        return "dock", _first(view, *keep, *scroll, wish.action, "more", "menu", "wake")


def _first(view: View, *names: str) -> Point:
    """The middle of the first of these buttons that is shown."""
    return next(button.box.middle for name in names for button in view.buttons if button.name == name)


def reading(rng: random.Random) -> Iterator[tuple[Point, float]]:
    """For ever, each fixation and its length, on lines that run across the screen, with pauses to think."""
    while True:
        for line in range(_LINES):
            for word in range(_WORDS_A_LINE):
                point = 0.03 + 0.94 * (word + rng.random()) / _WORDS_A_LINE, (line + 0.5) / _LINES
                yield point, rng.uniform(1, 4) if rng.random() < 0.01 else rng.uniform(*_FIXATION_S)
