"""A row of dots that the device leads the person through."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from edge.gaze.collector import Collector, LookKind, NoSteadyLookError
from edge.gaze.haunts import Haunts
from edge.gaze.records import Look
from edge.gaze.settings import GazeSettings
from edge.protocol.preferences import Preferences
from edge.protocol.requests import Shown
from edge.protocol.state import Run, Trouble
from edge.sample import Point, Sample

MIDDLE = (0.5, 0.5)


@dataclass(frozen=True, slots=True)
class RunLimits:
    edge: float = 0.08
    check_radius: float = 0.31
    unshown_s: float = 10.0
    """A run that no page has shown for this long is stopped."""
    stuck_s: float = 120.0
    """So is one that gets no further, since nothing selects meanwhile."""
    lapse_s: float = 3.0
    """A page that has been silent for this long may be showing an older dot, or none."""
    tell_s: float = 0.5
    """A blink is no trouble to report."""


LIMITS = RunLimits()


class Dot(NamedTuple):
    point: Point
    phase: Literal["target", "head", "check"] = "target"
    last_chance: bool = False


def targets(count: int) -> list[Dot]:
    """In an order that keeps each move short."""
    low, high = LIMITS.edge, 1 - LIMITS.edge
    few = {
        1: [MIDDLE],
        2: [(0.2, 0.3), (0.8, 0.7)],
        5: [MIDDLE, (low, low), (high, low), (high, high), (low, high)],
    }
    if count in few:
        return [Dot(point) for point in few[count]]
    side = math.isqrt(count)
    stops = [round(low + (high - low) * index / (side - 1), 3) for index in range(side)]
    return [Dot((x, y)) for row, y in enumerate(stops) for x in stops[:: -1 if row % 2 else 1]]


def checks(target_count: int, turn: int) -> list[Dot]:
    """A ring that turns with each run, so that a check is never a target. The shortest runs have none."""
    count = 5 if target_count > 5 else 3 if target_count == 5 else 0
    angles = [math.tau * (index / count + 0.076 * turn + 0.025) for index in range(count)]
    points = [
        (0.5 + LIMITS.check_radius * math.cos(it), 0.5 + LIMITS.check_radius * math.sin(it)) for it in angles
    ]
    return [Dot((round(x, 3), round(y, 3)), "check", last_chance=True) for x, y in points]


class Guide:
    """It measures a dot only while a page says that it shows it, and waits for a person who is away."""

    def __init__(
        self,
        id: int,
        name: str | None,
        dots: list[Dot],
        preferences: Preferences,
        settings: GazeSettings,
        *,
        redo: bool,
    ) -> None:
        self.id, self.name, self._dots, self.redo = id, name, dots, redo
        self._preferences, self._settings = preferences, settings
        self.looks: dict[Dot, Look | None] = {}
        self._index, self._haunts = 0, Haunts()
        self._collector: Collector | None = None
        self._unshown_s = self._stuck_s = self._troubled_s = 0.0
        self._trouble: Trouble | None = None

    @property
    def finished(self) -> bool:
        return self._index == len(self._dots)

    @property
    def abandoned(self) -> bool:
        return self._unshown_s > LIMITS.unshown_s or self._stuck_s > LIMITS.stuck_s

    @property
    def state(self) -> Run:
        dot = self._dots[self._index - self.finished]
        return Run(
            self.id,
            "calibration",
            self.name,
            self._index,
            len(self._dots),
            "fitting" if self.finished else dot.phase,
            *dot.point,
            self._collector is not None,
            self._trouble if self._troubled_s >= LIMITS.tell_s else None,
        )

    def shown(self, request: Shown) -> None:
        if request.step == self._index and not self.finished:
            self._unshown_s = 0.0
            if request.now or (request.measure and self._collector is None):
                self._measure(now=request.now)

    def skip(self, step: int) -> None:
        if step == self._index and not self.finished:
            self._advance(None)

    def step(self, sample: Sample | None, time_s: float, elapsed_s: float, blinking: bool) -> None:
        self._unshown_s += elapsed_s * (not self.finished)
        self._stuck_s += elapsed_s
        if self._unshown_s > LIMITS.lapse_s:
            self._collector = None
        if (collector := self._collector) is None:
            return
        try:
            if look := collector.update(sample, time_s, blinking=blinking):
                self._advance(look)
            elif collector.trouble:
                self._trouble, self._troubled_s = collector.trouble, self._troubled_s + elapsed_s
            elif collector.progress:
                self._troubled_s = 0.0
        except NoSteadyLookError as error:
            if error.trouble not in ("moving", "eyes_hidden"):
                return self._measure(now=False)
            dot = self._dots[self._index]
            if not dot.last_chance:
                before_checks = len(self._dots) - sum(it.phase == "check" for it in self._dots)
                self._dots.insert(before_checks, dot._replace(last_chance=True))
            self._advance(None)

    def _measure(self, *, now: bool) -> None:
        point, phase, _ = self._dots[self._index]
        kind: LookKind = "head" if phase == "head" else "now" if now else "steady"
        self._collector = Collector(point, self._preferences, self._settings, kind, self._haunts)

    def _advance(self, look: Look | None) -> None:
        self.looks[self._dots[self._index]._replace(last_chance=False)] = look
        self._index += 1
        self._collector, self._stuck_s, self._troubled_s = None, 0.0, 0.0
