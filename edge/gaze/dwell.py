"""Selecting a zone by looking at it for long enough."""

from dataclasses import dataclass

from edge.gaze import limits
from edge.gaze.zones import Zone


@dataclass(slots=True)
class _Hold:
    held_s: float = 0.0
    lapse_s: float = 0.0
    """Since the gaze was last surely in the zone."""
    excursion_s: float = 0.0
    """Of that, the time that it was seen elsewhere."""
    away_s: float = 0.0
    """In all, that the gaze was seen elsewhere."""
    step: int = 0


class Dwell:
    def __init__(self, dwell_s: float) -> None:
        self._dwell_s = dwell_s
        self._spent: dict[Zone, float] = {}
        self.reset()

    def reset(self) -> None:
        """Drop all progress. None is made again until the gaze has moved."""
        self._holds: dict[Zone, _Hold] = {}
        self._anchor = 0j
        self._noted_s = self._moved_s = 0.0

    def spend(self, zone: Zone) -> None:
        """The zone has been selected, and cannot be again until the gaze has been seen to leave it."""
        self._holds.clear()
        self._spent[zone] = 0.0

    def update(
        self, point: complex | None, zone: Zone | None, *, sure: bool, elapsed_s: float
    ) -> list[tuple[Zone, float]]:
        """Each zone whose progress has changed: 1 selects it, and 0 says that its dwell was given up."""
        if point is not None:
            for spent, away_s in list(self._spent.items()):
                self._spent[spent] = 0.0 if spent == zone else away_s + elapsed_s
                if self._spent[spent] > limits.EXCURSION_S:
                    del self._spent[spent]
        changes = []
        for held, hold in list(self._holds.items()):
            if sure and held == zone:
                continue
            hold.lapse_s += elapsed_s
            if point is not None and held != zone:
                hold.excursion_s += elapsed_s
                hold.away_s += elapsed_s
            if (
                hold.lapse_s > limits.GRACE_S
                or hold.excursion_s > limits.EXCURSION_S
                or hold.away_s > limits.MOST_AWAY * self._dwell_s
            ):
                del self._holds[held]
                if hold.step:
                    changes.append((held, 0.0))
        if point is None or not self._has_moved(point, elapsed_s):
            return changes
        if zone and sure and zone not in self._spent:
            changes += self._advance(zone, elapsed_s)
        return changes

    def _advance(self, zone: Zone, elapsed_s: float) -> list[tuple[Zone, float]]:
        hold = self._holds.get(zone)
        if hold is None:
            self._holds[zone] = _Hold(elapsed_s / 2)
            return []
        hold.held_s += elapsed_s
        hold.lapse_s = hold.excursion_s = 0.0
        step = min(int(hold.held_s / self._dwell_s * limits.PROGRESS_STEPS), limits.PROGRESS_STEPS)
        if step == hold.step:
            return []
        hold.step = step
        if step == limits.PROGRESS_STEPS:
            self.spend(zone)
        return [(zone, step / limits.PROGRESS_STEPS)]

    def _has_moved(self, point: complex, elapsed_s: float) -> bool:
        """Progress may begin with the move, and is dropped if that turns out to be a flicker."""
        if self._moved_s > limits.MOVED_S:
            return True
        if self._noted_s < limits.ANCHOR_S:
            self._anchor = point
            self._noted_s += elapsed_s
        elif abs(point - self._anchor) > limits.MOVED:
            self._moved_s += elapsed_s
        else:
            self._moved_s = 0.0
            self._holds.clear()
        return self._moved_s > 0
