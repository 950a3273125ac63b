"""The policy: what the lids and the gaze select in each mode, and why not when they cannot."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from edge.gaze.aim import Aim
from edge.protocol.events import Blink, Event, LongBlink, SwitchArmed
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked, Mode
from edge.protocol.zones import Zone
from edge.sample import Sample
from edge.selection.blocked import Notice
from edge.selection.gestures import Gestures
from edge.selection.layers import Layers, SavedLayers
from edge.selection.lids import Closure, Lids, LidState
from edge.selection.look import Look
from edge.selection.pace import Pace
from edge.selection.thresholds import DEFAULTS, Thresholds
from edge.selection.zones import Layout


class Context(NamedTuple):
    calibrating: bool = False
    may_call: bool = False
    """A named profile is in use."""


@dataclass(slots=True)
class Step:
    events: list[Event] = field(default_factory=list)
    chosen: Zone | None = None
    """A zone with no role that was just selected, and so was looked at."""
    call: Literal["zone", "closures"] | None = None
    recentre: Literal["gesture"] | Zone | None = None
    """How the person has just asked to recentre."""
    missed: Blocked | None = None
    """Why a closure that was long enough, or a dwell that had begun, has just come to nothing."""


class Selector:
    """For each frame, or each moment without one, call `watch` and then `step`.

    The other methods return the events that close what they cut short.
    """

    def __init__(
        self,
        preferences: Preferences,
        *,
        mode: Mode = "active",
        zones: tuple[Zone, ...] = (),
        revision: int = 0,
        limits: Thresholds = DEFAULTS,
    ) -> None:
        self._preferences, self._limits = preferences, limits
        self._events: list[Event] = []
        self._step = Step()
        self._context = Context()
        self._pace, self._gestures, self._notice = Pace(limits), Gestures(limits), Notice(limits)
        self._lids = Lids(preferences, limits)
        self._look = Look(preferences, limits, self._events)
        self._layers = Layers(zones, revision)
        self.mode, self.layout = mode, self._layers.top
        self._rest_layer: str | None = None
        self._time_s, self._elapsed_s = math.inf, 0.0
        self._face: Sample | None = None
        """The last sample with one."""
        self._missing: Blocked = "no_frames"
        """What to say if no usable frame comes."""
        self._was = LidState.UNSEEN
        self._ended: Closure | None = None
        self._before: tuple[Zone | None, bool] = None, False
        """The zone that was held when the lids fell, and whether it was guessed."""
        self._may_recentre = False
        self._gestured: tuple[complex, float] | None = None
        """Where and when the recentre gesture ended, until the gaze has come back from there."""
        self._look.show(self.layout, mode == "resting")

    @property
    def base(self) -> Layout:
        return self._layers.layouts[None]

    @property
    def stored_mode(self) -> Mode:
        """Layers do not survive a restart, and so a rest that was begun in one must not."""
        return "active" if self._rest_layer else self.mode

    @property
    def saved_layers(self) -> SavedLayers:
        return self._layers.saved()

    @property
    def zone(self) -> Zone | None:
        return self._look.zone

    @property
    def blocked(self) -> Blocked | None:
        if self.mode == "paused":
            return "paused"
        if self._context.calibrating:
            return "calibrating"
        return self._notice.word or ("resting" if self.mode == "resting" else None)

    @property
    def _stranger(self) -> bool:
        return bool(self._face and self._face.stranger)

    def use(self, preferences: Preferences) -> list[Event]:
        """New settings, or a new calibration or person."""
        self._preferences = self._look.dwells.preferences = preferences
        self._interrupt("look_away")
        self._lids.use(preferences)
        self._look.spend_next()
        return self._take()

    def set_mode(self, mode: Mode) -> list[Event]:
        self._show(mode)
        return self._take()

    def set_zones(
        self, zones: tuple[Zone, ...], layer: str | None = None, lease_s: float | None = None
    ) -> tuple[int, list[Event]]:
        """Also returns the zones' revision. Raises ValueError for one layer too many."""
        revision = self._layers.set(zones, layer, lease_s)
        self._show(self.mode)
        return revision, self._take()

    def restore(self, saved: SavedLayers) -> None:
        """Begin with these zones, before any frame."""
        self._layers = Layers.restored(saved)
        self._show(self.mode)

    def interrupt(self, reason: Blocked) -> list[Event]:
        """No dwell or closure that is under way will select."""
        self._interrupt(reason)
        return self._take()

    def watch(self, sample: Sample | None, time_s: float) -> bool:
        """Follow the lids. Returns whether they are too low for the eyes to give a point."""
        self._layers.age(max(time_s - self._time_s, 0))
        self._time_s, self._elapsed_s, self._ended = time_s, 0.0, None
        self._show(self.mode)
        if sample and (sample.status == "too_dark" or sample.repeated):
            self._missing, sample = "too_dark" if sample.status == "too_dark" else "frozen", None
        if self._pace.is_gap(time_s):
            self._lose(self._missing)
        if sample:
            self._elapsed_s = self._pace.count(time_s)
            self._missing = "slow_camera" if self._pace.slow else "no_frames"
            if sample.track_id is not None:
                self._meet(sample)
        self._was = self._lids.state
        if sample and not self._pace.slow:
            self._ended = self._lids.update(sample, self._elapsed_s)
        return self._lids.blinking

    def step(self, aim: Aim | None, context: Context) -> Step:
        if context.calibrating != self._context.calibrating:
            self._interrupt("calibrating")
            self._look.spend_next()
        self._context = context
        if self._lids.state < LidState.SHUT and not self._ended:
            self._gestures.wait(self._time_s)
        if self.mode != "paused" and self._elapsed_s:
            if aim and aim.point is not None:
                self._may_recentre = aim.calibrated or aim.in_place is not None
            self._follow_lids()
            self._follow_gaze(None if self._stranger or self._lids.blinking else aim)
            if not self._lids.blinking:
                self._before = self._look.zone, self._look.guessed
            self._follow_recentre()
        by_gaze = None if self.mode != "active" else self._look.veto if self.zone else self._look.astray
        self._notice.update(self._person_veto() or by_gaze, self._time_s)
        step, self._step = self._step, Step()
        step.events = self._take()
        return step

    def _meet(self, sample: Sample) -> None:
        last, self._face = self._face, sample
        if last is None or sample.track_id != last.track_id:
            self._lose("no_face")
            if last is None or sample.person is None or sample.person != last.person:
                self._look.meet()
        if sample.stranger:
            self._interrupt("stranger")

    def _follow_lids(self) -> None:
        was, state = self._was, self._lids.state
        if was < LidState.ARMED == state and self._switch_veto() is None:
            self._events.append(SwitchArmed())
        if was >= LidState.ARMED and state is LidState.UNSEEN:
            self._step.missed = self._lids.unseen
        if self._lids.asleep and self._lids.blinking:
            self._look.spend_next(self._limits.stare_s)
        if closure := self._ended:
            short = closure.duration_s < self._lids.shortest_s
            if not short:
                self._on_long(closure)
            elif self.mode == "active" and not self._stranger:
                self._events.append(Blink(round(closure.duration_s * 1000)))
            needed = self._preferences.call_closures if self._context.may_call else 0
            gestures = self._gestures
            if gestures.add(closure, self._time_s - self._limits.reopen_s, short=short, needed=needed):
                self._step.call = "closures"
                self._show("resting" if gestures.woke else self.mode)
            if self._gestures.calling:
                self._look.spend_next()

    def _switch_veto(self) -> Blocked | None:
        """Why a long blink that is sound in itself would not select."""
        if self._context.calibrating:
            return "calibrating"
        if self._stranger:
            return "stranger"
        if self._gestures.next_calls:
            return "calling"
        spent = self._look.dwells.spent
        return "look_away" if spent and spent.dwelt else None

    def _follow_recentre(self) -> None:
        """A gaze that stays where it was did not mean the gesture, and is not on the screen's middle."""
        if self._gestured:
            aside, ended_s = self._gestured
            if self._time_s - ended_s > self._limits.recentre_wait_s:
                self._gestured = None
            elif self._look.has_settled_away_from(aside):
                self._gestured, self._step.recentre = None, "gesture"

    def _on_long(self, closure: Closure) -> None:
        refusal = self._lids.refusal(closure) or self._switch_veto()
        zone, guessed = self._before
        self._step.missed = refusal
        self._notice.refuse(refusal, self._time_s)
        if refusal in (None, "look_away"):
            # This also ends a look that had dwelt, so someone whose gaze cannot leave a zone may try again.
            self._look.spend()
        if refusal:
            return
        asks = self._gestures.next_recentres and self._may_recentre and self._preferences.recentre_gesture
        # Natural blinks often come before a long one, so it is the gesture only with the gaze off the screen.
        if asks and self.mode == "active" and (aside := self._look.aside) is not None:
            self._gestured = aside, self._time_s
            return
        if self.mode == "resting":
            # It is not published, since a client would take its event for a click.
            self._show("active")
            self._gestures.woke = True
        else:
            duration_ms, layout = round(closure.duration_s * 1000), self.layout
            name, guessed = zone.name if zone else None, guessed and zone is not None
            self._events.append(LongBlink(duration_ms, name, layout.revision, layout.layer, guessed))
        if zone and not guessed:
            self._act(zone)

    def _follow_gaze(self, aim: Aim | None) -> None:
        veto = "calibrating" if self._context.calibrating else self._person_veto()
        for zone, progress in self._look.update(aim, self._time_s, self._elapsed_s, may_dwell=veto is None):
            if progress:
                self._notice.refuse(None, self._time_s)
            else:
                self._step.missed = self._step.missed or veto or self._look.veto
            if progress == 1:
                self._act(zone)

    def _act(self, zone: Zone) -> None:
        """Do what a selected zone asks of the device itself."""
        if zone.role in ("rest", "wake"):
            self._show("resting" if zone.role == "rest" else "active")
        elif zone.role == "call":
            self._step.call = "zone"
        elif zone.role == "recentre":
            self._step.recentre = zone
        elif zone.role is None:
            self._step.chosen = zone

    def _person_veto(self) -> Blocked | None:
        """Why no zone takes a dwell, wherever the gaze is."""
        if self._lids.unseen:
            return self._lids.unseen
        if self._stranger:
            return "stranger"
        if self._lids.one_lost:
            return "eyes_hidden"
        alive = self._face.alive if self._face else None
        if not (self._look.glanced if alive is None else alive):
            return "still_face"
        return "calling" if self._gestures.next_calls else "asleep" if self._lids.asleep else None

    def _show(self, mode: Mode) -> None:
        """Put a mode, and the newest layer, in force."""
        if self._rest_layer not in self._layers.layouts:
            mode = "active"
        if mode == self.mode and self._layers.top is self.layout:
            return
        self._interrupt("paused" if mode == "paused" else "look_away")
        resumed, self.layout = self.mode == "paused", self._layers.top
        if mode != self.mode:
            self.mode, self._rest_layer = mode, self.layout.layer if mode == "resting" else None
        self._look.show(self.layout, mode == "resting")
        if resumed:
            self._gestures = Gestures(self._limits)
            self._look.spend_next()

    def _lose(self, reason: Blocked) -> None:
        self._interrupt(reason)
        self._lids.lose(reason)

    def _interrupt(self, reason: Blocked) -> None:
        self._gestured = None
        if self._look.end() or self._lids.state is LidState.ARMED:
            self._step.missed = reason
        if closure := self._lids.closure:
            closure.veto = closure.veto or reason

    def _take(self) -> list[Event]:
        events = self._events.copy()
        self._events.clear()
        return events
