"""What the lids and the gaze select in each mode."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from edge.gaze.aim import Aim
from edge.policy import gate, settings
from edge.policy.closures import Closure, Closures
from edge.policy.dwell import Dwells, Progress
from edge.policy.focus import Focus
from edge.policy.layers import Layers, Rest, SavedLayers
from edge.policy.switch import Lone, Situation, Switch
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
        self._telling = gate.Telling()
        self._layers, self._paused = Layers(zones, revision, rest), mode == "paused"
        self._layers.set_resting(mode == "resting" or rest is not None)
        self._shown: Layout | Rest = Rest()
        """Whose zones are in force."""
        self._face: Sample | None = None
        self._outage: Blocked = "no_frames"
        """What to say if no usable frame comes."""
        self._before: tuple[Zone | None, bool] = None, False
        """The zone that was held when the lids fell, and whether it was guessed."""
        self._armed = False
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
        return self._dwells.under_way or self._closures.shut or self._switch.call.under_way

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
            self._paused, self._switch = mode == "paused", Switch(self._preferences)
            self._interrupt("paused")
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
        if not closures.shut and (lone := self._switch.wait(passed_s)):
            self._on_lone(lone)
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
        self._focus.column_dwell, self._switch = preferences.column_dwell, Switch(preferences)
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

    def _on_lone(self, lone: Lone) -> None:
        self._step.dismissed = self._context.calibrating
        if self._layers.rest and not self._context.calibrating:
            closed_ms = round((lone.closure.duration_s + settings.REOPEN_S + lone.open_s) * 1000)
            self._step.events.append(events.Woke(closed_ms, lone.zone.name if lone.zone else None))
            self._set_resting(False)

    def _situation(self) -> Situation:
        (zone, guessed), resting = self._before, self._layers.rest is not None
        blinks = self._preferences.select_by != "dwell" or self._layers.top.blinks
        return Situation(
            blinks, resting, *self._context, self._dwells.dwelt, self._focus.aside, None if guessed else zone
        )

    def _follow_lids(self, ended: Closure | None) -> None:
        closures, closure, switch = self._closures, self._closures.closure, self._switch
        if closures.sleep_s and closures.blinking:
            self._refuse_next(settings.STARE_S)
        if self._armed and not closure:
            self._armed, self._step.missed = False, closures.unseen
        if ended:
            self._on_closure(ended)
        elif closure and not self._armed and switch.is_long(closure):
            now = self._situation()
            if now.blinks and not (now.dwelt or switch.refusal(closure, now)):
                self._armed = True
                self._step.events.append(events.SwitchArmed())

    def _on_closure(self, closure: Closure) -> None:
        step, switch, now = self._step, self._switch, self._situation()
        duration_ms = round(closure.duration_s * 1000)
        if not switch.is_long(closure):
            if not (now.resting or (self._face and self._face.stranger)):
                step.events.append(events.Blink(duration_ms))
        elif now.blinks or now.resting or now.calibrating:
            step.missed = switch.refusal(closure, now)
            self._telling.note_flaw(closure.flaw, self._time_s)
        match switch.add(closure, now):
            case "click":
                (zone, guessed), shown = self._before, self._shown
                name, guessed = (zone.name, guessed) if zone else (None, False)
                self._refuse_this(dwelt=False)
                step.events.append(events.LongBlink(duration_ms, name, shown.revision, shown.layer, guessed))
                if now.zone:
                    self._act(now.zone)
            case "same_wish":
                # This ends the look, so someone whose gaze cannot leave a zone may try again.
                self._refuse_this(dwelt=False)
                step.missed = "look_away"
            case "check":
                step.recentre = "gesture"
            case "call_zone":
                step.call = "zone"
            case "call":
                step.call = "closures"
                self._refuse_next()

    def _follow_gaze(self, aim: Aim | None, elapsed_s: float) -> None:
        closures, focus, dwells, face = self._closures, self._focus, self._dwells, self._face
        if closures.blinking or (face and face.stranger):
            aim = None
        if elapsed_s:
            left = focus.zone
            focus.update(aim, self._time_s, elapsed_s)
            self._tell_zone(left)
        if elapsed_s and not closures.blinking:
            self._before = focus.zone, focus.guessed
        seen = aim is not None and aim.point is not None
        if aim and seen:
            dwells.watch(focus.under, aim, elapsed_s)
        veto = gate.veto(gate.Moment(self._context.calibrating, face, closures, focus, dwells))
        by_dwell = self._preferences.select_by != "blink"
        if elapsed_s and by_dwell:
            dwells.may_finish = not self._switch.call.under_way
            progress = dwells.update(focus.under, aim, elapsed_s, counts=seen and not veto)
            self._tell_progress(progress, veto.word if veto and (seen or not veto.of_gaze) else None)
            if seen and veto and veto.word in ("check_due", "unsure"):
                self._step.near_miss = 0 <= focus.marginal_s - dwells.dwell_s(focus.under) < elapsed_s
        near = focus.near and not self.rest
        if veto and (by_dwell or not veto.dwell_only) and (near or not veto.of_gaze):
            self._telling.update(veto.word, self._time_s)
        else:
            self._telling.update("calling" if dwells.overdue else None, self._time_s)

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
                self._switch.lone = None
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
            self._armed, self._step.missed = False, reason
        if closure:
            closure.interrupted = closure.interrupted or reason

    def _take(self) -> list[Event]:
        taken, self._step.events = self._step.events, []
        return taken
