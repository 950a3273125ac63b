"""The run in which a person shows how they close their eyes: three closures, a look down, and the call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from edge.control.calibrating import Calibrating
from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.policy import settings, showing
from edge.policy.closures import Closures
from edge.policy.gestures import Call
from edge.protocol import requests, responses
from edge.protocol.preferences import Preferences
from edge.protocol.responses import RequestError
from edge.protocol.state import Notice, Run, Trouble
from edge.sample import Sample

_LOOK_DOWN, _CALL = showing.CLOSURES, showing.CLOSURES + 1
_OPEN_S, _LOOK_DOWN_S, _STEP_S = 0.5, 4.0, 45.0
"""How long the open eyes are watched first, the look down lasts, and any other step is waited for."""
_UNSHOWN_S = 10.0
"""A run that no page has shown for this long is stopped, since nothing selects or calls meanwhile."""

_Ending: TypeAlias = Literal["closures_set", "call_untried", "closures_alike", "failed", "stopped"]


@dataclass(slots=True)
class _Attempt:
    id: int
    name: str | None
    preferences: Preferences
    step: int = 0
    measuring: bool = False
    step_s: float = 0.0
    unshown_s: float = 0.0
    unseen_s: float = 0.0
    trouble: Trouble | None = None
    closing: list[Sample] = field(default_factory=list)
    looking_down: list[Sample] = field(default_factory=list)
    counter: showing.Counter | None = None
    trial: tuple[Closures, Call] | None = None
    """The call, under the settings that were shown. It raises no alarm."""
    fitting: bool = False


class ClosureRun:
    def __init__(self, people: People, calibrating: Calibrating, tasks: Tasks) -> None:
        self._people, self._calibrating, self._tasks = people, calibrating, tasks
        self._attempt: _Attempt | None = None

    @property
    def under_way(self) -> bool:
        return self._attempt is not None

    @property
    def state(self) -> Run | None:
        if (it := self._attempt) is None:
            return None
        phase: Literal["close", "look_down", "fitting", "call", "call_holds"] = "close"
        count = needed = None
        if it.fitting:
            phase = "fitting"
        elif it.step == _LOOK_DOWN:
            phase = "look_down"
        elif it.trial and it.preferences.select_by == "dwell":
            phase, count, needed = "call", it.trial[1].closures.count, it.preferences.call_closures
        elif it.trial:
            phase, count, needed = "call_holds", it.trial[1].holds.count, settings.HOLDS
        y, waiting = (
            1.0 if phase == "look_down" else 0.5,
            it.trouble if it.unseen_s > settings.TELL_S else None,
        )
        return Run(
            it.id,
            "closures",
            it.name,
            it.step,
            _CALL + 1,
            phase,
            0.5,
            y,
            it.measuring,
            waiting,
            count=count,
            needed=needed,
        )

    async def lead(
        self, request: requests.RunClosures, stop_all: Callable[[str], None]
    ) -> responses.RunStarted:
        people, name = self._people, request.profile
        profile = await people.find(name) if name else people.user.profile
        if profile is None:
            raise RequestError(f"there is no profile {name!r}")
        stop_all("another run was started")
        self._calibrating.notice = None
        people.claims += 1
        self._attempt = _Attempt(self._calibrating.next_id(), profile.name, profile.preferences)
        return responses.RunStarted(self._attempt.id)

    def shown(self, request: requests.Shown) -> None:
        if (it := self._attempt) and request.step == it.step:
            it.unshown_s, it.measuring = 0.0, it.measuring or request.measure

    def skip(self, step: int) -> None:
        if (it := self._attempt) and step == it.step >= _LOOK_DOWN and not it.fitting:
            it.looking_down.clear()
            self._advance(it)

    def stop(self, reason: str) -> None:
        if self._attempt:
            self._end(self._attempt, "stopped", f"It was stopped: {reason}. Nothing has changed.")

    def step(self, sample: Sample | None, elapsed_s: float) -> None:
        if (it := self._attempt) is None or it.fitting:
            return
        it.unshown_s += elapsed_s
        it.step_s += elapsed_s
        it.trouble = _trouble(sample)
        it.unseen_s = it.unseen_s + elapsed_s if it.trouble else 0.0
        if it.unshown_s > _UNSHOWN_S:
            self.stop("nobody went on with it")
        elif it.step_s > _STEP_S and it.step == _CALL:
            self._advance(it)
        elif it.step_s > _STEP_S:
            self._end(it, "failed", "The eyes were not seen to do that. Nothing has changed.")
        elif sample and not it.trouble:
            self._watch(it, sample, elapsed_s)

    def _watch(self, it: _Attempt, sample: Sample, elapsed_s: float) -> None:
        if it.trial:
            closures, call = it.trial
            call.wait(0 if closures.shut else elapsed_s)
            if (closure := closures.update(sample)) and call.add(closure):
                it.fitting = True
                self._tasks.start(self._save(it, called=True))
        elif it.step == _LOOK_DOWN and it.measuring:
            it.looking_down.append(sample)
            if sample.time_s - it.looking_down[0].time_s >= _LOOK_DOWN_S:
                self._advance(it)
        elif it.measuring or it.step:
            it.closing.append(sample)
            if it.counter is None and sample.time_s - it.closing[0].time_s >= _OPEN_S:
                it.counter = showing.Counter(it.closing)
            elif it.counter and it.step < min(it.counter.update(sample), _LOOK_DOWN):
                self._advance(it)

    def _advance(self, it: _Attempt) -> None:
        if it.step < _LOOK_DOWN:
            it.step, it.measuring, it.step_s = it.step + 1, False, 0.0
        else:
            it.fitting = True
            self._tasks.start(self._fit(it) if it.step == _LOOK_DOWN else self._save(it, called=False))

    async def _fit(self, it: _Attempt) -> None:
        shown = await Job(lambda _: showing.as_shown(it.preferences, it.closing, it.looking_down))
        if shown == "unseen":
            self._end(it, "failed", "The three closures were not seen clearly. Nothing has changed.")
        elif isinstance(shown, str):
            advice = "Try with the head still, with a wink, or with the camera below the screen."
            self._end(
                it,
                "closures_alike",
                f"Closing the eyes and looking down look the same. Nothing has changed. {advice}",
            )
        else:
            it.preferences, it.trial = shown, (Closures(shown), Call(shown))
            it.step, it.measuring, it.step_s, it.fitting = _CALL, False, 0.0, False
            if not shown.call_closures:
                await self._save(it, called=True)

    async def _save(self, it: _Attempt, *, called: bool) -> None:
        if it is not self._attempt:
            return
        it.fitting, own, whose = True, it.preferences, f" for {it.name}" if it.name else ""
        request = requests.SetProfile(
            profile=it.name,
            eye=own.eye,
            long_blink_min_ms=own.long_blink_min_ms,
            long_blink_max_ms=own.long_blink_max_ms,
            closure_threshold=own.closure_threshold,
            closure_head_deg=own.closure_head_deg,
        )
        try:
            if it.name is None and self._people.user.name is not None:
                raise RequestError("another profile came into use")
            await self._people.set(request)
        except RequestError as error:
            self._end(it, "failed", f"That did not work: {error}. Nothing has changed.")
        else:
            call = "The call works." if called else "The call was not made, so try it before relying on it."
            text = f"Closing the eyes is set up{whose}. {call if own.call_closures else 'The call is off.'}"
            self._end(it, "closures_set" if called else "call_untried", text)

    def _end(self, it: _Attempt, code: _Ending, text: str) -> None:
        if it is self._attempt:
            self._attempt, self._calibrating.notice = None, Notice(code, text, it.name, it.id)


def _trouble(sample: Sample | None) -> Trouble | None:
    if sample is None:
        return "no_frames"
    return sample.status if sample.status != "tracking" else "stranger" if sample.stranger else None
