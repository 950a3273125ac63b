"""The one state machine of every calibration, check and recentre: a target, and a wait for the look.

Whoever leads a run is a coroutine that awaits `Guide.look` for each target in turn.
"""

from collections.abc import Callable
from typing import NamedTuple, get_args

from msgspec.structs import replace

from edge.control.dots import Dot
from edge.control.jobs import Tasks, Wait
from edge.gaze.collector import Collector, LookKind, Steps
from edge.gaze.records import Look
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol import requests
from edge.protocol.preferences import Preferences
from edge.protocol.responses import RequestError
from edge.protocol.state import Notice, NoticeCode, Run, Trouble
from edge.sample import Sample

_LONGEST_LOOK_S = 15.0
_LAPSE_S, _UNSHOWN_S = 3.0, 10.0
"""A page that is silent for the first may be showing an older target. After the second, its run stops."""
_TELL_S = 0.5
"""A blink is no trouble to report."""


class Rules(NamedTuple):
    what: str
    """In a carer's word."""
    stuck_s: float
    """Nothing selects during a run, so one that gets no further for this long is stopped."""
    public: bool = True
    """It shows in `state.run`."""
    needs_page: bool = False
    """It measures only while `calibration/shown` says that the target is there."""
    waits_out: tuple[Trouble, ...] = ()
    """What is no reason to give a target up."""


CALIBRATION = Rules(
    "calibration", 120, needs_page=True, waits_out=("no_frames", "no_face", "too_dark", "too_far", "stranger")
)
APP_CALIBRATION = Rules("calibration", 60, public=False)
CHECK = Rules("check", 10, waits_out=get_args(Trouble))
ZONE_LOOK = Rules("check", _LONGEST_LOOK_S)
APP_LOOK = Rules("check", _LONGEST_LOOK_S, public=False)


class MissedError(RequestError):
    """There was no steady look at this target. The run goes on."""


class SkippedError(MissedError):
    """Nor is it to be tried again."""


class StoppedError(RequestError):
    """The run is over, and its notice has been given."""


class Guide:
    """`preferences` are those of the person who is measured."""

    def __init__(self, run: Run, rules: Rules, steps: Steps, preferences: Preferences, tasks: Tasks) -> None:
        self.run, self.rules, self.steps, self.preferences, self._tasks = (
            run,
            rules,
            steps,
            preferences,
            tasks,
        )
        self.holding = run.phase != "pending"
        """Nothing selects."""
        self.was_shown = False
        self.idle_s = 0.0
        """Since it last got further."""
        self._wait: Wait[Look] | None = None
        self._kind: LookKind = "steady"
        self._collector: Collector | None = None
        self._ready_in_s = self._unshown_s = self._troubled_s = self._measured_s = 0.0
        self._stopped: str | None = None

    @property
    def looking(self) -> bool:
        return self._wait is not None

    @property
    def overdue(self) -> str | None:
        """Why it should be stopped, if it should."""
        if self.rules.needs_page and self._unshown_s > _UNSHOWN_S:
            return "no screen was showing it"
        if self.idle_s <= self.rules.stuck_s:
            return None
        if self._collector is None:
            return "nobody went on with it"
        trouble, words = self._collector.hindrance
        return "the eyes did not rest on the target" if trouble == "moving" else words

    def look(self, step: int, dot: Dot, kind: LookKind = "steady", ready_s: float = 0.0) -> Wait[Look]:
        """Raises `MissedError` or `StoppedError` when it is awaited, if no look comes."""
        self.require_going()
        self._answer(RequestError("another target was asked for first"))
        self._wait, self._ready_in_s = Wait(), ready_s
        self._kind = "head" if dot.phase == "head" else kind
        self.update(step=step, x=dot.point[0], y=dot.point[1], phase=dot.phase if self.holding else "pending")
        return self._wait

    def update(self, **changes: object) -> None:
        self.run = replace(self.run, **changes)

    def require_going(self) -> None:
        if self._stopped:
            raise StoppedError(self._stopped)

    def stop(self, reason: str) -> None:
        self._stopped = reason
        self._answer(StoppedError(reason))

    def shown(self, request: requests.Shown) -> None:
        if request.step == self.run.step and self._wait:
            self._unshown_s, self.was_shown = 0.0, True
            if self.rules.needs_page and (request.now or (request.measure and self._collector is None)):
                self._measure(now=request.now)

    def give_up(self, reason: str) -> None:
        """On this target."""
        self.idle_s = 0.0
        self._answer(SkippedError(reason))

    def step(self, sample: Sample | None, time_s: float, elapsed_s: float, *, blinking: bool) -> None:
        self.idle_s += elapsed_s
        if not (self._wait and self.holding):
            return
        self._unshown_s += elapsed_s
        self._ready_in_s -= elapsed_s
        if self.rules.needs_page and self._unshown_s > _LAPSE_S:
            self._rest()
        elif not self.rules.needs_page and self._collector is None and self._ready_in_s <= 0:
            self._measure()
        if collector := self._collector:
            self._collect(collector, collector.update(sample, time_s, blinking=blinking), elapsed_s)

    def _collect(self, collector: Collector, look: Look | None, elapsed_s: float) -> None:
        self._measured_s += elapsed_s
        if look:
            if not (collector.stared and self.rules is CHECK):
                self.idle_s = 0.0
            return self._answer(look)
        self._troubled_s = self._troubled_s + elapsed_s if collector.trouble else 0.0
        if (waiting := collector.trouble if self._troubled_s >= _TELL_S else None) != self.run.waiting:
            self.update(waiting=waiting)
        if collector.stalled_s > THRESHOLDS.patience_s or self._measured_s > _LONGEST_LOOK_S:
            trouble, words = collector.hindrance
            if trouble in self.rules.waits_out:
                collector.restart()
                self._measured_s = 0.0
            else:
                self.idle_s = 0.0
                self._answer(MissedError(f"no steady look in {THRESHOLDS.patience_s:g} s: {words}"))

    def _measure(self, *, now: bool = False) -> None:
        kind = "now" if now and self._kind != "head" else self._kind
        self._collector, self._measured_s = Collector(complex(self.run.x, self.run.y), self.steps, kind), 0.0
        self.update(measuring=True)

    def _rest(self) -> None:
        if self._collector:
            self._collector, self._troubled_s = None, 0.0
            self.update(measuring=False, waiting=None)

    def _answer(self, outcome: Look | RequestError) -> None:
        wait, self._wait = self._wait, None
        self._rest()
        if wait:
            self._tasks.resume(wait, outcome)


class Runs:
    """At most one is under way. `busy` says whether a selection or a call is."""

    def __init__(self, tasks: Tasks, busy: Callable[[], bool]) -> None:
        self._tasks, self._busy = tasks, busy
        self._count = 0
        self.guide: Guide | None = None
        self.notice: Notice | None = None

    @property
    def state(self) -> Run | None:
        return self.guide.run if self.guide and self.guide.rules.public else None

    @property
    def holding(self) -> bool:
        return bool(self.guide and self.guide.holding)

    @property
    def calibration(self) -> Guide | None:
        """The run, if it is a calibration that holds selecting back."""
        guide = self.guide
        return guide if guide and guide.holding and guide.run.kind == "calibration" else None

    def next_id(self) -> int:
        self._count += 1
        return self._count

    def begin(self, run: Run, rules: Rules, steps: Steps, preferences: Preferences) -> Guide:
        if rules is CHECK and self._busy():
            run = replace(run, phase="pending")
        self.occupy(guide := Guide(run, rules, steps, preferences, self._tasks))
        return guide

    def occupy(self, guide: Guide) -> None:
        self.stop("another run was started")
        self.guide, self.notice = guide, None

    def end(self, guide: Guide, code: NoticeCode | None = None, outcome: str = "") -> None:
        """`outcome` finishes a sentence that begins with the run and its person."""
        if guide is self.guide:
            self.guide, name = None, guide.run.profile
            if code and guide.rules.public:
                text = f"The {guide.rules.what}{f' for {name}' if name else ''} {outcome}"
                self.notice = Notice(code, text, name, guide.run.id)

    def stop(self, reason: str) -> None:
        """The profile in use and any candidate stay as they are."""
        if guide := self.guide:
            code: NoticeCode = "skipped" if guide.run.kind == "recentre" else "stopped"
            self.end(guide, code, f"was {code}: {reason}. Nothing has changed.")
            guide.stop(reason)

    def step(self, sample: Sample | None, time_s: float, elapsed_s: float, *, blinking: bool) -> None:
        if (guide := self.guide) is None:
            return
        guide.step(sample, time_s, elapsed_s, blinking=blinking)
        if guide.run.phase == "pending":
            if not self._busy() or guide.idle_s > guide.preferences.dwell_ms / 1000 + _LAPSE_S:
                guide.holding, guide.idle_s = True, 0.0
                guide.update(phase="target")
        elif guide.run.phase == "fitting":
            guide.holding = guide.idle_s <= CHECK.stuck_s  # A disk that hangs must lock nobody out.
        # A run that ended in the middle of a call would let its next closure select.
        elif (reason := guide.overdue) and not (self._busy() and guide.idle_s < 2 * guide.rules.stuck_s):
            self.stop(reason)

    def dismiss(self) -> None:
        """The person has made a long closure. It skips a check, and ends the wait for a quiet app."""
        if (guide := self.guide) is None or guide.run.phase == "fitting":
            return
        if guide.rules in (CHECK, ZONE_LOOK):
            self.stop("the eyes were closed to skip it")
        elif guide.rules is APP_CALIBRATION and not guide.looking and guide.idle_s > _LAPSE_S:
            guide.holding = False

    def on_other_user(self) -> None:
        self.notice = None
        if self.guide and self.guide.run.kind == "recentre":
            self.stop("another profile came into use")

    def shown(self, request: requests.Shown) -> None:
        if self.guide and self.guide.rules.public:
            self.guide.shown(request)

    def skip(self, step: int) -> None:
        if (guide := self.guide) and guide.rules.public and guide.looking and step == guide.run.step:
            if guide.rules.needs_page:
                guide.give_up("the target was skipped")
            else:
                self.stop("someone asked to skip it")
