"""Slow facts about a person: presence, attention, the zone in view, fixations and the visit as a whole."""

import os
from collections import Counter
from typing import Generic, TypeVar

from edge.gaze import limits
from edge.gaze.output import Visit
from edge.gaze.zones import MAX_ZONES, Zone

T = TypeVar("T")


class Debounced(Generic[T]):
    """A value that changes only once a new one has held for a while."""

    def __init__(self, value: T) -> None:
        self.value = self._candidate = value
        self._since_s = 0.0

    def update(self, value: T, time_s: float, hold_s: float) -> bool:
        """Whether `value` has now taken over."""
        if value != self._candidate:
            self._candidate, self._since_s = value, time_s
        if value == self.value or time_s - self._since_s < hold_s:
            return False
        self.value = value
        return True


def is_on_screen(point: complex, reach: complex) -> bool:
    return abs(point.real - 0.5) <= 0.5 + reach.real and abs(point.imag - 0.5) <= 0.5 + reach.imag


class Fixations:
    def __init__(self) -> None:
        self._centre: complex | None = None
        self._held_s = 0.0

    def update(self, point: complex, elapsed_s: float) -> bool:
        """True once each time that the gaze settles."""
        if self._centre is None or abs(point - self._centre) > limits.FIXATION_RADIUS:
            self._centre, self._held_s = point, 0.0
            return False
        if self._held_s >= limits.FIXATION_S:
            return False
        self._held_s += elapsed_s
        return self._held_s >= limits.FIXATION_S


class Stay:
    """Adds up a visit."""

    def __init__(self, start_s: float) -> None:
        self._start_s = self._last_s = start_s
        self._attended_s = 0.0
        self._zones_us: Counter[str] = Counter()

    def add(self, time_s: float, elapsed_s: float, attending: bool, zone: Zone | None) -> None:
        self._last_s = time_s
        self._attended_s += elapsed_s * attending
        if zone and (zone.name in self._zones_us or len(self._zones_us) < MAX_ZONES):
            self._zones_us[zone.name] += round(elapsed_s * 1e6)

    def summary(self) -> Visit:
        return Visit(
            os.urandom(8).hex(),
            round((self._last_s - self._start_s) * 1000),
            round(self._attended_s * 1000),
            {name: round(time_us / 1000) for name, time_us in self._zones_us.items()},
        )
