"""The run in which a person shows how they close their eyes: three closures, a look down, and the call."""

from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.control.run import Guide, Rules, Runs
from edge.gaze import gauges
from edge.gaze.collector import Steps
from edge.policy import settings, showing
from edge.policy.closures import Closures
from edge.policy.gestures import Call
from edge.protocol import requests, responses
from edge.protocol.preferences import Preferences
from edge.protocol.responses import RequestError
from edge.protocol.state import Run, Trouble
from edge.sample import Sample

RULES = Rules("eye-closing setup", 60, needs_page=True)
_LOOK_DOWN, _CALL = showing.CLOSURES, showing.CLOSURES + 1
_OPEN_S, _LOOK_DOWN_S, _STEP_S = 0.5, 4.0, 45.0
"""How long the open eyes are watched first, the look down lasts, and any other step is waited for."""
_SHOWN = "eye", "long_blink_min_ms", "long_blink_max_ms", "closure_threshold", "closure_head_deg"


async def lead(
    people: People, runs: Runs, tasks: Tasks, request: requests.RunClosures
) -> responses.RunStarted:
    profile = await people.find(request.profile) if request.profile else people.user.profile
    if profile is None:
        raise RequestError(f"there is no profile {request.profile!r}")
    run = Run(runs.next_id(), "closures", profile.name, 0, _CALL + 1, "close", 0.5, 0.5)
    runs.occupy(_ClosureGuide(run, profile.preferences, people, runs, tasks))
    people.claims += 1
    return responses.RunStarted(run.id)


class _ClosureGuide(Guide):
    """It watches the lids, and not the gaze. Nothing is saved until the call has been tried or skipped."""

    def __init__(self, run: Run, preferences: Preferences, people: People, runs: Runs, tasks: Tasks) -> None:
        super().__init__(run, RULES, Steps(gauges.by_guess(preferences, people.settings)), preferences, tasks)
        self._people, self._runs = people, runs
        self._closing: list[Sample] = []
        self._looking_down: list[Sample] = []
        self._counter: showing.Counter | None = None
        self._trial: tuple[Closures, Call] | None = None
        """The call, under the settings that were shown. It raises no alarm."""

    @property
    def looking(self) -> bool:
        return self.run.phase != "fitting"

    def shown(self, request: requests.Shown) -> None:
        if request.step == self.run.step:
            self._unshown_s = 0.0
            self.update(measuring=self.run.measuring or request.measure)

    def give_up(self, reason: str) -> None:
        if self.run.step >= _LOOK_DOWN:
            self._looking_down.clear()
            self._advance()

    def step(self, sample: Sample | None, time_s: float, elapsed_s: float, *, blinking: bool) -> None:
        if not self.looking:
            return
        self._unshown_s, self.idle_s = self._unshown_s + elapsed_s, self.idle_s + elapsed_s
        trouble = _trouble(sample)
        self._troubled_s = self._troubled_s + elapsed_s if trouble else 0.0
        self.update(waiting=trouble if self._troubled_s > settings.TELL_S else None)
        if self.idle_s > _STEP_S and self._trial:
            self._advance()
        elif self.idle_s > _STEP_S:
            self._fail("the eyes were not seen to do as asked")
        elif sample and not trouble:
            self._watch(sample, elapsed_s)

    def _watch(self, sample: Sample, elapsed_s: float) -> None:
        run = self.run
        if self._trial:
            closures, call = self._trial
            call.wait(0 if closures.shut else elapsed_s)
            if (closure := closures.update(sample)) and call.add(closure):
                self._advance(called=True)
            else:
                self.update(count=(call.closures if run.phase == "call" else call.holds).count)
        elif run.step == _LOOK_DOWN and run.measuring:
            self._looking_down.append(sample)
            if sample.time_s - self._looking_down[0].time_s >= _LOOK_DOWN_S:
                self._advance()
        else:
            # The open eyes are learnt while the words are read, so the person may shut them on the cue.
            self._closing.append(sample)
            if self._counter and self._counter.saw_open_eye:
                if run.step < min(self._counter.update(sample), _LOOK_DOWN):
                    self._advance()
            elif run.measuring and sample.time_s - self._closing[0].time_s >= _OPEN_S:
                self._counter = showing.Counter(self._closing)

    def _advance(self, *, called: bool = False) -> None:
        step, self.idle_s = self.run.step + 1, 0.0
        if step < _LOOK_DOWN:
            self.update(step=step, measuring=False)
        elif step == _LOOK_DOWN:
            self.update(step=step, measuring=False, phase="look_down", y=1.0)
        else:
            self.update(phase="fitting", measuring=False, y=0.5)
            self._tasks.start(self._fit() if step == _CALL else self._save(called=called))

    async def _fit(self) -> None:
        shown = await Job(lambda _: showing.as_shown(self.preferences, self._closing, self._looking_down))
        if shown == "unseen":
            self._fail("the three closures were not seen clearly")
        elif isinstance(shown, str):
            advice = "Try with the head still, with a wink, or with the camera below the screen."
            self._runs.end(self, "closures_alike", f"changed nothing: a look down looks the same. {advice}")
        elif shown.call_closures:
            self.preferences, self._trial = shown, (Closures(shown), Call(shown))
            phase, needed = (
                ("call", shown.call_closures)
                if shown.select_by == "dwell" and not shown.scan_ms
                else ("call_holds", settings.HOLDS)
            )
            self.update(
                step=_CALL, phase=phase, count=0, needed=needed, long_blink_max_ms=shown.long_blink_max_ms
            )
        else:
            self.preferences = shown
            await self._save(called=False)

    async def _save(self, *, called: bool) -> None:
        own, name = self.preferences, self.run.profile
        try:
            self.require_going()
            if name is None and self._people.user.name is not None:
                raise RequestError("another profile came into use")
            await self._people.set(
                requests.SetProfile(profile=name, **{it: getattr(own, it) for it in _SHOWN})
            )
        except RequestError as error:
            self._fail(str(error))
        else:
            if called or not own.call_closures:
                self._runs.end(self, "closures_set", f"is saved. The call {'works' if called else 'is off'}.")
            else:
                self._runs.end(self, "call_untried", "is saved. Try the call before relying on it.")

    def _fail(self, reason: str) -> None:
        self._runs.end(self, "failed", f"did not work: {reason}. Nothing has changed.")


def _trouble(sample: Sample | None) -> Trouble | None:
    if sample is None:
        return "no_frames"
    return sample.status if sample.status != "tracking" else "stranger" if sample.stranger else None
