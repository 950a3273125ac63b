"""The policy: which gaze, events and visits follow from the samples, in each mode."""

import math
from typing import NamedTuple

from edge.gaze import limits
from edge.gaze.attention import Debounced, Fixations, Stay, is_on_screen
from edge.gaze.calibration import Calibration
from edge.gaze.closure import Lids, Signal
from edge.gaze.dwell import Dwell
from edge.gaze.output import Event, EventType, Gaze, Mode, Visit
from edge.gaze.pointer import Aim, Pointer
from edge.gaze.settings import GazeSettings, Preferences
from edge.gaze.zones import Layout, Zone
from edge.sample import Sample

_DIGITS = 4


class Step(NamedTuple):
    gaze: Gaze
    events: list[Event]
    visits: list[Visit]


class Engine:
    """Read its public fields freely; change them through its methods, which reset the timers."""

    def __init__(self, settings: GazeSettings) -> None:
        self._settings = settings
        self.mode: Mode = "active"
        self.layout = Layout()
        self.calibrating = False
        self.present = Debounced(False)
        self.attending = Debounced(False)
        self._zone: Debounced[Zone | None] = Debounced(None)
        self._zone_at_closure: Zone | None = None
        self._stay: Stay | None = None
        self._frame_s = -math.inf
        self._track_id: int | None = None
        self._events: list[Event] = []
        self.use(None, settings.preferences)

    @property
    def in_place(self) -> bool | None:
        return self._pointer.in_place

    def use(self, calibration: Calibration | None, preferences: Preferences) -> None:
        self.calibration, self.preferences = calibration, preferences
        self._pointer = Pointer(self._settings, preferences.eye, calibration)
        self._lids = Lids(preferences)
        self._dwell = Dwell(preferences.dwell_ms / 1000)
        self._fixations = Fixations()

    def set_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self._leave_zone()
            self.mode = mode

    def set_layout(self, layout: Layout) -> None:
        self._leave_zone()
        self.layout = layout

    def set_calibrating(self, calibrating: bool) -> None:
        if calibrating != self.calibrating:
            self._reset_timers()
            self.calibrating = calibrating

    def step(self, sample: Sample | None, time_s: float) -> Step:
        """`sample` is None when no frame came."""
        elapsed_s = time_s - self._frame_s
        gap = not 0 <= elapsed_s <= limits.FRAME_GAP_S
        if gap or (sample and sample.track_id != self._track_id):
            self._reset_timers()
            self._pointer.reset()
            elapsed_s = 0.0
        aim = Aim(None, self.calibration is not None and self.in_place is not False, False)
        visits: list[Visit] = []
        if sample:
            self._frame_s, self._track_id = time_s, sample.track_id
            signal = self._lids.update(sample, elapsed_s)
            aim = self._pointer.update(sample, blinking=self._lids.blinking)
            if self.mode != "paused":
                self._select(aim, signal, time_s, elapsed_s)
        elif gap:
            self._follow_zone(None, time_s, limits.GRACE_S)
        if sample or gap:
            visits = self._follow_person(
                bool(sample and (sample.left or sample.right)), aim, time_s, elapsed_s
            )
        events, self._events = self._events, []
        if self.mode == "paused":
            return Step(Gaze(None, None, aim.calibrated), [], [])
        x, y = (None, None) if aim.point is None else _rounded(aim.point)
        return Step(Gaze(x, y, aim.calibrated), events, visits)

    def _follow_person(self, seen: bool, aim: Aim, time_s: float, elapsed_s: float) -> list[Visit]:
        looking = aim.point is not None and is_on_screen(aim.point, aim.reach)
        self.attending.update(looking, time_s, limits.ATTEND_S if looking else limits.LOOK_AWAY_S)
        if self.present.update(seen, time_s, limits.ARRIVE_S if seen else limits.DEPART_S):
            self._events.append(Event("arrived" if seen else "departed"))
            stay, self._stay = self._stay, Stay(time_s - limits.ARRIVE_S) if seen else None
            return [stay.summary()] if stay else []
        if self._stay and seen and self.mode != "paused":
            self._stay.add(time_s, elapsed_s, self.attending.value, self._zone.value)
        return []

    def _select(self, aim: Aim, signal: Signal | None, time_s: float, elapsed_s: float) -> None:
        point, zone = aim.point, None
        if point is not None:
            zones = self.layout.resting if self.mode == "resting" else self.layout.active
            zone = zones.at(point.real, point.imag, aim.reach)
            if self._fixations.update(point, elapsed_s) and self.mode == "active":
                x, y = _rounded(point)
                self._events.append(Event("fixation", x=x, y=y))
        if signal:
            self._on_closure(signal)
            if signal.kind == "long_blink":
                return
        self._follow_zone(zone, time_s, limits.GRACE_S if point is None else limits.SETTLE_S)
        if self.calibrating or not self.calibration:
            return
        doubt = limits.BORDER_ERRORS * self.calibration.error
        sure = aim.sure and not (zone and point and zone.is_near_border(point, doubt, limits.BORDER_SHARE))
        point = point if aim.calibrated else None
        for held, progress in self._dwell.update(point, zone, sure=sure, elapsed_s=elapsed_s):
            kind: EventType = "dwell" if progress == 1 else "dwell_progress"
            self._events.append(
                Event(kind, zone=held.name, zones_revision=self.layout.revision, progress=progress)
            )
            if progress == 1 and held.role:
                self.set_mode("resting" if held.role == "rest" else "active")

    def _on_closure(self, signal: Signal) -> None:
        duration_ms = round(signal.duration_s * 1000)
        if signal.kind == "began":
            self._zone_at_closure = self._zone.value
        elif signal.kind == "slept":
            self._dwell.reset()
        elif signal.kind == "blink":
            if self.mode == "active":
                self._events.append(Event("blink", duration_ms))
        elif self.calibrating or self.in_place is False:
            pass
        elif signal.kind == "switch_armed":
            self._events.append(Event("switch_armed"))
        elif self.mode == "resting":
            # Waking is all that this blink does: a client would take its event for a click.
            self.set_mode("active")
        else:
            zone = self._zone_at_closure
            self._events.append(
                Event("long_blink", duration_ms, zone.name if zone else None, self.layout.revision)
            )
            if zone:
                self._dwell.spend(zone)
                if zone.role == "rest":
                    self.set_mode("resting")

    def _follow_zone(self, zone: Zone | None, time_s: float, hold_s: float) -> None:
        left = self._zone.value
        if self._zone.update(zone, time_s, hold_s):
            if left:
                self._events.append(Event("zone_leave", zone=left.name, zones_revision=self.layout.revision))
            if zone:
                self._events.append(Event("zone_enter", zone=zone.name, zones_revision=self.layout.revision))

    def _leave_zone(self) -> None:
        """The zones are about to change."""
        self._follow_zone(None, self._frame_s, -math.inf)
        self._reset_timers()

    def _reset_timers(self) -> None:
        self._lids.reset()
        self._dwell.reset()


def _rounded(point: complex) -> tuple[float, float]:
    return round(point.real, _DIGITS), round(point.imag, _DIGITS)
