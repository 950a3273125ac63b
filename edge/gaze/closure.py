"""Blinks and long blinks. A closure counts only while an eye that was seen open is seen shut."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from edge.gaze import limits
from edge.gaze.geometry import is_shut
from edge.gaze.one_euro import share
from edge.gaze.settings import Preferences
from edge.sample import Eye, Head, Sample


class Signal(NamedTuple):
    """`began` and `slept`, a closure that has gone on too long, are not published."""

    kind: Literal["began", "switch_armed", "slept", "blink", "long_blink"]
    start_s: float = 0.0
    duration_s: float = 0.0


@dataclass(slots=True)
class _Closure:
    start_s: float
    witnesses: set[str]
    """The eyes that were open just before. One that always droops is not among them."""
    may_select: bool
    shut_s: float = 0.0
    end_s: float | None = None
    armed: bool = False
    slept: bool = False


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
    """`blinking` is True from when the lids begin to fall until they are up again."""

    def __init__(self, preferences: Preferences) -> None:
        self._sides = ("left", "right") if preferences.eye in ("auto", "both") else (preferences.eye,)
        self._needed = 2 if preferences.eye == "both" else 1
        self._threshold = preferences.closure_threshold
        self._shortest_s = preferences.long_blink_min_ms / 1000
        self._longest_s = preferences.long_blink_max_ms / 1000
        self._drowsy = False
        self.reset()

    def reset(self) -> None:
        """Forget any closure, but not that the person may be asleep."""
        self.blinking = False
        self._closure: _Closure | None = None
        self._open_since: dict[str, float] = {}
        self._gaps: dict[str, float] = {}
        self._pose: complex | None = None

    def update(self, sample: Sample, elapsed_s: float) -> Signal | None:
        head, now_s = sample.head, sample.time_s
        seen: dict[str, Eye] = {
            side: eye for side in self._sides if (eye := getattr(sample, side)) and eye.openness is not None
        }
        if head is None or len(seen) < self._needed:
            self.reset()
            return None
        opened = [side for side, eye in seen.items() if not self._is_closed(eye)]
        self.blinking = self._is_dipping(seen, elapsed_s) or not opened
        pose = complex(head.yaw_deg, head.pitch_deg)
        self._pose = pose if self._pose is None else self._pose
        # The lids moved at some time between the frames; halfway is fair at any frame rate.
        change_s = now_s - elapsed_s / 2
        signal = None
        if not opened and not self._closure and self._open_since:
            steady = now_s - min(self._open_since.values()) >= limits.STEADY_S
            self._closure = _Closure(change_s, set(self._open_since), steady and not self._drowsy)
            signal = Signal("began")
        self._open_since = {side: self._open_since.get(side, change_s) for side in opened}
        if closure := self._closure:
            if opened:
                return self._reopening(closure, change_s, now_s)
            witnesses = [eye for side, eye in seen.items() if side in closure.witnesses]
            if not witnesses:
                self.reset()
                return None
            closure.end_s = None
            closure.may_select &= abs(pose - self._pose) < limits.NOD_DEG
            if any(is_clear(eye, head) and (self._threshold or is_shut(eye)) for eye in witnesses):
                closure.shut_s += elapsed_s
            return signal or self._lasting(closure, now_s)
        self._pose += share(limits.NOD_CUTOFF_HZ, elapsed_s) * (pose - self._pose)
        if self._drowsy and now_s - min(self._open_since.values(), default=math.inf) >= limits.AWAKE_S:
            self._drowsy = False
        return None

    def _is_closed(self, eye: Eye) -> bool:
        return eye.state == "closed" if self._threshold is None else (eye.openness or 0) < self._threshold

    def _is_dipping(self, seen: dict[str, Eye], elapsed_s: float) -> bool:
        dipping, step = True, share(limits.DIP_CUTOFF_HZ, elapsed_s)
        for side, eye in seen.items():
            gap = eye.openness or 0
            recent = self._gaps.get(side, gap)
            dipping &= gap < limits.DIP * recent
            self._gaps[side] = recent + step * (gap - recent)
        return dipping

    def _selects(self, closure: _Closure, duration_s: float) -> bool:
        return (
            closure.may_select
            and self._shortest_s <= duration_s <= self._longest_s
            and closure.shut_s >= limits.SHUT_SHARE * duration_s
        )

    def _lasting(self, closure: _Closure, now_s: float) -> Signal | None:
        duration_s = now_s - closure.start_s
        if duration_s > self._longest_s and not closure.slept:
            closure.slept = self._drowsy = True
            return Signal("slept")
        if not closure.armed and self._selects(closure, duration_s):
            closure.armed = True
            return Signal("switch_armed")
        return None

    def _reopening(self, closure: _Closure, change_s: float, now_s: float) -> Signal | None:
        if closure.end_s is None:
            closure.end_s = change_s
        if now_s - closure.end_s < limits.REOPEN_S:
            return None
        self._closure = None
        duration_s = closure.end_s - closure.start_s
        if duration_s < self._shortest_s:
            return Signal("blink", closure.start_s, duration_s)
        return (
            Signal("long_blink", closure.start_s, duration_s) if self._selects(closure, duration_s) else None
        )
