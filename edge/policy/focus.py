"""Which zone the person is looking at, and how plainly."""

import math

from edge.gaze.aim import Aim
from edge.policy import settings
from edge.policy.zones import SCREEN, ZoneMap, is_near_border, is_within, reach
from edge.protocol.zones import Zone


class Focus:
    def __init__(self) -> None:
        self.zones, self.column_dwell = ZoneMap(()), False
        self.under: Zone | None = None
        """The zone under the last point."""
        self.zone: Zone | None = None
        """The same, once it has held for a moment."""
        self.aim: Aim | None = None
        """The last that agreed with `zone`, so neither a flicker nor the edge of a blink."""
        self.guessed = False
        """The last point is too rough for these zones."""
        self.marginal = False
        """It is on a zone's border, or on no zone and just off the screen."""
        self._next: Zone | None = None
        self._since_s = 0.0

    @property
    def aside(self) -> bool:
        """Whether the gaze has settled off the screen, and on no zone."""
        point = self.aim.point if self.aim and not self.zone else None
        return point is not None and not is_within(SCREEN, point)

    def at(self, aim: Aim) -> Zone | None:
        return None if aim.point is None else self.zones.at(aim.point, reach(aim.calibrated, aim.error))

    def update(self, aim: Aim | None, time_s: float) -> None:
        zone, hold_s = None, settings.GRACE_S
        if aim and aim.point is not None:
            zone = self.under = self.at(aim)
            hold_s = settings.SETTLE_S
            self.guessed = not (aim.calibrated or (self.column_dwell and self.zones.columns))
            self.marginal = self._is_marginal(aim, aim.point)
        if zone != self._next:
            self._next, self._since_s = zone, time_s
        if time_s - self._since_s >= hold_s:
            self.zone = zone
        if aim and aim.point is not None and zone == self.zone:
            self.aim = aim

    def leave(self) -> None:
        self.zone = self.under = self._next = None
        self._since_s, self.marginal = math.inf, False

    def _is_marginal(self, aim: Aim, point: complex) -> bool:
        if self.under is None:
            off = aim.calibrated and not is_within(SCREEN, point)
            return off and self.zones.at(point, settings.NEAR_MISS) is not None
        if self.under.role == "anywhere":
            return False
        if not aim.calibrated:
            return is_near_border(
                self.under, point, complex(settings.COLUMN_ERRORS * aim.error.real), settings.COLUMN_SHARE
            )
        share = settings.BORDER_SHARE if aim.settled else settings.UNCHECKED_BORDER_SHARE
        return is_near_border(self.under, point, settings.BORDER_ERRORS * aim.error, share)
