"""Plays a trace through the engine again, and says why each near miss did not select."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from edge.control.engine import Engine
from edge.control.trace import Asked, Entry, Frame, Scene, Seated, Told
from edge.control.user import User, fit
from edge.policy.selector import Context, Selector, Step
from edge.protocol import requests
from edge.protocol.events import (
    Blink,
    DwellProgress,
    Event,
    Fixation,
    FixationEnd,
    Mark,
    ZoneEnter,
    ZoneEvent,
)
from edge.protocol.preferences import Preferences

_NEARLY = 0.6
"""A closure of this share of the shortest long blink may have been meant."""


class Miss(NamedTuple):
    what: str
    why: str
    """One of `state.blocked`'s words, `looked_away`, `eyes_shut`, `too_short`, or `changed` by a request."""


class Moment(NamedTuple):
    time_s: float
    what: Event | Miss | Asked


class Replay:
    """Once `play` has ended, `events` has what it gave, and `recorded` what the device did."""

    def __init__(self, scene: Scene) -> None:
        self._scene, selector = scene, Selector(scene.seated.profile.preferences)
        selector.restore(scene.layers)
        self._engine = Engine(scene.settings, selector)
        self._engine.set_mode(scene.mode)
        self._seat(scene.seated)
        self.events: list[Moment] = []
        self.recorded: list[Moment] = []

    def play(self, entries: Iterable[Entry]) -> Iterator[Moment]:
        engine, time_s, misses = self._engine, 0.0, _Misses()
        for entry in entries:
            found: list[Event | Miss | Asked] = []
            seen = None
            match entry:
                case Seated():
                    self._seat(entry)
                case Asked():
                    found.append(entry)
                    self._ask(entry)
                case Frame(time_s, sample, calibrating, settled):
                    engine.pointer.settled = settled
                    seen = engine.step(sample, time_s, 0, Context(calibrating, self._may_call))
            events = [it for it in engine.messages if isinstance(it, Event)]
            engine.messages.clear()
            found += [*events, *misses.find(events, seen, engine.selector, self._preferences, time_s)]
            if self._scene.from_s is None or time_s >= self._scene.from_s:
                yield from (Moment(time_s, it) for it in found)
                self.events += [Moment(time_s, it) for it in events]
                if isinstance(entry, Told):
                    self.recorded += [Moment(time_s, it) for it in entry.events]

    @property
    def agrees(self) -> bool:
        """Whether the device gave the same events. Fixations are left out: one may predate the trace."""
        return _gist(self.events) == _gist(self.recorded)

    def _seat(self, seated: Seated) -> None:
        self._preferences, self._may_call = seated.profile.preferences, seated.may_call
        user = fit(seated.profile, self._scene.settings) if seated.calibrated else User(seated.profile)
        self._engine.use(user, seated.learnt_s)

    def _ask(self, asked: Asked) -> None:
        """Whatever other requests changed is in the trace as `Seated` and `Frame.calibrating`."""
        match requests.read(asked.name, bytes(asked.body)) if asked.name in requests.REQUESTS else None:
            case requests.SetMode(mode=mode):
                self._engine.set_mode(mode)
            case requests.SetMark(label=label):
                self._engine.messages.append(Mark(label))
            case requests.SetZones() as request:
                with suppress(ValueError):
                    self._engine.set_zones(request)


class _Misses:
    def __init__(self) -> None:
        self._progress: dict[str, float] = {}
        self._changed = False
        """A request has ended a dwell, which the selector tells again with the next frame."""
        self._quiet_since_s: float | None = None
        """When the gaze entered its zone, until something is said of that look."""

    def find(
        self,
        events: list[Event],
        seen: Step | None,
        selector: Selector,
        preferences: Preferences,
        time_s: float,
    ) -> Iterator[Miss]:
        """`seen` is None between frames, where only a request changes anything."""
        missed = seen.missed if seen else None
        closure = None if self._changed else missed
        self._changed = self._changed and seen is None
        for event in events:
            if isinstance(event, ZoneEvent):
                self._quiet_since_s = time_s if isinstance(event, ZoneEnter) else None
            match event:
                case DwellProgress(zone=zone, progress=0):
                    reached, closure = self._progress.pop(zone, 0), None
                    self._changed = seen is None
                    why = missed or ("eyes_shut" if seen.blinking else "looked_away") if seen else "changed"
                    yield Miss(f"a dwell on {zone!r} ended at {reached:.0%}", why)
                case DwellProgress(zone=zone, progress=progress):
                    self._progress[zone] = progress
                case Blink(duration_ms) if duration_ms >= _NEARLY * preferences.long_blink_min_ms:
                    yield Miss(f"a closure of {duration_ms} ms did not select", "too_short")
        if closure:
            yield Miss("a long closure did not select", closure)
        held, since_s = selector.zone, self._quiet_since_s
        held_ms = 0 if since_s is None else (time_s - since_s) * 1000
        if held and selector.blocked and held_ms >= (held.dwell_ms or preferences.dwell_ms):
            self._quiet_since_s = None
            yield Miss(f"a look at {held.name!r} began no dwell", selector.blocked)


def _gist(moments: list[Moment]) -> list[object]:
    return [it for it in moments if not isinstance(it.what, Fixation | FixationEnd)]


def read(lines: Iterable[bytes]) -> tuple[Scene, Iterator[Entry]]:
    """Raises msgspec's errors, the later ones as the entries are taken."""
    rest = iter(lines)
    return msgspec.json.decode(next(rest, b""), type=Scene), map(msgspec.json.Decoder(Entry).decode, rest)
