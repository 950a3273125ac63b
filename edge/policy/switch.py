"""What a closure asks for. It selects or counts toward a call, never both."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from edge.policy import settings
from edge.policy.closures import Closure
from edge.policy.gestures import Call, CheckGesture
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked
from edge.protocol.zones import Zone

Wish: TypeAlias = Literal["click", "same_wish", "call_zone", "check", "call"]
"""`same_wish` follows a dwell in the same look, which has selected already."""


class Situation(NamedTuple):
    blinks: bool
    """Long blinks select."""
    resting: bool
    calibrating: bool
    may_call: bool
    dwelt: bool
    aside: bool
    """A point that could be checked is off the screen."""
    zone: Zone | None
    """The one that was held as the lids fell, unless it was guessed."""


@dataclass(slots=True)
class Lone:
    """A long closure that ends a rest or a check, unless it turns out to begin a call."""

    closure: Closure
    zone: Zone | None
    open_s: float = 0.0


class Switch:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.call, self._gesture = Call(preferences), CheckGesture()
        self.lone: Lone | None = None

    def is_long(self, closure: Closure) -> bool:
        return closure.duration_s >= self._preferences.long_blink_min_ms / 1000

    def refusal(self, closure: Closure, now: Situation) -> Blocked | None:
        """Why a long closure asks for nothing by itself."""
        if closure.asleep or closure.duration_s > self._preferences.long_blink_max_ms / 1000:
            return "asleep"
        return closure.interrupted or closure.flaw or ("calibrating" if now.calibrating else None)

    def wait(self, open_s: float) -> Lone | None:
        """Take in time with the eyes not shut. Returns a closure that no other has followed."""
        self.call.wait(open_s)
        self._gesture.wait(open_s)
        if lone := self.lone:
            lone.open_s += open_s
            if lone.open_s >= settings.PAUSE_S:
                self.lone = None
                return lone
        return None

    def add(self, closure: Closure, now: Situation) -> Wish | None:
        long, gesture = self.is_long(closure), self._gesture.ready
        self._gesture.add(blink=not long)
        if long:
            refusal, self.lone = self.refusal(closure, now), None
            if refusal is None and (wish := self._wish(now, gesture=gesture)):
                self.call.clear()
                return wish
            if refusal in (None, "calibrating") and (now.resting or now.calibrating):
                self.lone = Lone(closure, now.zone)
        called = now.may_call and self.call.add(closure)
        if self.call.made:
            self.lone = None
        return "call" if called else None

    def _wish(self, now: Situation, *, gesture: bool) -> Wish | None:
        if now.blinks and now.dwelt:
            return "same_wish"
        if now.resting:
            return "call_zone" if now.blinks and now.zone and now.zone.role == "call" else None
        # Natural blinks often come before a long one, so it is the gesture only with the gaze off the screen.
        if gesture and now.aside and self._preferences.recentre_gesture:
            return "check"
        return "click" if now.blinks else None
