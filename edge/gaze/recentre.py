"""Whether a look at one target may move the point."""

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import pair, within
from edge.gaze.calibration import Calibration
from edge.gaze.drift import MEDIAN_PER_SPREAD
from edge.gaze.geometry import Pose
from edge.gaze.posture import postures_apart
from edge.gaze.thresholds import THRESHOLDS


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
