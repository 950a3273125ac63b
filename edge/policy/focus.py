"""Which zone the person is looking at, and how plainly."""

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
        self.marginal_s = 0.0
        """How long a sure point has stayed so."""
        self.last = Aim(None)
        """The last that the open eyes gave."""
        self._next: Zone | None = None
        self._since_s = 0.0

    @property
    def aside(self) -> bool:
        """Whether a point that a check could correct has settled off the screen, and on no zone."""
        aim = self.aim
        if self.zone or aim is None or aim.point is None:
            return False
        return (aim.calibrated or aim.in_place is not None) and not is_within(SCREEN, aim.point)

    @property
    def near(self) -> bool:
        """Whether the person may be trying for a zone."""
        return bool(self.zone or self.marginal or (self.zones and self.last.point is None))

    def at(self, aim: Aim) -> Zone | None:
        return None if aim.point is None else self.zones.at(aim.point, reach(aim.calibrated, aim.error))

    def update(self, aim: Aim | None, time_s: float, elapsed_s: float) -> None:
        zone, hold_s = None, settings.GRACE_S
        if aim and (aim.point is not None or not aim.calibrated):
            self.last = aim
        if aim and aim.point is not None:
            zone = self.under = self.at(aim)
            hold_s = settings.SETTLE_S
            self.guessed = not (aim.calibrated or (self.column_dwell and self.zones.columns))
            self.marginal = self._is_marginal(aim, aim.point)
            self.marginal_s = self.marginal_s + elapsed_s if self.marginal and aim.sure else 0.0
        if zone != self._next:
            self._next, self._since_s = zone, time_s
        if time_s - self._since_s >= hold_s:
            self.zone = zone
        if aim and aim.point is not None and zone == self.zone:
            self.aim = aim

    def leave(self) -> None:
        self.zone = self.under = self._next = None
        self.marginal, self.marginal_s = False, 0.0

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
