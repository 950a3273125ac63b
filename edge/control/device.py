"""The device: it takes samples, requests and finished jobs, and says what to publish and what to do."""

import logging
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec

from edge.control import closure_run
from edge.control.calibrating import Calibrating
from edge.control.call import Calling
from edge.control.check_due import CheckDue
from edge.control.engine import Engine
from edge.control.jobs import Done, Job, Tasks
from edge.control.people import People
from edge.control.recentring import Recentring
from edge.control.run import CALIBRATION, Runs
from edge.control.saving import Saving
from edge.control.settings import DeviceSettings
from edge.control.throttle import BYTES_PER_REQUEST, Throttle
from edge.control.trace import Asked, Recorder, Scene, Seated, Told
from edge.control.user import User
from edge.gaze.aim import Aim
from edge.gaze.grid import grid_for
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.policy.selector import Context, Selector
from edge.policy.user import Expected
from edge.protocol import encode, requests, responses
from edge.protocol.events import Blink, Departed, Dwell, Event, Fixation, FixationEnd, LongBlink, Mark
from edge.protocol.messages import Pointing, Visit
from edge.protocol.requests import Request
from edge.protocol.responses import RequestError, Response
from edge.protocol.state import CalibrationState, Call, CameraState, Grid, State
from edge.sample import Sample
from edge.storage import Stored
from edge.storage.records import SavedState
from edge.visits.visits import Count

log = logging.getLogger(__name__)

_MOST_WAITING = 128


class Output(NamedTuple):
    messages: list[Event | Visit | State | Call]
    """In the order to send. `State` and `Call` come at first, and on change."""
    answers: list[tuple[Any, Response[Any]]]
    """Each with the ticket of its request."""
    jobs: list[Job[Any]]
    sample: Sample | None = None
    """None while paused, as is `point`: whatever is published of a frame comes from these two."""
    point: Pointing | None = None


class _Route(NamedTuple):
    handler: Callable[[Any], Awaitable[object]]
    queued: bool = True
    """False for what must wait for no fit and no disk."""
    private: bool = False
    """It measures or tells of the person, and so is refused while paused."""


class Device:
    """One thread makes all calls. `camera` sums up the camera settings that a calibration depends on."""

    def __init__(
        self,
        gaze: GazeSettings,
        settings: DeviceSettings,
        camera: str,
        stored: Stored,
        boot_id: str,
        count: Count | None = None,
    ) -> None:
        saved = stored.state
        self._settings, self._problem = settings, stored.problem
        self._tasks, self._throttle = Tasks(), Throttle()
        self._time_s: float | None = None
        self._camera: tuple[CameraState, str] = "starting", ""
        self._saving = Saving(self._tasks, lambda: self._time_s or 0.0)
        self._people = people = People(gaze, camera, self._saving, self._saved_state)
        people.restore(stored, self._tasks)
        self._selector = Selector(
            gaze.preferences,
            mode=saved.mode,
            zones=saved.zones,
            revision=saved.zones_revision,
            rest=saved.rest,
        )
        self._engine = Engine(gaze, self._selector, count)
        self._runs = runs = Runs(self._tasks, lambda: self._selector.busy)
        self._due = due = CheckDue(people)
        self._calibrating = calibrating = Calibrating(
            people, runs, due, self._tasks, lambda: self._engine.visits.present
        )
        self._recentring = recentring = Recentring(people, runs, due, self._tasks, self._engine)
        self._calling = Calling(settings, saved.call, boot_id)
        self._trace = Recorder(self._scene, enabled=settings.trace)
        self._saving.state = self._saved_state()
        self._answers: list[tuple[Any, Response[Any]]] = []
        self._told: tuple[State | None, Call | None] = None, None
        self._person: int | None = None
        self._blinking = False
        self._user = people.user
        self._seat(people.in_use)
        self._routes: dict[type[Request[Any]], _Route] = {
            requests.StartCalibration: _Route(calibrating.start, private=True),
            requests.Collect: _Route(calibrating.collect, private=True),
            requests.FinishCalibration: _Route(calibrating.finish, private=True),
            requests.CancelCalibration: _Route(self._cancel),
            requests.RunCalibration: _Route(calibrating.lead, private=True),
            requests.Shown: _Route(self._shown, queued=False),
            requests.Skip: _Route(self._skip, queued=False),
            requests.Accept: _Route(calibrating.accept),
            requests.Discard: _Route(calibrating.discard),
            requests.Recentre: _Route(recentring.recentre, private=True),
            requests.RunRecentre: _Route(recentring.lead, private=True),
            requests.UndoRecentre: _Route(recentring.undo),
            requests.RunClosures: _Route(partial(closure_run.lead, people, runs, self._tasks), private=True),
            requests.SetZones: _Route(self._set_zones, queued=False),
            requests.GetZones: _Route(self._get_zones, queued=False),
            requests.SetMode: _Route(self._set_mode, queued=False),
            requests.RaiseCall: _Route(self._set_call, queued=False),
            requests.ClearCall: _Route(self._set_call, queued=False),
            requests.ListProfiles: _Route(people.list),
            requests.SelectProfile: _Route(people.select),
            requests.DeleteProfile: _Route(people.delete),
            requests.SetProfile: _Route(people.set),
            requests.UndoProfile: _Route(people.undo),
            requests.SetMark: _Route(self._mark, queued=False),
            requests.GetTrace: _Route(self._trace.get, queued=False, private=True),
        }

    @property
    def paused(self) -> bool:
        return self._engine.paused

    @property
    def expected(self) -> Expected:
        """For the tracker. During a calibration, whoever is in front may sit anywhere."""
        people = self._people
        if guide := self._runs.calibration:
            waits = guide.rules is CALIBRATION or guide.run.profile is not None
            return Expected(guide.preferences, (), waits, people.claims)
        named = people.chosen is not None and people.guest is None
        return Expected(self._seated.profile.preferences, self._places, named, people.claims)

    def step(
        self, sample: Sample | None, time_s: float, unix_s: float, camera: CameraState, detail: str
    ) -> Output:
        """Advance to `time_s`. `sample` is None when no frame came."""
        engine, runs, due = self._engine, self._runs, self._due
        elapsed_s = 0.0 if self._time_s is None else max(time_s - self._time_s, 0.0)
        self._time_s, self._camera = time_s, (camera, detail)
        if self.paused:
            sample = None
        elif sample:
            self._meet(sample)
        holding = runs.holding
        practising = runs.guide is not None and runs.guide.rules is closure_run.RULES
        engine.pointer.settled = due.settled
        self._trace.frame(sample, time_s, calibrating=holding, settled=due.settled, blinking=self._blinking)
        step = engine.step(sample, time_s, unix_s, Context(holding, self._seated.may_call and not practising))
        self._blinking = step.blinking
        if step.chosen:
            self._people.learn(engine.pointer.learnt)
        for event in step.events:
            if isinstance(event, Dwell | LongBlink):
                self._calling.know_again()
        if step.dismissed:
            runs.dismiss()
        if step.call:
            self._calling.raise_for(step.call)
        if any(isinstance(it, Departed) for it in engine.messages):
            self._on_departure()
        self._calling.watch(sample, elapsed_s, camera, in_place=engine.pointer.in_place, paused=self.paused)
        due.step(sample, step, engine.pointer, elapsed_s)
        if self._selector.rest and runs.state and runs.state.phase == "pending":
            self._stop("a rest came first")
            due.ask(afresh=True)
        runs.step(sample, time_s, elapsed_s, blinking=step.blinking)
        if step.recentre:
            self._recentring.wish(step.recentre)
        self._saving.flush(time_s)
        return self._output(sample, step.aim and _pointing(step.aim, self._engine.pointer.distance_mm))

    def handle(self, name: str, body: bytes, ticket: object) -> Output:
        """Each request gets one answer, in this output or a later one."""
        try:
            request = self._admit(name, body)
        except RequestError as error:
            self._answers.append((ticket, requests.refusal(body, str(error), error.code)))
        else:
            route = self._routes[type(request)]
            if not isinstance(request, requests.GetTrace):
                self._trace.note(Asked(name, msgspec.Raw(encode(request))))
            self._tasks.start(self._answer(route, request, ticket), queued=route.queued)
        return self._output()

    def complete(self, done: Done) -> Output:
        self._problem = done.problem
        self._tasks.resume(done.job, done.outcome)
        return self._output()

    def close(self) -> Output:
        """Close what was begun, and try once more to save what is not saved."""
        self._stop("the device is stopping")
        self._engine.close()
        self._saving.flush(math.inf)
        return self._output()

    def _admit(self, name: str, body: bytes) -> Request[Any]:
        requests.check(name, body)
        time_s = self._time_s or 0.0
        self._throttle.charge(name, len(body) // BYTES_PER_REQUEST, time_s)
        match request := requests.read(name, body):
            case requests.SetMode(mode="paused") if not self.paused:
                pass
            case requests.GetTrace(id=int()):
                pass
            case _:
                self._throttle.charge(name, 1, time_s)
                if len(self._tasks) >= _MOST_WAITING:
                    raise RequestError("too many requests are waiting", "busy")
        return request

    async def _answer(self, route: _Route, request: Request[Any], ticket: object) -> None:
        response: Response[Any]
        try:
            if route.private and self.paused:
                raise RequestError("the device is paused: resume it first", "paused")
            response = Response("ok", await route.handler(request), transaction=request.transaction)
        except Exception as error:
            if not isinstance(error, RequestError):
                log.exception("a request failed")
            code = error.code if isinstance(error, RequestError) else "refused"
            response = Response("error", error=str(error), code=code, transaction=request.transaction)
        self._answers.append((ticket, response))

    async def _set_mode(self, request: requests.SetMode) -> responses.ModeSet:
        self._engine.set_mode(request.mode)
        return responses.ModeSet(self._selector.mode, await self._people.save_state())

    async def _set_zones(self, request: requests.SetZones) -> responses.ZonesSet:
        try:
            revision = self._engine.set_zones(request)
        except ValueError as error:
            raise RequestError(str(error)) from error
        return responses.ZonesSet(revision, request.layer is None and await self._people.save_state())

    async def _get_zones(self, _: requests.GetZones) -> responses.ZonesInForce:
        layout = self._selector.layout
        return responses.ZonesInForce(layout.revision, layout.zones, layout.layer)

    async def _set_call(self, request: requests.RaiseCall | requests.ClearCall) -> responses.CallSet:
        if isinstance(request, requests.ClearCall):
            self._calling.clear(request.id)
        else:
            self._calling.raise_for("request")
        call = self._calling.call
        return responses.CallSet(call.active, call.reason, call.id, saved=await self._people.save_state())

    async def _mark(self, request: requests.SetMark) -> responses.Nothing:
        self._engine.messages.append(Mark(request.label))
        return responses.Nothing()

    async def _shown(self, request: requests.Shown) -> responses.Nothing:
        self._runs.shown(request)
        return responses.Nothing()

    async def _skip(self, request: requests.Skip) -> responses.Nothing:
        self._runs.skip(request.step)
        return responses.Nothing()

    async def _cancel(self, _: requests.CancelCalibration) -> responses.Nothing:
        self._stop("it was cancelled")
        return responses.Nothing()

    def _stop(self, reason: str) -> None:
        self._runs.stop(reason)

    def _meet(self, sample: Sample) -> None:
        people, frame_wh = self._people, (sample.width, sample.height)
        if frame_wh != people.view.frame_wh:
            if people.view.frame_wh:
                self._stop("the size of the camera's frames changed")
            people.view = people.view._replace(frame_wh=frame_wh)
            self._seat(people.in_use)
        if sample.person is not None and not sample.stranger and sample.person != self._person:
            if self._person is not None:
                self._on_departure()
                self._follow_user()
            self._person = sample.person

    def _on_departure(self) -> None:
        self._person = None
        self._people.end_guest()
        self._calibrating.on_departure()

    def _follow_user(self) -> None:
        """Give the engine any change to the profile in use, but for those that it made itself."""
        people, seated, pointer = self._people, self._seated, self._engine.pointer
        if people.user is self._user and seated.may_call == (people.chosen is not None):
            return
        user = people.in_use
        new = user.calibration is not pointer.calibration or user.name != seated.profile.name
        if new or (user.profile.learnt, user.profile.preferences, people.chosen is not None) != (
            pointer.learnt,
            seated.profile.preferences,
            seated.may_call,
        ):
            self._seat(user)
        self._user = people.user

    def _seat(self, user: User) -> None:
        people, (profile, calibration) = self._people, user
        self._user = people.user
        pointer = self._engine.pointer
        learnt_s = pointer.learnt_s if profile.learnt is pointer.learnt else None
        self._seated: Seated = Seated(profile, bool(calibration), people.chosen is not None, learnt_s)
        frame_wh = people.view.frame_wh
        self._places = calibration.places(*frame_wh) if calibration and frame_wh else ()
        self._grid = _grid(user)
        self._engine.use(user, learnt_s)
        self._trace.note(self._seated)

    def _scene(self) -> Scene:
        seated = msgspec.structs.replace(
            self._seated, profile=self._people.user.profile, learnt_s=self._engine.pointer.learnt_s
        )
        return Scene(1, self._people.settings, seated, self._selector.mode, self._selector.saved_layers)

    def _saved_state(self) -> SavedState:
        people, base = self._people, self._selector.base
        preferences = people.resident.profile.preferences if people.chosen else None
        mode, call = self._selector.mode, self._calling.call
        return SavedState(
            1,
            mode,
            people.chosen,
            base.zones,
            base.revision,
            call,
            preferences,
            people.select_by,
            people.lost,
            self._selector.rest,
        )

    def _output(self, sample: Sample | None = None, point: Pointing | None = None) -> Output:
        """Let the tasks go as far as they can, and gather what follows."""
        tasks, engine = self._tasks, self._engine
        tasks.run()
        if self.paused:
            self._stop("the device was paused")
            tasks.run()
        self._follow_user()
        self._calibrating.follow_user()
        if self._due.follow(engine.pointer):
            self._runs.on_other_user()
        if self._saved_state() != self._saving.state:
            tasks.start(self._people.save_state(), queued=False)
        messages: list[Any] = engine.messages.copy()
        if messages:
            engine.messages.clear()
            self._trace.note(Told([it for it in messages if not isinstance(it, Visit)]))
            if not self._settings.blinks:
                messages = [it for it in messages if not isinstance(it, Blink | Fixation | FixationEnd)]
        told, self._told = self._told, (self._state(), self._calling.call)
        if told != self._told:
            messages += [now for before, now in zip(told, self._told, strict=True) if now != before]
        output = Output(messages, self._answers, tasks.jobs, sample, point)
        self._answers, tasks.jobs = [], []
        return output

    def _state(self) -> State:
        people, engine, selector, calibrating = self._people, self._engine, self._selector, self._calibrating
        (profile, fitted), (camera, detail), present = people.user, self._camera, engine.visits.present
        used, blocked = engine.pointer.calibration, selector.blocked
        calibration: CalibrationState = "calibrated" if used else "other_camera" if fitted else "none"
        return State(
            camera=camera,
            camera_detail=detail or None,
            mode=selector.mode,
            present=present,
            attending=engine.visits.attending,
            blocked="frozen" if blocked == "no_frames" and camera == "frozen" else blocked,
            profile=profile.name,
            profiles=people.names,
            people=people.summaries,
            deleted=people.deleted,
            preferences=profile.preferences,
            ask_select_by=profile.ask_select_by,
            labels=profile.labels,
            calibration="calibrating" if self._runs.calibration else calibration,
            calibration_error=profile.error if used else None,
            grid=self._grid,
            check_due=self._due.due,
            offer_check=self._due.offered and selector.mode == "active" and not self._runs.guide,
            in_place=engine.pointer.in_place if present else None,
            zones_revision=selector.layout.revision,
            layer=selector.layout.layer,
            run=self._runs.state,
            candidate=calibrating.candidate,
            notice=self._runs.notice,
            undo=people.undoes,
            saved=self._saving.saved,
            problem=self._problem or people.problem,
        )


def _grid(user: User) -> Grid | None:
    pointer, calibration = user.profile.preferences.pointer, user.calibration
    if pointer == "head" or (calibration and pointer == "gaze+head"):
        return grid_for(THRESHOLDS.head_error)
    return calibration.grid if calibration else None


def _pointing(aim: Aim, distance_mm: float | None) -> Pointing:
    point, raw = aim.point, aim.raw
    if point is None or raw is None:
        return Pointing(None, None, aim.calibrated)
    # Scaling and rounding to a whole number is several times quicker than round(x, digits).
    x, y, raw_x, raw_y = (round(it * 10_000) / 10_000 for it in (point.real, point.imag, raw.real, raw.imag))
    return Pointing(x, y, aim.calibrated, raw_x, raw_y, round(distance_mm) if distance_mm else None)
