"""What a run's looks come to, and how a sitting joins a profile. These are slow, and run on the worker."""

from statistics import fmean, median
from typing import NamedTuple

from msgspec.structs import replace

from edge.control.run import Dot
from edge.control.user import User, fit
from edge.gaze.axes import pair
from edge.gaze.calibration import Calibration
from edge.gaze.geometry import Pose
from edge.gaze.quality import assess, refusal
from edge.gaze.recentre import RecentreRefusedError, check_shift
from edge.gaze.records import Learnt, Look, Sitting
from edge.gaze.settings import GazeSettings
from edge.protocol.responses import RequestError
from edge.protocol.state import Candidate, TargetReport
from edge.storage.records import Profile, View

_BAD_ERROR = 0.1
"""Beyond this, a look can miss a button a fifth of the screen wide."""
_MISSED_ERROR = 0.3
_CLASH = 1.5
"""Earlier sittings that make a new one's error this many times worse no longer describe the person."""


class Result(NamedTuple):
    candidate: Candidate
    looks: dict[Dot, Look | None]
    """Without the checks."""

    @property
    def sitting(self) -> Sitting:
        return tuple(filter(None, self.looks.values()))

    @property
    def mean_error(self) -> float:
        marks = (*self.candidate.report.targets, *self.candidate.checks)
        return fmean(_MISSED_ERROR if it.error is None else it.error for it in marks)


def fit_soundly(profile: Profile, settings: GazeSettings) -> tuple[User, Calibration]:
    """Raises RequestError unless the eyes followed the targets."""
    user = fit(profile, settings)
    if user.calibration is None:
        raise RequestError("no steady look was seen at any target")
    if reason := refusal(user.calibration):
        raise RequestError(reason)
    return user, user.calibration


def with_sitting(
    profile: Profile, sitting: Sitting, view: View, settings: GazeSettings, *, add: bool
) -> User:
    """The profile with this sitting in place of its own or, if they fit together, after them."""
    earlier = profile.all_sittings if add and view.suits(profile.view) else ()
    profile, learnt = (
        replace(profile, camera=view.camera, grid=None),
        Learnt(head_rest=profile.learnt.head_rest),
    )
    user, alone = fit_soundly(profile.measured([sitting], learnt), settings)
    if not earlier:
        return user
    if not alone.mapping.full and (before := fit(profile, settings).calibration) and before.mapping.full:
        if before.first_models != alone.first_models:
            raise RequestError("a profile from 0.1.0 needs five new targets or more, or a recentre")
        if len(sitting) == 1:
            _check_as_recentre(before, sitting[0], alone.mapping.home)
    grown = fit(profile.measured([*earlier, sitting], learnt), settings)
    clash = alone.mapping.full and (grown.profile.error or 0) > _CLASH * alone.error
    return user if clash else grown


def _check_as_recentre(calibration: Calibration, look: Look, pose: Pose) -> None:
    """One look that is added to a full calibration only shifts it."""
    if (miss := calibration.miss(look)) is not None:
        try:
            check_shift(calibration, pose, miss, alone=False)
        except RecentreRefusedError as error:
            raise RequestError(str(error)) from error


def judge(id: int, profile: Profile, looks: dict[Dot, Look | None], settings: GazeSettings) -> Result:
    taught = {dot: look for dot, look in looks.items() if dot.phase != "check"}
    sitting = tuple(filter(None, taught.values()))
    _, calibration = fit_soundly(profile.measured([sitting], Learnt()), settings)
    report = assess(calibration, settings, [it for dot, it in looks.items() if it and dot.phase == "check"])
    missed = [
        _checked(calibration, dot, None) for dot, look in taught.items() if dot.phase == "target" and not look
    ]
    report = replace(report, targets=(*report.targets, *missed))
    checks = tuple(_checked(calibration, dot, look) for dot, look in looks.items() if dot.phase == "check")
    errors = [it.error for it in checks if it.error is not None]
    # With five targets or fewer each held-out point is an extrapolation, and says little of its own look.
    judged = (*report.targets, *checks) if len(calibration.targets) > 5 else checks
    redo = tuple(
        (it.x, it.y)
        for it in (*report.targets, *checks)
        if not it.used or (it in judged and (it.error or 0) > _BAD_ERROR)
    )
    check_error = round(median(errors), 4) if errors else None
    return Result(Candidate(id, profile.name, report, checks, check_error, redo), taught)


def _checked(calibration: Calibration, dot: Dot, look: Look | None) -> TargetReport:
    if (miss := calibration.miss(look) if look else None) is None:
        return TargetReport(*dot.point, None, None, False)
    x, y = pair(complex(*dot.point) - miss)
    return TargetReport(*dot.point, round(abs(miss), 4), (round(x, 4), round(y, 4)), True)
