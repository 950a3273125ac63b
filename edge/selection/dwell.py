"""Selecting a zone by looking at it for long enough, once for each look."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone
from edge.selection.thresholds import Thresholds
from edge.selection.zones import is_within

Progress = list[tuple[Zone, float]]
"""Each zone whose progress has changed: 1 selects it, and 0 says that its dwell was given up."""


@dataclass(slots=True)
class _Fill:
    held_s: float = 0.0
    lapse_s: float = 0.0
    """Since the gaze was last surely in the zone."""
    excursion_s: float = 0.0
    """Of that, the time that it was seen elsewhere."""
    away_s: float = 0.0
    """In all, that the gaze was seen elsewhere."""
    glance_s: float = 0.0
    """In the zone, since the gaze last came from elsewhere. A tremor's swing out and back is not that."""
    swing_s: float = 0.0
    step: int = 0


@dataclass(slots=True)
class Spent:
    """A look that takes no dwell: it has selected already, or was there before the zone was."""

    zone: Zone
    dwelt: bool = False
    """A dwell selected it, so the long blink that may follow is the same wish again."""
    left_s: float = math.inf
    """It takes a dwell after all if it is held for this much longer."""
    away_s: float = 0.0


class Dwells:
    def __init__(self, preferences: Preferences, limits: Thresholds) -> None:
        self.preferences, self._limits = preferences, limits
        self.spent: Spent | None = None
        self._fills: dict[Zone, _Fill] = {}

    def give_up(self) -> Progress:
        fills, self._fills = self._fills, {}
        return [(zone, 0.0) for zone, fill in fills.items() if fill.step]

    def target(self, zone: Zone | None, point: complex, doubt: complex) -> Zone | None:
        """What a dwell would be on: the zone or, in an `anywhere` zone, a spot around the gaze."""
        if zone is None or zone.role != "anywhere":
            return zone
        limits, spent = self._limits, self.spent
        radius = min(
            max(limits.spot_doubts * max(doubt.real, doubt.imag), limits.least_spot), limits.most_spot
        )
        if spent and spent.zone.name == zone.name and is_within(spent.zone, point, radius * (0.5 + 0.5j)):
            return spent.zone
        spots = (spot for spot in self._fills if spot.name == zone.name and is_within(spot, point))
        return next(spots, None) or replace(
            zone, x=point.real - radius, y=point.imag - radius, width=2 * radius, height=2 * radius
        )

    def update(
        self, point: complex | None, zone: Zone | None, margin: complex, *, sure: bool, elapsed_s: float
    ) -> Progress:
        if point is not None:
            self._follow_spent(point, zone, margin, elapsed_s)
        changes = []
        for filling, fill in list(self._fills.items()):
            if sure and filling == zone:
                continue
            fill.lapse_s += elapsed_s
            if point is not None and filling != zone:
                fill.excursion_s += elapsed_s
                fill.away_s, fill.swing_s = fill.away_s + elapsed_s, fill.swing_s + elapsed_s
                fill.glance_s *= fill.swing_s <= self._limits.swing_s
            if self._has_lapsed(filling, fill):
                del self._fills[filling]
                if fill.step:
                    changes.append((filling, 0.0))
        if zone and sure and not (self.spent and self.spent.zone == zone):
            changes += self._advance(zone, elapsed_s)
        return changes

    def _dwell_s(self, zone: Zone) -> float:
        return (zone.dwell_ms or self.preferences.dwell_ms) / 1000

    def _has_lapsed(self, zone: Zone, fill: _Fill) -> bool:
        limits = self._limits
        if self.preferences.cumulative_dwell:
            return fill.lapse_s > limits.glance_memory_s
        return (
            fill.lapse_s > limits.grace_s
            or fill.excursion_s > limits.excursion_s
            or fill.away_s > limits.most_away * self._dwell_s(zone)
        )

    def _follow_spent(self, point: complex, zone: Zone | None, margin: complex, elapsed_s: float) -> None:
        if spent := self.spent:
            stays = zone == spent.zone or is_within(spent.zone, point, margin)
            spent.away_s = 0.0 if stays else spent.away_s + elapsed_s
            spent.left_s -= elapsed_s
            limits = self._limits
            leave_s = limits.glance_excursion_s if self.preferences.cumulative_dwell else limits.excursion_s
            if spent.away_s > leave_s or spent.left_s <= 0:
                self.spent = None

    def _advance(self, zone: Zone, elapsed_s: float) -> Progress:
        fill, steps = self._fills.get(zone), self._limits.progress_steps
        if fill is None:
            fill = self._fills[zone] = _Fill()
            elapsed_s /= 2
        before_s, fill.glance_s, fill.swing_s = fill.glance_s, fill.glance_s + elapsed_s, 0.0
        # When glances add up, a point that only passes over the zone must not.
        least_s = self._limits.least_glance_s if self.preferences.cumulative_dwell else 0
        if fill.glance_s < least_s:
            return []
        fill.held_s += elapsed_s if before_s >= least_s else fill.glance_s
        fill.lapse_s = fill.excursion_s = 0.0
        if not fill.held_s > elapsed_s:  # One frame is no dwell.
            return []
        step = min(int(fill.held_s / self._dwell_s(zone) * steps), steps)
        if step == fill.step:
            return []
        fill.step = step
        if step < steps:
            return [(zone, step / steps)]
        del self._fills[zone]
        self.spent = Spent(zone, dwelt=True)
        return [*self.give_up(), (zone, 1.0)]
