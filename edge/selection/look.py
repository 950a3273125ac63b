"""Where the person is looking among the zones: fixations, entering and leaving, and dwells."""

import math

from edge.gaze.aim import Aim
from edge.protocol.events import Dwell, DwellProgress, Event, Fixation, ZoneEnter, ZoneLeave
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked
from edge.protocol.zones import Zone
from edge.selection.debounce import Debounced
from edge.selection.dwell import Dwells, Progress, Spent
from edge.selection.thresholds import Thresholds
from edge.selection.zones import NEAR_MISS, SCREEN, Layout, is_near_border, is_within, reach

_DIGITS = 4


class Look:
    """It adds its events to the list that it is given."""

    def __init__(self, preferences: Preferences, limits: Thresholds, events: list[Event]) -> None:
        self._limits, self._events = limits, events
        self.dwells = Dwells(preferences, limits)
        self._layout, self._resting = Layout(), False
        self._zones = self._layout.active
        self._zone: Debounced[Zone | None] = Debounced(None)
        self._aim: Aim | None = None
        """The last that was in the settled zone, so neither a flicker nor the edge of a blink."""
        self.guessed = False
        self.veto: Blocked | None = None
        """Why the zone that was last looked at takes no dwell."""
        self.astray: Blocked | None = None
        """Why the point is on no zone, though the person may be trying for one."""
        self._landing_s = self._stare_s = self._fixed_s = self._doubted_s = 0.0
        self._fixation = complex(math.inf)
        self._first_fixation: complex | None = None
        self.glanced = False
        """Whether this person's calibrated gaze has moved from one place to another, as no picture's does."""

    @property
    def zone(self) -> Zone | None:
        return self._zone.value

    @property
    def aside(self) -> complex | None:
        """The point, if it had settled off the screen and on no zone."""
        point = self._aim.point if self._aim and not self.zone else None
        return None if point is None or is_within(SCREEN, point) else point

    def has_settled_away_from(self, point: complex) -> bool:
        return self._fixed_s >= self._limits.fixation_s and abs(self._fixation - point) > self._limits.glance

    def show(self, layout: Layout, resting: bool) -> None:
        """Change the zones, after `end`. A look that is already on one of them did not choose it."""
        self._layout, self._resting = layout, resting
        self._zones = layout.resting if resting else layout.active
        self.spend(dwelt=bool(self.dwells.spent and self.dwells.spent.dwelt))

    def spend(self, *, dwelt: bool = False) -> None:
        """No dwell until the gaze has left where it was last seen."""
        self._report(self.dwells.give_up())
        target = self._locate(self._aim)[1] if self._aim else None
        if target or not dwelt:  # A look that has selected is the same look once its zone has gone.
            self.dwells.spent = Spent(target, dwelt) if target else None

    def spend_next(self, stare_s: float = math.inf) -> None:
        """The same for where it is next seen, unless it stays for `stare_s`."""
        self._landing_s, self._stare_s, self._aim = self._limits.landing_s, stare_s, None

    def meet(self) -> None:
        """A new person has the pointer."""
        self._first_fixation, self.glanced = None, False
        self.spend_next(self._limits.stare_s)

    def end(self) -> bool:
        """Close whatever was begun. Returns whether that gave up a dwell."""
        self._report(given_up := self.dwells.give_up())
        self._follow_zone(None, 0.0, -math.inf)
        self.astray = None
        return bool(given_up)

    def update(self, aim: Aim | None, time_s: float, elapsed_s: float, *, may_dwell: bool) -> Progress:
        point = aim and aim.point
        zone = target = None
        margin = 0j
        if aim and point is not None:
            zone, target = self._locate(aim)
            margin = self._limits.border_doubts * aim.doubt
            self.guessed = not (
                aim.calibrated or (self.dwells.preferences.column_dwell and self._zones.columns)
            )
            self._follow_doubt(aim, elapsed_s)
            self._land(target, elapsed_s)
            self.veto = self._veto(aim, point, target, margin) if target else None
            self._follow_fixation(point, aim.calibrated, elapsed_s)
        self.astray = self._astray(aim) if aim and not zone and self._zones else None
        self._follow_zone(zone, time_s, self._limits.grace_s if point is None else self._limits.settle_s)
        if point is not None and zone == self.zone:
            self._aim = aim
        sure = may_dwell and point is not None and not self.veto
        self._report(progress := self.dwells.update(point, target, margin, sure=sure, elapsed_s=elapsed_s))
        return progress

    def _locate(self, aim: Aim) -> tuple[Zone | None, Zone | None]:
        """The zone under the point, and what a dwell there would be on."""
        assert aim.point is not None
        zone = self._zones.at(aim.point, reach(aim.calibrated, aim.doubt))
        return zone, self.dwells.target(zone, aim.point, aim.doubt)

    def _astray(self, aim: Aim) -> Blocked | None:
        if aim.point is None:
            return None if aim.calibrated else "uncalibrated"
        near = aim.calibrated and not is_within(SCREEN, aim.point) and self._zones.at(aim.point, NEAR_MISS)
        return "unsure" if near else None

    def _follow_doubt(self, aim: Aim, elapsed_s: float) -> None:
        """Eyes that were long in doubt may be a sleeper's, half open. Only a new look shows a wish."""
        if aim.sure and self._doubted_s > self._limits.long_doubt_s:
            self.spend_next()
        self._doubted_s = 0.0 if aim.sure else self._doubted_s + elapsed_s

    def _land(self, target: Zone | None, elapsed_s: float) -> None:
        if self._landing_s > 0:
            self._landing_s -= elapsed_s
            spent = self.dwells.spent
            if target and not (spent and spent.zone == target and spent.left_s >= self._stare_s):
                self.dwells.spent = Spent(target, left_s=self._stare_s)

    def _veto(self, aim: Aim, point: complex, target: Zone, margin: complex) -> Blocked | None:
        if self.guessed:
            return (
                "uncalibrated" if aim.in_place is None else "poor_light" if aim.in_place else "out_of_place"
            )
        if self.dwells.spent and self.dwells.spent.zone == target:
            return "look_away"
        limits = self._limits
        share = limits.border_share if aim.settled else limits.unsettled_border_share
        if not aim.calibrated:
            margin, share = complex(limits.column_doubts * aim.doubt.real), limits.column_share
        near = target.role != "anywhere" and is_near_border(target, point, margin, share)
        return "unsure" if near or not aim.sure else None

    def _follow_fixation(self, point: complex, calibrated: bool, elapsed_s: float) -> None:
        if abs(point - self._fixation) > self._limits.fixation_radius:
            self._fixation, self._fixed_s = point, 0.0
        elif self._fixed_s < self._limits.fixation_s:
            self._fixed_s += elapsed_s
            if self._fixed_s < self._limits.fixation_s:
                return
            if calibrated:
                self._first_fixation = self._first_fixation or point
                self.glanced |= abs(point - self._first_fixation) > self._limits.glance
            if not self._resting:
                self._events.append(Fixation(round(point.real, _DIGITS), round(point.imag, _DIGITS)))

    def _follow_zone(self, zone: Zone | None, time_s: float, hold_s: float) -> None:
        left, revision, layer = self.zone, self._layout.revision, self._layout.layer
        if self._zone.update(zone, time_s, hold_s):
            if left:
                self._events.append(ZoneLeave(left.name, revision, layer, self.guessed))
            if zone:
                self._events.append(ZoneEnter(zone.name, revision, layer, self.guessed))

    def _report(self, changes: Progress) -> None:
        for zone, progress in changes:
            kind = Dwell if progress == 1 else DwellProgress
            self._events.append(kind(zone.name, self._layout.revision, self._layout.layer, progress))
