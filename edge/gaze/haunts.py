"""Where one person's eyes may linger in a calibration: on the last target, and where they rest.

Their own earlier looks tell that far better than a typical face's can.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import middle, over
from edge.gaze.geometry import Direction, Eyes, Pose
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS

Directions: TypeAlias = dict[Eyes, Direction]
"""By each choice of eyes that a frame shows."""


class Rivals(NamedTuple):
    """Haunts as directions, each with the step that should lead from it to the target."""

    haunts: list[tuple[Direction, Direction]]

    def hold(self, look: Direction) -> bool:
        return any(_apart(look, haunt) < min(1, _apart(step, 0) / 2) for haunt, step in self.haunts)

    def lead_to(self, look: Direction) -> bool:
        """Whether the eyes have gone the right way from each, however far."""
        turns = [abs(cmath.phase((look - haunt) / step)) for haunt, step in self.haunts]
        return max(turns, default=math.pi) < THRESHOLDS.right_way

    def draw(self, frame: Direction, look: Direction) -> bool:
        """Whether a frame is nearer to one of them than to the look that it may be part of."""
        return any(_apart(frame, haunt) < _apart(frame, look) for haunt, _ in self.haunts)


class Haunts:
    def __init__(self) -> None:
        self._shown: dict[ScreenPoint, Directions] = {}
        self._last: tuple[Direction, Direction] | None = None
        self._moved = self._expected = 0.0
        """How far the eyes have gone from target to target, and how far the screen's size implies."""

    def __bool__(self) -> bool:
        return bool(self._shown)

    def add(self, target: ScreenPoint, frames: Sequence[Directions]) -> None:
        """Keep this look, and of the earlier ones only that at the screen's middle."""
        choices = {eyes for frame in frames for eyes in frame}
        usual = {eyes: middle([frame[eyes] for frame in frames if eyes in frame]) for eyes in choices}
        self._shown = {at: it for at, it in self._shown.items() if at == MIDDLE} | {target: usual}

    def step(self, seen: Direction, expected: Direction) -> None:
        """Learn from a finished look how large the screen really is."""
        if self._last:
            self._moved += _apart(seen, self._last[0])
            self._expected += _apart(expected, self._last[1])
        self._last = seen, expected

    def rivals(self, eyes: Eyes, target: ScreenPoint, screen: Screen, pose: Pose) -> Rivals:
        """Those that are far enough from a target to be told from it."""
        wanted, scale = screen.direction(target, pose), self._moved / self._expected if self._expected else 1
        steps = (
            (shown[eyes], scale * (wanted - screen.direction(at, pose)))
            for at, shown in self._shown.items()
            if eyes in shown
        )
        return Rivals([(direction, step) for direction, step in steps if _apart(step, 0) > 1])


def _apart(first: Direction, second: Direction) -> float:
    """Under 1, two looks may be at the same place."""
    return abs(over(first - second, THRESHOLDS.same_look))
