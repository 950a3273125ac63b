"""Selecting a zone by looking at it for long enough, once for each look."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from edge.gaze.aim import Aim
from edge.policy import settings
from edge.policy.zones import bounded, is_within
from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone

Progress: TypeAlias = list[tuple[Zone, float]]
"""Each zone whose progress has changed: 1 selects it, and 0 says that its dwell was given up."""


@dataclass(slots=True, eq=False)
class _Look:
    """At a zone or, in an `anywhere` zone, at a spot."""

    zone: Zone
    spot: complex
    held_s: float = 0.0
    lapse_s: float = 0.0
    """Since it was last held."""
    excursion_s: float = 0.0
    """Of that, the time that the gaze was seen elsewhere."""
    away_s: float = 0.0
    """All its excursions."""
    glance_s: float = 0.0
    """Held since the gaze last came from elsewhere. A tremor's swing out and back is not that."""
    step: int = 0

    def holds(self, zone: Zone | None, point: complex, error: complex, margin: complex = 0j) -> bool:
        if zone != self.zone or self.zone.role != "anywhere":
            return zone == self.zone
        half, off = bounded(settings.SPOT_ERRORS * error, *settings.SPOT) + margin, point - self.spot
        return abs(off.real) <= half.real and abs(off.imag) <= half.imag


class Dwells:
    def __init__(self, preferences: Preferences) -> None:
        self.preferences = preferences
        self.must_leave = False
        """The last point was in a look that takes no dwell: it has selected, or came before its zone."""
        self.dwelt = False
        """That look selected by a dwell, so a long blink in it is the same wish again."""
        self.may_finish = True
        """False between the closures of what may be a call. A dwell then fills, and waits."""
        self._looks: list[_Look] = []
        self._old: _Look | None = None
        """The look that must be left."""
        self._stare_s = self._next_stare_s = math.inf
        self._landing_s = self._doubt_s = 0.0

    @property
    def under_way(self) -> bool:
        return any(look.step for look in self._looks)

    @property
    def overdue(self) -> bool:
        return not self.may_finish and any(look.held_s >= self.dwell_s(look.zone) for look in self._looks)

    def dwell_s(self, zone: Zone | None) -> float:
        return ((zone and zone.dwell_ms) or self.preferences.dwell_ms) / 1000

    def give_up(self) -> Progress:
        looks, self._looks = self._looks, []
        return [(zone, 0.0) for zone in dict.fromkeys(look.zone for look in looks if look.step)]

    def refuse(self, zone: Zone | None, point: complex | None, *, dwelt: bool = False) -> None:
        """No dwell until the gaze has left this place. A look that has dwelt outlasts its zone."""
        if zone and point is not None:
            self._old, self._stare_s = _Look(zone, point), math.inf
        elif not dwelt:
            self._old = None
        self.dwelt = dwelt

    def refuse_next(self, stare_s: float = math.inf) -> None:
        """The same for where the gaze is next seen, unless it stays for `stare_s`."""
        self._landing_s, self._next_stare_s = settings.LANDING_S, stare_s

    def watch(self, zone: Zone | None, aim: Aim, elapsed_s: float) -> None:
        """Follow the look that must be left. Call it with each point."""
        assert aim.point is not None
        point, margin, old = aim.point, settings.BORDER_ERRORS * aim.error, self._old
        if aim.sure and self._doubt_s > settings.LONG_DOUBT_S:
            self.refuse_next()
        self._doubt_s = 0.0 if aim.sure else self._doubt_s + elapsed_s
        self.must_leave = old is not None and old.holds(zone, point, aim.error, margin)
        if self._landing_s > 0:
            self._landing_s -= elapsed_s
            if zone and not (self.must_leave and self._stare_s >= self._next_stare_s):
                self.refuse(zone, point)
                self.must_leave, self._stare_s = True, self._next_stare_s
        elif old:
            stays = self.must_leave or (old.zone.role != "anywhere" and is_within(old.zone, point, margin))
            old.away_s = 0.0 if stays else old.away_s + elapsed_s
            self._stare_s -= elapsed_s
            if old.away_s > settings.EXCURSION_S or self._stare_s <= 0:
                self.refuse(None, None)

    def update(self, zone: Zone | None, aim: Aim | None, elapsed_s: float, *, counts: bool) -> Progress:
        """`counts` says that nothing vetoes a dwell in this frame."""
        point, error = (aim.point, aim.error) if aim else (None, 0j)
        here = (
            None if point is None else next((it for it in self._looks if it.holds(zone, point, error)), None)
        )
        progress: Progress = []
        for look in self._looks.copy():
            if not (counts and look is here) and self._lapses(
                look, elapsed_s, point is not None and look is not here
            ):
                self._looks.remove(look)
                if look.step and not any(it.step and it.zone == look.zone for it in self._looks):
                    progress.append((look.zone, 0.0))
        if counts and zone and point is not None:
            if here is None:
                self._looks.append(here := _Look(zone, point))
                elapsed_s /= 2
            progress += self._hold(here, point, elapsed_s)
        return progress

    def _lapses(self, look: _Look, elapsed_s: float, elsewhere: bool) -> bool:
        look.lapse_s += elapsed_s
        if elsewhere:
            look.excursion_s, look.away_s = look.excursion_s + elapsed_s, look.away_s + elapsed_s
            look.glance_s *= look.excursion_s <= settings.SWING_S
        if self.preferences.cumulative_dwell:
            return look.lapse_s > settings.GLANCE_MEMORY_S
        return (
            look.lapse_s > settings.GRACE_S
            or look.excursion_s > settings.EXCURSION_S
            or look.away_s > settings.MOST_AWAY * self.dwell_s(look.zone)
        )

    def _hold(self, look: _Look, point: complex, elapsed_s: float) -> Progress:
        zone, steps = look.zone, settings.PROGRESS_STEPS
        before_s, look.glance_s, look.excursion_s = look.glance_s, look.glance_s + elapsed_s, 0.0
        # When glances add up, a point that only passes over the zone must not.
        least_s = settings.LEAST_GLANCE_S if self.preferences.cumulative_dwell else 0
        if look.glance_s < least_s:
            return []
        look.held_s += elapsed_s if before_s >= least_s else look.glance_s
        look.lapse_s = 0.0
        look.spot += (point - look.spot) * elapsed_s / look.held_s
        step = min(int(look.held_s / self.dwell_s(zone) * steps), steps if self.may_finish else steps - 1)
        if step == look.step:
            return []
        look.step = step
        if step < steps:
            return [(zone, step / steps)]
        if not zone.repeat:
            self.refuse(zone, look.spot, dwelt=True)
        return [*(it for it in self.give_up() if it[0] != zone), (zone, 1.0)]
