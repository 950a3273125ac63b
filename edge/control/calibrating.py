"""The calibration and recentre requests. These run on the request thread."""

from collections.abc import Callable
from statistics import median
from typing import TypeAlias

from msgspec.structs import replace

from edge.control.live import Live, Outcome, Session
from edge.control.people import People
from edge.control.profile import Measurement, Profile
from edge.control.requests import Request, RequestError, Start, Target
from edge.control.responses import Data
from edge.gaze.calibration import Calibration

MAX_TARGETS = 200
WORST_ERROR = 0.25
"""A calibration that misses by more than this has failed: even the halves of a screen would be a gamble."""

Later: TypeAlias = Callable[[Callable[[], Data]], None]
"""Takes the rest of a request, to be run and answered on the request thread."""


class Calibrating:
    def __init__(self, live: Live, people: People) -> None:
        self._live, self._people = live, people

    def start(self, request: Start) -> Data:
        live, name = self._live, request.profile
        current = live.user
        if request.keep and not live.engine.calibration:
            raise RequestError("no calibration is in use, so there are no targets to keep")
        if name and (existing := self._people.find(name)):
            preferences = existing.preferences
        elif name and current.name and not request.keep:
            preferences = live.nobody.profile.preferences
        else:
            preferences = current.profile.preferences
        kept = {(target.x, target.y): target for target in current.profile.targets if request.keep}
        recentre = current.profile.recentre if request.keep else None
        live.begin(Session(name, preferences, kept, recentre), "another calibration was started")
        return {"profile": name, "targets": len(kept)}

    def collect(self, request: Target, later: Later) -> None:
        key = request.x, request.y

        def done(outcome: Outcome) -> None:
            if not isinstance(outcome, str):
                session.targets[key], session.recentre = Measurement(*key, outcome), None
            count = len(session.targets)
            later(
                lambda: {
                    "x": key[0],
                    "y": key[1],
                    "samples": len(_look(request, outcome).samples),
                    "targets": count,
                }
            )

        with self._live.lock:
            session = self._session()
            if key not in session.targets and len(session.targets) >= MAX_TARGETS:
                raise RequestError(f"a calibration takes at most {MAX_TARGETS} targets")
            session.idle_s, session.holding = 0.0, True
            self._live.watch(session.preferences, done)

    def finish(self, _: Request) -> Data:
        live = self._live
        with live.lock:
            session = self._session()
            session.idle_s = 0.0
            live.begin(session, "the calibration was finished first")
            profile = Profile(
                1, live.camera, session.preferences, tuple(session.targets.values()), session.recentre
            )
        try:
            user = self._people.fit(session.name, profile)
            report = _report(user.calibration)
            self._people.store(user)
        except RequestError:
            session.holding = False
            raise
        with live.lock:
            if user.name:
                live.seat(user)
            elif live.session is session and live.engine.present.value:
                live.seat(live.resident, user)
            else:
                live.begin(None, "")
                raise RequestError("the person left, which ends a calibration that has no name")
            live.begin(None, "")
        return {"profile": user.name, "saved": bool(user.name) and self._people.save_state(), **report}

    def cancel(self, _: Request) -> Data:
        self._live.begin(None, "the calibration was cancelled")
        return {}

    def recentre(self, request: Target, later: Later) -> None:
        live = self._live
        with live.lock:
            if live.session and live.session.holding:
                raise RequestError("a calibration is under way: finish or cancel it first")
            if not live.engine.calibration:
                raise RequestError("no calibration is in use, so there is nothing to recentre")
            live.watch(live.user.profile.preferences, lambda outcome: later(lambda: shift(outcome)))
            before = live.user

            def shift(outcome: Outcome) -> Data:
                look = _look(request, outcome)
                if before is not live.user:
                    raise RequestError("the profile changed during the look")
                after = self._people.fit(before.name, replace(before.profile, recentre=look))
                self._people.update(before, after)
                assert after.calibration and before.calibration
                moved = after.calibration.shift - before.calibration.shift
                return {"shift": _rounded(moved.real, moved.imag)}

    def _session(self) -> Session:
        if self._live.session is None:
            raise RequestError("no calibration is under way: send calibration/start first")
        return self._live.session


def _look(request: Target, outcome: Outcome) -> Measurement:
    if isinstance(outcome, str):
        raise RequestError(outcome)
    return Measurement(request.x, request.y, outcome)


def _report(calibration: Calibration | None) -> Data:
    """The held-out errors of a calibration that is good enough to use."""
    assert calibration
    targets = calibration.targets
    error, error_x, error_y = _rounded(
        calibration.error,
        median(abs(target.point[0] - target.x) for target in targets),
        median(abs(target.point[1] - target.y) for target in targets),
    )
    if not calibration.follows or error > WORST_ERROR:
        raise RequestError(
            f"the eyes did not follow the targets well enough: the held-out error is {error:.2f}"
        )
    rows = [
        {"x": it.x, "y": it.y, "error": round(it.error, 4), "point": _rounded(*it.point), "used": it.used}
        for it in targets
    ]
    return {
        "error": error,
        "error_x": error_x,
        "error_y": error_y,
        "eyes": calibration.eyes[0],
        "targets": rows,
    }


def _rounded(*values: float) -> list[float]:
    return [round(value, 4) for value in values]
