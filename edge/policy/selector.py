"""What the lids and the gaze select in each mode."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from edge.gaze.aim import Aim
from edge.policy import gate, settings
from edge.policy.closures import Closure, Closures
from edge.policy.dwell import Dwells, Progress
from edge.policy.focus import Focus
from edge.policy.gestures import Call, CheckGesture
from edge.policy.layers import Layers, Rest, SavedLayers
from edge.policy.zones import Layout, ZoneMap
from edge.protocol import events
from edge.protocol.events import Event
from edge.protocol.preferences import Preferences, SelectBy
from edge.protocol.state import Blocked, Mode
from edge.protocol.zones import Zone
from edge.sample import Sample


class Pointing(Protocol):
    def __call__(self, sample: Sample, *, blinking: bool) -> Aim: ...


class Context(NamedTuple):
    calibrating: bool = False
    """Any run is under way, so nothing selects."""
    may_call: bool = False
    """A named profile is in use."""


@dataclass(slots=True)
class Step:
    events: list[Event] = field(default_factory=list)
    aim: Aim | None = None
    blinking: bool = False
    chosen: Zone | None = None
    """A zone with no role that was just selected, and so was looked at."""
    call: Literal["zone", "closures"] | None = None
    recentre: Literal["gesture"] | Zone | None = None
    """How the person has just asked for a check."""
    dismissed: bool = False
    """During a run, they have made a long closure that no other followed."""
    near_miss: bool = False
    """A look has just lasted a dwell's time on a border, or just off the screen."""
    missed: Blocked | None = None
    """Why a closure that was long enough, or a dwell that had begun, has just come to nothing."""


class Selector:
    """Call `step` for each frame, or each moment without one.

    The other methods return the events that close what they cut short.
    """

    def __init__(
        self,
        preferences: Preferences,
        *,
        mode: Mode = "active",
        zones: tuple[Zone, ...] = (),
        revision: int = 0,
        rest: Rest | None = None,
    ) -> None:
        self._step, self._context, self._time_s = Step(), Context(), math.inf
        self._closures, self._dwells, self._focus = Closures(preferences), Dwells(preferences), Focus()
        self._check, self._telling = CheckGesture(), gate.Telling()
        self._layers, self._paused = Layers(zones, revision, rest), mode == "paused"
        self._layers.set_resting(mode == "resting" or rest is not None)
        self._shown: Layout | Rest = Rest()
        """Whose zones are in force."""
        self._face: Sample | None = None
        self._aim, self._marginal_s = Aim(None), 0.0
        self._outage: Blocked = "no_frames"
        """What to say if no usable frame comes."""
        self._before: tuple[Zone | None, bool] = None, False
        """The zone that was held when the lids fell, and whether it was guessed."""
        self._armed: Closure | None = None
        self._spoilt: tuple[Closure | None, Blocked] = None, "look_away"
        self._lone: _Lone | None = None
        self._configure(preferences)
        self._show()

    @property
    def mode(self) -> Mode:
        return "paused" if self._paused else "resting" if self._layers.rest else "active"

    @property
    def layout(self) -> Layout:
        return self._layers.top

    @property
    def base(self) -> Layout:
        return self._layers.base

    @property
    def rest(self) -> Rest | None:
        return self._layers.rest

    @property
    def saved_layers(self) -> SavedLayers:
        return self._layers.saved()

    @property
    def zone(self) -> Zone | None:
        return self._focus.zone

    @property
    def busy(self) -> bool:
        """A dwell, a closure or a call is under way."""
        return self._dwells.under_way or self._closures.shut or self._call.under_way

    @property
    def blocked(self) -> Blocked | None:
        if self._paused or self._context.calibrating:
            return "paused" if self._paused else "calibrating"
        return self._telling.word or ("resting" if self._layers.rest else None)

    def use(self, preferences: Preferences) -> list[Event]:
        """New settings, or a new calibration or person."""
        self._interrupt("look_away")
        self._configure(preferences)
        self._refuse_next()
        return self._take()

    def set_mode(self, mode: Mode) -> list[Event]:
        """Ending a pause goes back to the rest that it broke into, if there was one."""
        if mode == "resting" or (mode == "active" and not self._paused):
            self._layers.set_resting(mode == "resting")
        if self._paused != (mode == "paused"):
            self._paused, self._lone = mode == "paused", None
            self._interrupt("paused")
            self._call.clear()
            self._refuse_next()
        self._show()
        return self._take()

    def set_zones(
        self,
        zones: tuple[Zone, ...],
        layer: str | None = None,
        lease_s: float | None = None,
        select_by: SelectBy | None = None,
    ) -> tuple[int, list[Event]]:
        """Also returns the zones' revision. Raises ValueError for one layer too many."""
        revision = self._layers.set(zones, layer, lease_s, blinks=select_by in ("blink", "both"))
        self._show()
        return revision, self._take()

    def restore(self, saved: SavedLayers) -> None:
        """Begin with these zones, before any frame."""
        self._layers = Layers.restored(saved)
        self._show()

    def interrupt(self, reason: Blocked) -> list[Event]:
        """No dwell or closure that is under way will select."""
        self._interrupt(reason)
        return self._take()

    def step(self, sample: Sample | None, time_s: float, point: Pointing, context: Context) -> Step:
        """`point` is asked once the lids have been read, since low lids give no point."""
        closures, step = self._closures, self._step
        passed_s, self._time_s = max(time_s - self._time_s, 0), time_s
        self._layers.age(passed_s)
        self._show()
        if context.calibrating != self._context.calibrating:
            self._interrupt("calibrating")
            self._refuse_next()
        self._context = context
        if not closures.shut:
            self._wait(passed_s)
        ended, fresh = self._watch(None if self._paused else sample)
        step.blinking = closures.blinking
        step.aim = point(sample, blinking=step.blinking) if sample else None
        if fresh:
            self._follow_lids(ended)
        self._follow_gaze(step.aim if fresh else None, closures.elapsed_s if fresh else 0)
        self._step = Step()
        return step

    def _configure(self, preferences: Preferences) -> None:
        self._preferences = self._dwells.preferences = preferences
        self._focus.column_dwell, self._call, self._lone = preferences.column_dwell, Call(preferences), None
        self._closures.use(preferences)

    def _watch(self, sample: Sample | None) -> tuple[Closure | None, bool]:
        """Read the lids. Returns any closure that has ended, and whether the frame adds to the last."""
        closures = self._closures
        if sample and (sample.status == "too_dark" or sample.repeated):
            self._outage, sample = "too_dark" if sample.status == "too_dark" else "frozen", None
        if closures.pace.is_gap(self._time_s):
            self._interrupt(self._outage)
            closures.lose(self._outage)
        if sample is None:
            return None, False
        if sample.track_id is not None:
            self._meet(sample)
        ended = closures.update(sample)
        self._outage = "slow_camera" if closures.pace.slow else "no_frames"
        if closures.pace.slow:
            closures.lose(self._outage)
        return ended, closures.elapsed_s > 0 and not closures.pace.slow

    def _meet(self, sample: Sample) -> None:
        last, self._face = self._face, sample
        if last is None or sample.track_id != last.track_id:
            self._interrupt("no_face")
            if last is None or sample.person is None or sample.person != last.person:
                self._refuse_next(settings.STARE_S)
        if sample.stranger:
            self._interrupt("stranger")

    def _wait(self, open_s: float) -> None:
        self._call.wait(open_s)
        self._check.wait(open_s)
        if lone := self._lone:
            lone.open_s += open_s
            if lone.open_s >= settings.PAUSE_S:
                self._lone, self._step.dismissed = None, self._context.calibrating
                if self._layers.rest and not self._context.calibrating:
                    closed_ms = round((self._time_s - lone.closed_s) * 1000)
                    self._step.events.append(events.Woke(closed_ms, lone.zone.name if lone.zone else None))
                    self._set_resting(False)

    def _follow_lids(self, ended: Closure | None) -> None:
        closures, closure = self._closures, self._closures.closure
        if closures.sleep_s and closures.blinking:
            self._refuse_next(settings.STARE_S)
        if self._armed and self._armed is not closure and not ended:
            self._armed, self._step.missed = None, closures.unseen
        if closure and closure is not self._armed and self._is_long(closure):
            same_wish = self._dwells.dwelt
            if self._blinks and not (same_wish or self._refusal(closure)):
                self._armed = closure
                self._step.events.append(events.SwitchArmed())
        if ended:
            self._armed = None
            self._on_closure(ended)

    @property
    def _blinks(self) -> bool:
        return self._preferences.select_by != "dwell" or self._layers.top.blinks

    def _is_long(self, closure: Closure) -> bool:
        return closure.duration_s >= self._preferences.long_blink_min_ms / 1000

    def _refusal(self, closure: Closure) -> Blocked | None:
        """Why a closure that is long enough asks for nothing, unless it is part of a call."""
        if closure.asleep or closure.duration_s > self._preferences.long_blink_max_ms / 1000:
            return "asleep"
        if closure is self._spoilt[0]:
            return self._spoilt[1]
        return closure.flaw or ("calibrating" if self._context.calibrating else None)

    def _on_closure(self, closure: Closure) -> None:
        step, long, gesture = self._step, self._is_long(closure), self._check.ready
        self._check.add(blink=not long)
        if not long and self.mode == "active" and not (self._face and self._face.stranger):
            step.events.append(events.Blink(round(closure.duration_s * 1000)))
        if long:
            refusal = self._refusal(closure)
            if self._blinks or self._layers.rest or self._context.calibrating:
                step.missed = refusal
                self._telling.note_flaw(closure.flaw, self._time_s)
            if refusal is None and self._select(closure, gesture=gesture):
                self._call.clear()
                return
            self._lone = None
            if refusal in (None, "calibrating") and (self._layers.rest or self._context.calibrating):
                closed_s = self._time_s - settings.REOPEN_S - closure.duration_s
                self._lone = _Lone(closed_s, None if self._before[1] else self._before[0])
        if self._context.may_call and self._call.add(closure):
            step.call = "closures"
        if self._call.closures.count and closure.duration_s >= settings.PLAIN_CLOSURE_S - settings.SLACK_S:
            self._refuse_next(settings.PAUSE_S)
        if self._call.made:
            self._lone = None

    def _select(self, closure: Closure, *, gesture: bool) -> bool:
        """Do what a sound long closure asks for at once. Returns whether it asked for anything."""
        (zone, guessed), aim, step = self._before, self._focus.aim, self._step
        if self._dwells.dwelt and self._blinks:
            # It ends the look that had dwelt, so someone whose gaze cannot leave a zone may try again.
            self._refuse_this(dwelt=False)
            step.missed = "look_away"
            return True
        if self._layers.rest:
            calls = self._blinks and zone is not None and zone.role == "call" and not guessed
            step.call = "zone" if calls else None
            return calls
        # Natural blinks often come before a long one, so it is the gesture only with the gaze off the screen.
        checkable = aim and (aim.calibrated or aim.in_place is not None)
        if gesture and checkable and self._focus.aside and self._preferences.recentre_gesture:
            step.recentre = "gesture"
            return True
        if not self._blinks:
            return False
        self._refuse_this(dwelt=False)
        name, shown = zone.name if zone else None, self._shown
        step.events.append(
            events.LongBlink(
                round(closure.duration_s * 1000), name, shown.revision, shown.layer, bool(zone and guessed)
            )
        )
        if zone and not guessed:
            self._act(zone)
        return True

    def _follow_gaze(self, aim: Aim | None, elapsed_s: float) -> None:
        closures, focus, dwells, face = self._closures, self._focus, self._dwells, self._face
        if closures.blinking or (face and face.stranger):
            aim = None
        if elapsed_s:
            left = focus.zone
            focus.update(aim, self._time_s)
            self._tell_zone(left)
            if not closures.blinking:
                self._before = focus.zone, focus.guessed
        seen = aim is not None and aim.point is not None
        if aim and (seen or not aim.calibrated):
            self._aim = aim
        if aim and seen:
            dwells.watch(focus.under, aim, elapsed_s)
        calling = self._call.under_way
        veto = gate.veto(
            gate.Moment(self._context.calibrating, calling, face, self._aim, closures, focus, dwells)
        )
        by_dwell = self._preferences.select_by != "blink"
        if elapsed_s and by_dwell:
            progress = dwells.update(focus.under, aim, elapsed_s, counts=seen and not veto)
            self._tell_progress(progress, veto and veto.word if seen or (veto and not veto.of_gaze) else None)
            if seen:
                self._follow_margin(veto, elapsed_s)
        near = self.mode == "active" and (
            focus.zone or focus.marginal or (self._aim.point is None and focus.zones)
        )
        told = veto and (near or not veto.of_gaze) and (by_dwell or not veto.dwell_only)
        self._telling.update(veto.word if veto and told else None, self._time_s)

    def _follow_margin(self, veto: gate.Veto | None, elapsed_s: float) -> None:
        marginal = self._focus.marginal and self._aim.sure and veto and veto.word in ("check_due", "unsure")
        before_s, self._marginal_s = self._marginal_s, self._marginal_s + elapsed_s if marginal else 0.0
        self._step.near_miss = before_s < self._dwells.dwell_s(self._focus.under) <= self._marginal_s

    def _tell_zone(self, left: Zone | None) -> None:
        zone, guessed, shown = self._focus.zone, self._focus.guessed, self._shown
        if zone != left:
            for kind, it in ((events.ZoneLeave, left), (events.ZoneEnter, zone)):
                if it:
                    self._step.events.append(kind(it.name, shown.revision, shown.layer, guessed))

    def _tell_progress(self, changes: Progress, reason: Blocked | None) -> None:
        for zone, progress in changes:
            kind = events.Dwell if progress == 1 else events.DwellProgress
            self._step.events.append(kind(zone.name, self._shown.revision, self._shown.layer, progress))
            if progress:
                self._telling.note_flaw(None, self._time_s)
            else:
                self._step.missed = self._step.missed or reason
            if progress == 1:
                self._act(zone)

    def _act(self, zone: Zone) -> None:
        """Do what a selected zone asks of the device itself."""
        if zone.role in ("rest", "wake"):
            self._set_resting(zone.role == "rest")
        elif zone.role == "call":
            self._step.call = "zone"
        elif zone.role == "recentre":
            self._step.recentre = zone
        elif zone.role is None:
            self._step.chosen = zone

    def _set_resting(self, resting: bool) -> None:
        self._layers.set_resting(resting)
        self._show()

    def _show(self) -> None:
        """Put the newest zones in force. A look that is already on one of them did not choose it."""
        shown = self._layers.rest or self._layers.top
        if shown is not self._shown:
            self._interrupt("look_away")
            if isinstance(shown, Rest) != isinstance(self._shown, Rest):
                self._lone = None
            self._shown = shown
            self._focus.zones = ZoneMap(shown.zones) if isinstance(shown, Rest) else shown.active
            self._refuse_this(dwelt=self._dwells.dwelt)

    def _refuse_this(self, *, dwelt: bool) -> None:
        aim = self._focus.aim
        self._tell_progress(self._dwells.give_up(), None)
        self._dwells.refuse(aim and self._focus.at(aim), aim and aim.point, dwelt=dwelt)

    def _refuse_next(self, stare_s: float = math.inf) -> None:
        self._focus.aim = None
        self._dwells.refuse_next(stare_s)

    def _interrupt(self, reason: Blocked) -> None:
        left, closure = self._focus.zone, self._closures.closure
        self._tell_progress(self._dwells.give_up(), reason)
        self._focus.leave()
        self._tell_zone(left)
        if self._armed:
            self._step.missed = reason
        if closure and closure is not self._spoilt[0]:
            self._spoilt = closure, reason
        self._armed = None

    def _take(self) -> list[Event]:
        taken, self._step.events = self._step.events, []
        return taken


@dataclass(slots=True)
class _Lone:
    """A long closure that wakes, or dismisses a run, unless it turns out to begin a call."""

    closed_s: float
    zone: Zone | None
    open_s: float = 0.0
