"""The calibration requests: target by target as an app sends them, or as a run that the device leads."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from edge.control import dots, run
from edge.control.candidate import Result, fit_soundly, judge, with_sitting
from edge.control.check_due import CheckDue
from edge.control.dots import Dot
from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.control.run import Guide, MissedError, Runs, SkippedError
from edge.control.user import User
from edge.gaze import gauges
from edge.gaze.collector import Steps
from edge.gaze.quality import assess
from edge.gaze.records import Learnt, Look
from edge.protocol import requests, responses
from edge.protocol.responses import Nothing, RequestError
from edge.protocol.state import Candidate, Report, Run
from edge.vision.network import measuring_identity

MAX_TARGETS = 200


@dataclass(slots=True)
class _Collected:
    """What an app's run has so far."""

    guide: Guide
    kept: User | None
    looks: dict[Dot, Look] = field(default_factory=dict)


class Calibrating:
    def __init__(
        self, people: People, runs: Runs, due: CheckDue, tasks: Tasks, present: Callable[[], bool]
    ) -> None:
        self._people, self._runs, self._due, self._tasks, self._present = people, runs, due, tasks, present
        self._collected: _Collected | None = None
        self._result: Result | None = None
        self._seatings = 0

    @property
    def candidate(self) -> Candidate | None:
        return self._result.candidate if self._result else None

    def on_departure(self) -> None:
        """What has no name belongs to whoever is there. A page's run waits, since a carer may be at hand."""
        guide = self._runs.guide
        if guide and guide.run.profile is None and guide.rules is not run.CALIBRATION and guide.steps.points:
            self._runs.stop("the person left")

    def follow_user(self) -> None:
        """Drop what was said of a calibration that is no longer the one in use."""
        if self._seatings != self._people.seatings:
            self._seatings = self._people.seatings
            if self._result and self._result.candidate.accepted:
                self._result = None

    async def start(self, request: requests.StartCalibration) -> responses.Started:
        kept, looks = self._people.user if request.keep else None, {}
        if kept:
            if not (kept.calibration and self._people.view.suits(kept.profile.view)):
                raise RequestError("no calibration is in use, so there are no targets to keep")
            looks = {
                Dot((it.x, it.y), "head" if it.moving else "target"): it for it in kept.calibration.looks
            }
        state = Run(self._runs.next_id(), "calibration", request.profile, 0, 0, "target", *dots.MIDDLE)
        self._collected = _Collected(await self._begin(state, run.APP_CALIBRATION), kept, looks)
        return responses.Started(request.profile, len(looks))

    async def collect(self, request: requests.Collect) -> responses.Collected:
        collected, dot = self._current(), Dot((request.x, request.y))
        looks = collected.looks
        if dot not in looks and len(looks) >= MAX_TARGETS:
            raise RequestError(f"a calibration takes at most {MAX_TARGETS} targets")
        if any(look.networks != measuring_identity() for look in looks.values()):
            raise RequestError("the kept targets are from an earlier release: start again without keep")
        collected.guide.holding = True
        look = looks[dot] = await collected.guide.look(len(looks), dot)
        return responses.Collected(look.x, look.y, len(look.samples), len(looks))

    async def finish(self, _: requests.FinishCalibration) -> responses.Finished:
        collected = self._current()
        guide = collected.guide
        guide.give_up("the calibration was finished first")
        try:
            user = await self._fit(collected)
            if user.name is None and not (guide is self._runs.guide and self._present()):
                self._runs.end(guide)
                raise RequestError("the person left, which ends a calibration that has no name", "gone")
            report = await self._assess(user)
            saved = await self._adopt(user, measured=bool(guide.steps.points))
        finally:
            guide.holding = False
        self._runs.end(guide)
        return responses.Finished(**asdict(report), profile=user.name, saved=saved)

    async def lead(self, request: requests.RunCalibration) -> responses.RunStarted:
        name, earlier = request.profile, self._result if request.redo else None
        options: requests.RunCalibration | Candidate = request
        if not request.redo:
            head = [Dot(dots.MIDDLE, "head")] * request.head_step
            row = [*dots.targets(request.targets), *head, *dots.ring(request.targets)]
        elif earlier and earlier.candidate.redo:
            options, name = earlier.candidate, name or earlier.candidate.profile
            row = [dot for dot in earlier.looks if dot.point in options.redo and dot.phase != "head"]
        else:
            raise RequestError("there are no bad targets to redo", "gone")
        state = Run(self._runs.next_id(), "calibration", name, 0, len(row), "target", *row[0].point)
        state = replace(state, lively=options.lively, stepped=options.stepped)
        guide = await self._begin(state, run.CALIBRATION)
        if self._result and self._result.candidate.accepted and not earlier:
            self._result = None
        self._tasks.start(self._lead(guide, row, earlier))
        return responses.RunStarted(state.id)

    async def accept(self, request: requests.Accept) -> responses.ProfileInUse:
        result, name = self._result, request.profile
        if result is None or result.candidate.id != request.candidate:
            raise RequestError("this result is no longer here: calibrate again", "gone")
        if result.candidate.accepted and name == result.candidate.profile == self._people.user.name:
            return responses.ProfileInUse(name, name is not None and await self._people.save_state())
        if name and request.how == "new":
            await self._people.check_new(name)
        if name is None and not self._present():
            raise RequestError("nobody is in view, and a result with no name ends when the person leaves")
        return responses.ProfileInUse(name, await self._accept(result, name, add=request.how == "add"))

    async def discard(self, request: requests.Discard) -> Nothing:
        if self._result and self._result.candidate.id == request.candidate:
            self._result = self._runs.notice = None
        return Nothing()

    async def _begin(self, state: Run, rules: run.Rules) -> Guide:
        people = self._people
        if state.profile and not await people.find(state.profile):
            await people.check_new(state.profile)
        preferences = (await people.profile_for(state.profile)).preferences
        people.claims += 1
        return self._runs.begin(
            state, rules, Steps(gauges.by_guess(preferences, people.settings)), preferences
        )

    def _current(self) -> _Collected:
        if self._collected is None or self._collected.guide is not self._runs.guide:
            self._collected = None
            raise RequestError("no calibration is under way: send calibration/start first")
        self._collected.guide.idle_s = 0.0
        return self._collected

    async def _fit(self, collected: _Collected) -> User:
        """The settings are taken now, so that one that was changed meanwhile holds."""
        people, kept, sitting = self._people, collected.kept, tuple(collected.looks.values())
        view, settings, name = people.view, people.settings, collected.guide.run.profile
        if len(sitting) in (0, 3, 4):
            raise RequestError(f"a calibration needs 1, 2, or at least 5 targets, and has {len(sitting)}")
        profile = await people.profile_for(name)
        if not (kept and kept.calibration):
            return await Job(lambda _: with_sitting(profile, sitting, view, settings, add=True))
        if name not in people.names:
            profile = people.blank(name, people.user.profile)
        sittings, learnt = kept.calibration.sittings, kept.profile.learnt
        if sitting != kept.calibration.looks:
            sittings, learnt = (
                (*(it for it in sittings if it is not kept.calibration.looks), sitting),
                Learnt(),
            )
        whole = replace(profile, camera=view.camera).measured(sittings, learnt)
        return await Job(lambda _: fit_soundly(whole, settings)[0])

    async def _lead(self, guide: Guide, row: list[Dot], earlier: Result | None) -> None:
        try:
            looks = dict(earlier.looks if earlier else {})
            for dot, look in (await _walk(guide, row)).items():
                looks[dot] = look or looks.get(dot)
            await self._judge(guide, looks, earlier)
        except RequestError as error:
            self._runs.end(guide, "failed", f"did not work: {error}. Nothing has changed.")
        finally:
            self._runs.end(guide)

    async def _judge(self, guide: Guide, looks: dict[Dot, Look | None], earlier: Result | None) -> None:
        people, state = self._people, guide.run
        name = state.profile
        profile, settings = await people.profile_for(name), people.settings
        try:
            result = await Job(lambda _: judge(state, profile, looks, settings))
        except RequestError:
            if earlier is None:
                raise
            result = earlier
        guide.require_going()
        if earlier and result.worth <= earlier.worth:
            return self._runs.end(
                guide, "kept_better", "was no better this time, so the earlier result is kept."
            )
        self._result = result
        if earlier and earlier.candidate.accepted and name == earlier.candidate.profile:
            await self._accept(result, name, add=True, instead_of=earlier)
        elif name and not profile.all_sittings and result.candidate.report.quality != "poor":
            await self._accept(result, name, add=False)

    async def _accept(
        self, result: Result, name: str | None, *, add: bool, instead_of: Result | None = None
    ) -> bool:
        people = self._people
        profile, view, settings = await people.profile_for(name), people.view, people.settings
        if instead_of:
            others = [it for it in profile.all_sittings if it != instead_of.sitting]
            profile = profile.measured(others, profile.learnt)
        user = await Job(lambda _: with_sitting(profile, result.sitting, view, settings, add=add))
        candidate = replace(result.candidate, profile=name, accepted=True)
        if user.calibration and user.calibration.looks != result.sitting:
            candidate = replace(
                candidate, report=await self._assess(user), checks=(), check_error=None, redo=()
            )
        saved = await self._adopt(user, amends=instead_of is not None)
        self._result, self._seatings = result._replace(candidate=candidate), people.seatings
        self._runs.notice = None
        return saved

    async def _assess(self, user: User) -> Report:
        calibration, settings = user.calibration, self._people.settings
        assert calibration
        return await Job(lambda _: assess(calibration, settings))

    async def _adopt(self, user: User, *, amends: bool = False, measured: bool = True) -> bool:
        with self._due.measured() if measured else nullcontext():
            return await self._people.adopt(user, amends=amends)


async def _walk(guide: Guide, row: list[Dot]) -> dict[Dot, Look | None]:
    """A target that is missed gets a second chance, before the ring."""
    looks: dict[Dot, Look | None] = {}
    for step, dot in enumerate(row):
        try:
            looks[dot] = await guide.look(step, dot)
        except MissedError as error:
            if not (dot in looks or dot.phase == "check" or isinstance(error, SkippedError)):
                row.insert(sum(it.phase != "check" for it in row), dot)
                guide.update(steps=len(row))
            looks[dot] = None
    guide.update(step=len(row), phase="fitting")
    return looks
