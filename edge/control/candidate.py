"""What a run's looks come to, and how a sitting joins a profile. These are slow, and run on the worker."""

from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from edge.control.dots import Dot
from edge.control.user import User, fit
from edge.gaze.calibration import Calibration
from edge.gaze.quality import assess, followed
from edge.gaze.records import Learnt, Look, Sitting
from edge.gaze.settings import GazeSettings
from edge.protocol.responses import RequestError
from edge.protocol.state import Candidate, Run, TargetReport
from edge.storage.records import Profile, View

_BAD_ERROR = 0.1
"""Beyond this, a look can miss a button a fifth of the screen wide."""
_CLASH = 1.5
"""Earlier sittings that make a new one's error this many times worse no longer describe the person."""


class Result(NamedTuple):
    candidate: Candidate
    looks: dict[Dot, Look | None]

    @property
    def sitting(self) -> Sitting:
        return tuple(filter(None, self.looks.values()))

    @property
    def worth(self) -> tuple[int, int, float]:
        """By what a carer is shown: the buttons, then the bad targets, then the miss."""
        report = self.candidate.report
        return report.grid.columns * report.grid.rows, -len(self.candidate.redo), -report.error


def fit_soundly(profile: Profile, settings: GazeSettings) -> tuple[User, Calibration]:
    """Raises RequestError unless the eyes followed the targets."""
    user = fit(profile, settings)
    if user.calibration is None:
        raise RequestError("no steady look was seen at any target")
    if not followed(user.calibration):
        raise RequestError("the eyes did not follow the targets")
    return user, user.calibration


def with_sitting(
    profile: Profile, sitting: Sitting, view: View, settings: GazeSettings, *, add: bool
) -> User:
    """The profile with this sitting in place of its own or, if they fit together, after them."""
    earlier = profile.all_sittings if add and view.suits(profile.view) else ()
    profile, learnt = replace(profile, camera=view.camera), Learnt(head_rest=profile.learnt.head_rest)
    user, alone = fit_soundly(profile.measured([sitting], learnt), settings)
    if not earlier:
        return user
    if not alone.mapping.full and (before := fit(profile, settings).calibration) and before.mapping.full:
        # Too few targets to fit by only correct the point, as a check does.
        try:
            before.require_followed(sitting)
        except ValueError as error:
            raise RequestError(str(error)) from error
    grown = fit(profile.measured([*earlier, sitting], learnt), settings)
    clash = alone.mapping.full and (grown.profile.error or 0) > _CLASH * alone.error
    return user if clash else grown


def judge(run: Run, profile: Profile, looks: dict[Dot, Look | None], settings: GazeSettings) -> Result:
    _, calibration = fit_soundly(profile.measured([tuple(filter(None, looks.values()))], Learnt()), settings)
    report = assess(calibration, settings)
    seen = {(it.x, it.y): it for it in report.targets}
    targets, checks = (
        tuple(
            seen.get(dot.point) or TargetReport(*dot.point, None, None, False)
            for dot in looks
            if dot.phase == phase
        )
        for phase in ("target", "check")
    )
    # With few targets each held-out point is an extrapolation, and says little of its own look.
    bad_error = max(_BAD_ERROR, 2 * report.error) if len(seen) > 5 else float("inf")
    redo = tuple((it.x, it.y) for it in (*targets, *checks) if not it.used or (it.error or 0) > bad_error)
    errors = [it.error for it in checks if it.error is not None]
    candidate = Candidate(
        run.id,
        profile.name,
        replace(report, targets=targets),
        checks,
        round(median(errors), 4) if errors else None,
        redo,
        lively=run.lively,
        stepped=run.stepped,
        head_step=any(dot.phase == "head" for dot in looks),
    )
    return Result(candidate, looks)
