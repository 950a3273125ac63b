"""Plays samples through the real pointer and selector."""

from collections.abc import Iterable
from typing import NamedTuple

from edge.gaze.aim import Aim
from edge.gaze.calibration import Calibration
from edge.gaze.pointer import Pointer
from edge.gaze.settings import GazeSettings
from edge.policy.selector import Context, Selector
from edge.protocol.events import Event, Selection
from edge.protocol.zones import Zone
from edge.sample import Sample


class Played(NamedTuple):
    events: list[tuple[float, Event]]
    """Each with the time of its frame."""
    calls: int
    recentres: int

    @property
    def selections(self) -> list[Selection]:
        return [event for _, event in self.events if isinstance(event, Selection)]


class Player:
    """A device with a named profile."""

    def __init__(
        self,
        settings: GazeSettings | None = None,
        calibration: Calibration | None = None,
        zones: tuple[Zone, ...] = (),
    ) -> None:
        settings = settings or GazeSettings()
        self.pointer = Pointer(settings, settings.preferences, calibration)
        self.selector = Selector(settings.preferences, zones=zones)
        self.aim = Aim(None)

    def play(self, samples: Iterable[Sample]) -> Played:
        events: list[tuple[float, Event]] = []
        calls = recentres = 0
        for sample in samples:
            step = self.selector.step(sample, sample.time_s, self.pointer.update, Context(may_call=True))
            self.aim = step.aim or self.aim
            if step.chosen:
                self.pointer.selected(step.chosen)
            events += [(sample.time_s, event) for event in step.events]
            calls, recentres = calls + bool(step.call), recentres + bool(step.recentre)
        return Played(events, calls, recentres)


def grid(columns: int, rows: int) -> tuple[Zone, ...]:
    cells = [(column, row) for row in range(rows) for column in range(columns)]
    return tuple(Zone(f"{x},{y}", x / columns, y / rows, 1 / columns, 1 / rows) for x, y in cells)
