"""The calibration requests: target by target as an app sends them, or as a run that the device leads."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from edge.control import run
from edge.control.candidate import Result, fit_soundly, judge, with_sitting
from edge.control.jobs import Job, Tasks, Wait
from edge.control.people import People, name_taken
from edge.control.user import User
from edge.gaze.collector import Collector, NoSteadyLookError
from edge.gaze.haunts import Haunts
from edge.gaze.quality import assess
from edge.gaze.records import Learnt, Look
from edge.protocol import requests, responses
from edge.protocol.responses import Nothing, RequestError
from edge.protocol.state import Candidate, Notice
from edge.sample import Point, Sample

MAX_TARGETS = 200
ABANDONED_S = 60.0
"""Nothing selects during a calibration, so one that hears no request for this long is cancelled."""
IDLE_S = 2.0
"""After this long with no request, the person may take their switch back."""


@dataclass(slots=True)
class _Session:
    name: str | None
    kept: User | None
    looks: dict[tuple[float, float, bool], Look] = field(default_factory=dict)
    haunts: Haunts = field(default_factory=Haunts)
    idle_s: float = 0.0
    holding: bool = True
    """False after a failed finish or a `release`: selecting goes on, and more targets may be added."""

    def add(self, look: Look) -> None:
        self.looks[look.x, look.y, look.moving] = look


class Calibrating:
    """At most one session or run is under way, and at most one look is awaited."""

    def __init__(self, people: People, tasks: Tasks, present: Callable[[], bool]) -> None:
        self._people, self._tasks, self._present = people, tasks, present
        self._session: _Session | None = None
        self._watch: tuple[Collector, Wait[Look]] | None = None
        self._result: Result | None = None
        self._runs = self._seatings = 0
        self._judged: run.Guide | None = None
        self.guide: run.Guide | None = None
        self.preferences = people.user.profile.preferences
        """Of the person who is being calibrated."""
        self.notice: Notice | None = None

    @property
    def under_way(self) -> bool:
        return bool(self.guide or (self._session and self._session.holding))

    @property
    def waits(self) -> bool:
        """Whether it waits for a person who has left, and so must not go on with the next."""
        return bool(self.guide or (self._session and self._session.name))

    @property
    def first_models(self) -> bool:
        """New looks that join kept ones must be measured as those were."""
        kept = self._session and self._session.kept
        return bool(kept and kept.calibration and kept.calibration.first_models)

    @property
    def watching(self) -> bool:
        return self._watch is not None

    @property
    def candidate(self) -> Candidate | None:
        return self._result.candidate if self._result else None

    def next_id(self) -> int:
        self._runs += 1
        return self._runs

    def step(self, sample: Sample | None, time_s: float, elapsed_s: float, blinking: bool) -> None:
        if session := self._session:
            session.idle_s += elapsed_s
            if session.idle_s > ABANDONED_S:
                self.stop("the calibration was abandoned")
        if self._watch:
            try:
                if look := self._watch[0].update(sample, time_s, blinking=blinking):
                    self._end_watch(look)
            except NoSteadyLookError as error:
                self._end_watch(RequestError(str(error)))
        if guide := self.guide:
            guide.step(sample, time_s, elapsed_s, blinking)
            if guide.abandoned:
                self.stop("nobody went on with it")
            elif guide.finished and guide is not self._judged:
                self._judged = guide
                self._tasks.start(self._judge(guide))

    def stop(self, reason: str) -> None:
        """End what is under way. The profile in use and any candidate stay as they are."""
        if self.guide:
            self.notice = Notice("stopped", f"The calibration was stopped: {reason}. Nothing has changed.")
        self._session = self.guide = None
        self._end_watch(RequestError(reason))

    def release(self) -> None:
        """The person has made a long blink. If the app has gone quiet, they need not wait for it."""
        if self._session and self._session.idle_s > IDLE_S and not self._watch:
            self._session.holding = False

    def on_departure(self) -> None:
        if self._session and self._session.name is None and self._session.looks:
            self.stop("the person left")

    def follow_user(self) -> None:
        """Drop what was said of a calibration that is no longer the one in use."""
        if self._seatings != self._people.seatings:
            self._seatings, self.notice = self._people.seatings, None
            if self._result and self._result.candidate.accepted:
                self._result = None

    def look_at(self, point: Point, haunts: Haunts | None = None) -> Wait[Look]:
        self._end_watch(RequestError("another target was asked for first"))
        preferences = self.preferences if self.under_way else self._people.user.profile.preferences
        self._watch = Collector(point, preferences, self._people.settings, haunts=haunts), Wait()
        return self._watch[1]

    async def start(self, request: requests.StartCalibration) -> responses.Started:
        session = _Session(request.profile, self._people.user if request.keep else None)
        if kept := session.kept:
            if not (kept.calibration and self._people.view.suits(kept.profile.view)):
                raise RequestError("no calibration is in use, so there are no targets to keep")
            for look in kept.calibration.looks:
                session.add(look)
        await self._begin(request.profile)
        self._session = session
        return responses.Started(session.name, len(session.looks))

    async def collect(self, request: requests.Collect) -> responses.Collected:
        session = self._current()
        if (request.x, request.y, False) not in session.looks and len(session.looks) >= MAX_TARGETS:
            raise RequestError(f"a calibration takes at most {MAX_TARGETS} targets")
        session.holding = True
        try:
            session.add(look := await self.look_at((request.x, request.y), session.haunts))
        finally:
            session.idle_s = 0.0
        return responses.Collected(look.x, look.y, len(look.samples), len(session.looks))

    async def finish(self, _: requests.FinishCalibration) -> responses.Finished:
        people, session = self._people, self._current()
        self._end_watch(RequestError("the calibration was finished first"))
        try:
            user = await self._fit(session)
            if user.name is None and not (self._session is session and self._present()):
                self._session = None
                raise RequestError("the person left, which ends a calibration that has no name", "gone")
            calibration = user.calibration
            assert calibration
            report = await Job(lambda _: assess(calibration, people.settings))
            saved = await people.adopt(user)
        finally:
            session.holding = False
        self._session = None
        return responses.Finished(**asdict(report), profile=user.name, saved=saved)

    async def lead(self, request: requests.RunCalibration) -> responses.RunStarted:
        name, earlier, id = request.profile, self._result if request.redo else None, self.next_id()
        if request.redo:
            if not (earlier and earlier.candidate.redo):
                raise RequestError("there are no bad targets to redo", "gone")
            name, dots = name or earlier.candidate.profile, list(map(run.Dot, earlier.candidate.redo))
        else:
            dots = run.targets(request.targets)
        checks = run.checks(len(earlier.looks if earlier else dots), id)
        head = [run.Dot(run.MIDDLE, "head")] * request.head_step
        await self._begin(name)
        self.guide = run.Guide(
            id, name, dots + head + checks, self.preferences, self._people.settings, redo=request.redo
        )
        return responses.RunStarted(id)

    async def shown(self, request: requests.Shown) -> Nothing:
        if self.guide:
            self.guide.shown(request)
        return Nothing()

    async def skip(self, request: requests.Skip) -> Nothing:
        if self.guide:
            self.guide.skip(request.step)
        return Nothing()

    async def accept(self, request: requests.Accept) -> responses.ProfileInUse:
        result, name = self._result, request.profile
        if result is None or result.candidate.id != request.candidate:
            raise RequestError("this result is no longer here: calibrate again", "gone")
        if result.candidate.accepted and name == result.candidate.profile == self._people.user.name:
            return responses.ProfileInUse(name, name is not None and await self._people.save_state())
        if name and request.how == "new" and await self._people.find(name):
            raise name_taken(name)
        if name is None and not self._present():
            raise RequestError("nobody is in view, and a result with no name ends when the person leaves")
        return responses.ProfileInUse(name, await self._accept(result, name, add=request.how == "add"))

    async def discard(self, request: requests.Discard) -> Nothing:
        if self._result and self._result.candidate.id == request.candidate:
            self._result = self.notice = None
        return Nothing()

    async def _begin(self, name: str | None) -> None:
        self.preferences = (await self._people.profile_for(name)).preferences
        self.stop("another calibration was started")
        self.notice = None
        self._people.claims += 1

    def _current(self) -> _Session:
        if self._session is None:
            raise RequestError("no calibration is under way: send calibration/start first")
        self._session.idle_s = 0.0
        return self._session

    async def _fit(self, session: _Session) -> User:
        """The settings are taken now, so that one that was changed meanwhile holds."""
        people, kept, sitting = self._people, session.kept, tuple(session.looks.values())
        view, settings = people.view, people.settings
        if len(sitting) in (0, 3, 4):
            raise RequestError(f"a calibration needs 1, 2, or at least 5 targets, and has {len(sitting)}")
        profile = await people.profile_for(session.name)
        if not (kept and kept.calibration):
            return await Job(lambda _: with_sitting(profile, sitting, view, settings, add=True))
        if session.name not in people.names:
            profile = people.blank(session.name, people.user.profile)
        same = sitting == kept.calibration.looks
        sittings = kept.calibration.sittings
        if not same:
            sittings = (*(it for it in sittings if it is not kept.calibration.looks), sitting)
        whole = replace(profile, camera=view.camera, grid=kept.profile.grid if same else None).measured(
            sittings, kept.profile.learnt if same else Learnt()
        )
        return await Job(lambda _: fit_soundly(whole, settings)[0])

    async def _judge(self, guide: run.Guide) -> None:
        people, earlier = self._people, self._result if guide.redo else None
        profile, settings = await people.profile_for(guide.name), people.settings
        kept = earlier.looks if earlier else {}
        looks = kept | {dot: look or kept.get(dot) for dot, look in guide.looks.items()}
        try:
            result = await Job(lambda _: judge(guide.id, profile, looks, settings))
            if guide is not self.guide:
                return
            if earlier and result.mean_error >= earlier.mean_error:
                raise RequestError("it was no better")
            self._result, improves = result, earlier and earlier.candidate.accepted and earlier
            if improves and guide.name == improves.candidate.profile:
                await self._accept(result, guide.name, add=True, instead_of=improves)
            elif guide.name not in (*people.names, None) and result.candidate.report.quality != "poor":
                await self._accept(result, guide.name, add=False)
        except RequestError as error:
            if guide is self.guide and earlier and self._result is earlier:
                self.notice = Notice(
                    "kept_better", "The new try was no better, so the earlier result is kept."
                )
            elif guide is self.guide:
                self.notice = Notice("failed", f"That did not work: {error}. Nothing has changed.")
        finally:
            if guide is self.guide:
                self.guide = None

    async def _accept(
        self, result: Result, name: str | None, *, add: bool, instead_of: Result | None = None
    ) -> bool:
        people = self._people
        profile, view, settings = await people.profile_for(name), people.view, people.settings
        if instead_of:
            others = [it for it in profile.all_sittings if it != instead_of.sitting]
            profile = profile.measured(others, profile.learnt)
        user = await Job(lambda _: with_sitting(profile, result.sitting, view, settings, add=add))
        if result.candidate.check_error is not None:
            user = user._replace(profile=replace(user.profile, grid=result.candidate.report.grid))
        undoable = people.undoable
        saved = await people.adopt(user)
        if instead_of:
            people.undoable = undoable
        self._result = result._replace(candidate=replace(result.candidate, profile=name, accepted=True))
        self._seatings, self.notice = people.seatings, None
        return saved

    def _end_watch(self, outcome: Look | RequestError) -> None:
        watch, self._watch = self._watch, None
        if watch:
            self._tasks.resume(watch[1], outcome)
