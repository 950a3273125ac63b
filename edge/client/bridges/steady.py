"""A point that keeps still while the eyes do, and jumps when they do."""

import math
from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Steadiness:
    """Distances are in screens."""

    radius: float = 0.07
    """Gaze within this of the point belongs to the same look."""
    leave_s: float = 0.06
    """How long it must be seen outside to begin a new one. One stray sample never does."""
    follow_s: float = 0.4
    """Within a look, the point is a mean over about this long."""
    slack: float = 0.004
    """How far that mean may wander before the point is drawn after it."""
    gap_s: float = 1.0
    """A longer time with no gaze ends the look."""


EYES = Steadiness()
HEAD = Steadiness(follow_s=0.08, slack=0.001)
"""The head moves smoothly, and its small moves are meant."""


class Steady:
    """`looks` counts the looks, and the current one began at `began_s`."""

    def __init__(self) -> None:
        self.looks, self.began_s = 0, 0.0
        self._mean = self._point = (0.0, 0.0)
        self._seen_s = -math.inf
        self._left_s = math.inf

    def update(self, gaze: Point, time_s: float, limits: Steadiness = EYES) -> Point:
        elapsed_s, self._seen_s = time_s - self._seen_s, time_s
        outside = math.dist(gaze, self._mean) > limits.radius
        self._left_s = min(self._left_s, time_s) if outside else math.inf
        if not 0 <= elapsed_s <= limits.gap_s or time_s - self._left_s >= limits.leave_s:
            self.looks, self.began_s, self._left_s = self.looks + 1, time_s, math.inf
            self._mean = self._point = gaze
        elif not outside and elapsed_s:
            # A young look forgets quickly, since its first samples are the tail of the jump.
            memory_s = min(limits.follow_s, (time_s - self.began_s) / 2)
            self._mean = toward(self._mean, gaze, min(elapsed_s / memory_s, 0.5))
            if (apart := math.dist(self._point, self._mean)) > limits.slack:
                self._point = toward(self._point, self._mean, 1 - limits.slack / apart)
        return self._point


def toward(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
