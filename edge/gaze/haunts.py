"""Where one person's eyes may linger in a calibration: on the last target, and where they rest.

Their own earlier looks tell that far better than a typical face's can.
"""

from collections.abc import Sequence
from typing import TypeAlias

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import middle, over
from edge.gaze.geometry import Direction, Eyes, Pose
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS

Directions: TypeAlias = dict[Eyes, Direction]
"""By each choice of eyes that a frame shows."""


class Haunts:
    def __init__(self) -> None:
        self._shown: dict[ScreenPoint, Directions] = {}

    def __bool__(self) -> bool:
        return bool(self._shown)

    def add(self, target: ScreenPoint, frames: Sequence[Directions]) -> None:
        """Keep this look, and of the earlier ones only that at the screen's middle."""
        choices = {eyes for frame in frames for eyes in frame}
        usual = {eyes: middle([frame[eyes] for frame in frames if eyes in frame]) for eyes in choices}
        self._shown = {at: it for at, it in self._shown.items() if at == MIDDLE} | {target: usual}

    def holds(self, eyes: Eyes, now: Direction, target: ScreenPoint, screen: Screen, pose: Pose) -> bool:
        """Whether the eyes are as they were at a haunt, though the target is elsewhere."""
        wanted = screen.direction(target, pose)
        return any(
            _apart(now, direction) < min(1, _apart(wanted, screen.direction(at, pose)) / 2)
            for at, direction in self._besides(target, eyes)
        )

    def is_nearer(self, eyes: Eyes, frame: Direction, look: Direction, target: ScreenPoint) -> bool:
        """Whether a frame is nearer to a haunt than to the look that it may be part of."""
        return any(_apart(frame, it) < _apart(frame, look) for _, it in self._besides(target, eyes))

    def _besides(self, target: ScreenPoint, eyes: Eyes) -> list[tuple[ScreenPoint, Direction]]:
        return [(at, shown[eyes]) for at, shown in self._shown.items() if at != target and eyes in shown]


def _apart(first: Direction, second: Direction) -> float:
    """Under 1, two looks may be at the same place."""
    return abs(over(first - second, THRESHOLDS.same_look))
