"""Blinks and long blinks. A closure counts only while an eye that was seen open is seen shut."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from edge.gaze import limits
from edge.gaze.dip import Dip
from edge.gaze.geometry import is_shut
from edge.gaze.settings import Preferences
from edge.gaze.stillness import Stillness
from edge.sample import Eye, Head, Sample


class Signal(NamedTuple):
    """`began` and `slept`, a closure that has gone on too long, are not published."""

    kind: Literal["began", "switch_armed", "slept", "blink", "long_blink"]
    duration_s: float = 0.0


@dataclass(slots=True)
class _Closure:
    start_s: float
    witnesses: set[str]
    """The eyes that were open just before. One that always droops is not among them."""
    gaps: dict[str, float]
    """Between the lids, just before."""
    may_select: bool
    closed: bool = False
    """False while the lids have only dipped. Its time counts from when they close."""
    shut_s: float = 0.0
    end_s: float | None = None
    armed: bool = False
    slept: bool = False

    def has_fallen(self, seen: dict[str, Eye]) -> bool:
        ratios = Dip.ratios(seen, self.gaps)
        return len(ratios) == len(seen) and max(ratios) < limits.FALLEN


def is_clear(eye: Eye | None, head: Head | None) -> bool:
    """Whether an eye is seen well enough to select with."""
    return (
        eye is not None
        and head is not None
        and eye.confidence >= limits.LEAST_CONFIDENCE
        and abs(head.yaw_deg) <= limits.MOST_YAW_DEG
        and abs(head.pitch_deg) <= limits.MOST_PITCH_DEG
    )


class Lids:
    def __init__(self, preferences: Preferences) -> None:
        self._sides = ("left", "right") if preferences.eye in ("auto", "both") else (preferences.eye,)
        self._needed = 2 if preferences.eye == "both" else 1
        self._threshold = preferences.closure_threshold
        self._shortest_s = preferences.long_blink_min_ms / 1000
        self._longest_s = preferences.long_blink_max_ms / 1000
        self._closed_s = 0.0
        self._drowsy_s = 0.0
        """How much longer the eyes must be open before a closure may select."""
        self._stillness = Stillness()
        self.reset()

    @property
    def blinking(self) -> bool:
        """True from when the lids have fallen far until they have stayed up again."""
        return self._lowered or bool(self._closure and self._closure.closed)

    def reset(self) -> None:
        """Forget any closure, but not that the person may be asleep."""
        self._lowered = False
        self._closure: _Closure | None = None
        self._open_since: dict[str, float] = {}
        self._dip = Dip()
        self._stillness.reset()

    def update(self, sample: Sample, elapsed_s: float) -> Signal | None:
        head, now_s = sample.head, sample.time_s
        eyes = {"left": sample.left, "right": sample.right}
        seen = {side: eye for side in self._sides if (eye := eyes[side]) and eye.outline}
        outline = next(((side, eye.outline) for side, eye in seen.items() if eye.outline), None)
        if head is None or outline is None or len(seen) < self._needed:
            self.reset()
            return None
        gaps, closed = self._dip.gaps.copy(), self._closed(seen)
        level = self._dip.update(seen, elapsed_s)
        opened = [side for side in seen if side not in closed]
        was_closed = bool(self._closure and self._closure.closed)
        lowered = not opened or (level < limits.DIP and not was_closed)
        self._lowered = not opened or level < limits.DEEP_DIP
        # The lids moved at some time between the frames; halfway is fair at any frame rate.
        change_s, began = now_s - elapsed_s / 2, None
        if lowered and not self._closure and self._open_since:
            steady = now_s - min(self._open_since.values()) >= limits.STEADY_S
            self._closure = _Closure(change_s, set(self._open_since), gaps, steady and not self._drowsy_s)
            began = Signal("began")
        self._open_since = {side: self._open_since.get(side, change_s) for side in opened}
        self._follow_drowsiness(bool(opened), elapsed_s)
        closure = self._closure
        if closure is None:
            self._stillness.follow(*outline, head, elapsed_s)
            return None
        if not lowered:
            return self._reopening(closure, seen, change_s, now_s)
        witnesses = [eye for side, eye in seen.items() if side in closure.witnesses]
        if not witnesses:
            self.reset()
            return None
        closure.end_s = None
        closure.may_select &= self._stillness.holds(*outline, head)
        if not opened:
            if not closure.closed:
                closure.closed, closure.start_s = True, change_s
            sure = self._threshold is not None or any(map(is_shut, witnesses)) or closure.has_fallen(seen)
            if sure and any(is_clear(eye, head) for eye in witnesses):
                closure.shut_s += elapsed_s
        return began or self._lasting(closure, now_s)

    def _follow_drowsiness(self, is_open: bool, elapsed_s: float) -> None:
        """Eyes that are found closed, or that close again before they are well awake, may be asleep."""
        self._closed_s = 0.0 if is_open else self._closed_s + elapsed_s
        if is_open:
            self._drowsy_s = max(self._drowsy_s - elapsed_s, 0.0)
        elif self._closed_s >= self._shortest_s and (self._drowsy_s or not self._closure):
            self._drowsy_s = limits.AWAKE_S

    def _closed(self, seen: dict[str, Eye]) -> list[str]:
        if self._threshold is not None:
            return [side for side, eye in seen.items() if (eye.openness or 0) < self._threshold]
        closed = [side for side, eye in seen.items() if eye.state == "closed"]
        # Glare or shadow can hide that an eye is shut. If both lids have fallen, one that may be will do.
        closure = self._closure
        maybe = (side for side, eye in seen.items() if (eye.closed_probability or 0) > limits.MAYBE_SHUT)
        if closure and closure.witnesses.intersection(maybe) and closure.has_fallen(seen):
            return list(seen)
        return closed

    def _selects(self, closure: _Closure, duration_s: float) -> bool:
        return (
            closure.may_select
            and self._shortest_s <= duration_s <= self._longest_s
            and closure.shut_s >= limits.SHUT_SHARE * duration_s
        )

    def _lasting(self, closure: _Closure, now_s: float) -> Signal | None:
        duration_s = now_s - closure.start_s
        if duration_s > self._longest_s and not closure.slept:
            closure.slept, self._drowsy_s = True, limits.AWAKE_S
            return Signal("slept")
        if not closure.armed and self._selects(closure, duration_s):
            closure.armed = True
            return Signal("switch_armed")
        return None

    def _reopening(
        self, closure: _Closure, seen: dict[str, Eye], change_s: float, now_s: float
    ) -> Signal | None:
        if closure.end_s is None:
            closure.end_s = change_s
        if now_s - closure.end_s < limits.REOPEN_S:
            return None
        self._closure = None
        duration_s = closure.end_s - closure.start_s
        if duration_s < self._shortest_s:
            blinked = closure.closed or max(Dip.ratios(seen, closure.gaps), default=0) > limits.RECOVERED
            return Signal("blink", duration_s) if blinked else None
        return Signal("long_blink", duration_s) if self._selects(closure, duration_s) else None
