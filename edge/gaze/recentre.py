"""Whether a look at one target may move the point."""

from typing import Literal, TypeAlias

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import clipped, pair, within
from edge.gaze.calibration import Calibration
from edge.gaze.drift import MEDIAN_PER_SPREAD
from edge.gaze.geometry import Pose
from edge.gaze.posture import postures_apart
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.zones import Zone

Asked: TypeAlias = Literal["carer", "gesture"] | Zone
"""Who wants a recentre: a carer or an app; or the person, by the gesture or by selecting this zone."""


class RecentreRefusedError(ValueError):
    """The message says why, in a carer's words."""


def check_shift(calibration: Calibration, pose: Pose, shift: ScreenPoint, *, alone: bool) -> None:
    """Refuse more than drift and the change of posture explain: the person was looking elsewhere.

    Someone who asks by themselves, `alone`, knows where to look and can ask again, so is allowed far more.
    """
    mapping = calibration.mapping
    usual = (
        mapping.screen.extent(THRESHOLDS.drift, pose) * THRESHOLDS.drift_at_home
        + mapping.errors / MEDIAN_PER_SPREAD
    )
    least, most = THRESHOLDS.recentre_at_home
    moved = min(postures_apart(pose, home) for home in calibration.homes)
    extra = THRESHOLDS.recentre_alone if alone else THRESHOLDS.recentre_per_posture * moved
    x, y = (
        min(min(max(THRESHOLDS.recentre_spreads * spread, least), most) + extra, THRESHOLDS.recentre_alone)
        for spread in pair(usual)
    )
    if not within(shift, complex(x, y)):
        raise RecentreRefusedError(
            "the eyes seem to be far from the target, and no change of posture explains it: "
            "look at the target and try again, or calibrate"
        )


def check_stayed(zone: Zone, point: ScreenPoint) -> None:
    """The point was good enough to select the zone, so if it is now elsewhere the eyes have moved on."""
    if not _holds(zone, point, THRESHOLDS.recentre_zone_slack):
        raise RecentreRefusedError(
            "the eyes seem to have left the recentre button: try again, and look at the dot until it goes"
        )


def check_turn(point: ScreenPoint, asked: Asked, *, watching: bool) -> None:
    """For head pointing. Any turn may be the easy one, but not one to a carer or to a recentre zone."""
    if isinstance(asked, Zone):
        if _holds(asked, point, 0) and not _holds(asked, MIDDLE, 0):
            raise RecentreRefusedError("the head stayed on the recentre button: relax, and face the dot")
    elif asked == "carer" and not watching and abs(point - MIDDLE) > THRESHOLDS.recentre_at_home[0]:
        raise RecentreRefusedError("the eyes seem to be far from the target: look at it and try again")


def _holds(zone: Zone, point: ScreenPoint, slack: float) -> bool:
    """A point past the screen's edge also counts as on the edge."""
    size = complex(zone.width, zone.height)
    centre = complex(zone.x, zone.y) + size / 2
    return any(
        within(it - centre, (0.5 + slack) * size) for it in (point, MIDDLE + clipped(point - MIDDLE, MIDDLE))
    )
