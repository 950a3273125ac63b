"""Finds fixations in the stream of unfiltered screen points, as they happen."""

from dataclasses import dataclass

from edge.gaze.aim import ScreenPoint
from edge.protocol.events import Fixation, FixationEnd

RADIUS = 0.06
"""Of the screen. That is three times a real face's noise from frame to frame."""
SHORTEST_S = 0.12
"""From a fixation's first frame to its last. A look of 200 ms spans this even at 15 frames a second."""
LONGEST_GAP_S = 0.15
"""A fixation outlasts a frame or two with no point, but not a blink."""


@dataclass(slots=True)
class _Cluster:
    mean: ScreenPoint
    first_s: float
    last_s: float
    count: int = 1
    announced: bool = False

    def take(self, point: ScreenPoint, time_s: float) -> bool:
        """Add the point if it is near enough."""
        if abs(point - self.mean) > RADIUS:
            return False
        self.count += 1
        self.mean += (point - self.mean) / self.count
        self.last_s = time_s
        return True

    @property
    def fields(self) -> tuple[float, float, int]:
        return round(self.mean.real, 4), round(self.mean.imag, 4), round((self.last_s - self.first_s) * 1000)


class FixationDetector:
    """One stray point is passed over. Two in a row end the fixation."""

    def __init__(self) -> None:
        self._cluster: _Cluster | None = None
        self._stray: _Cluster | None = None
        self._time_s = 0.0

    def update(self, point: ScreenPoint | None, time_s: float) -> list[Fixation | FixationEnd]:
        events: list[Fixation | FixationEnd] = []
        self._time_s = time_s
        if self._cluster and time_s - self._cluster.last_s > LONGEST_GAP_S:
            events += self.end()
        if point is None:
            return events
        cluster, stray, self._stray = self._cluster, self._stray, None
        if cluster is None:
            self._cluster = _Cluster(point, time_s, time_s)
        elif cluster.take(point, time_s):
            if not cluster.announced and time_s - cluster.first_s >= SHORTEST_S:
                cluster.announced = True
                events.append(Fixation(*cluster.fields))
        elif stray is None:
            self._stray = _Cluster(point, time_s, time_s)
        else:
            events += self.end()
            self._cluster = stray if stray.take(point, time_s) else _Cluster(point, time_s, time_s)
        return events

    def end(self) -> list[FixationEnd]:
        """End the fixation under way, if there is one."""
        cluster, self._cluster, self._stray = self._cluster, None, None
        if not (cluster and cluster.announced):
            return []
        return [FixationEnd(*cluster.fields, ago_ms=round((self._time_s - cluster.last_s) * 1000))]
