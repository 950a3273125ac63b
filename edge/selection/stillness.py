"""Whether the head has kept still through a closure.

Lids that shut in a deep look down, in nodding off or in a yawn look the same as in a deliberate blink.
What gives them away is that the head goes with them.
"""

import cmath
import math
from typing import NamedTuple

from edge.gaze.geometry import TYPICAL_WIDTHS
from edge.gaze.one_euro import share
from edge.sample import Head, Outline
from edge.selection.thresholds import Thresholds


class _Place(NamedTuple):
    side: str
    """The eye that `centre` is of."""
    centre: complex
    angles: complex


class Stillness:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._habit = 0.0
        """The head's usual move in a closure's time. Someone who cannot keep still is allowed more."""
        self.reset()

    def reset(self) -> None:
        self._last: _Place | None = None
        self._start: _Place | None = None
        self._across, self._pitch_deg, self._peak, self._trial_s = 1 + 0j, 0.0, 0.0, 0.0

    def follow(self, side: str, outline: Outline, head: Head, elapsed_s: float) -> None:
        """Take in a frame with the eyes open. The habit is learnt as if they closed over and over."""
        limits = self._limits
        size = math.dist(outline.outer, outline.inner) * TYPICAL_WIDTHS
        self._across = cmath.rect(max(size, 1), math.radians(head.roll_deg))
        self._last = now = _place(side, outline, head)
        if self._start is None:
            self._start, self._pitch_deg = now, head.pitch_deg
        self._pitch_deg += share(limits.pitch_cutoff_hz, elapsed_s) * (head.pitch_deg - self._pitch_deg)
        self._peak, self._trial_s = max(self._peak, self._move(self._start, now)), self._trial_s + elapsed_s
        if self._trial_s >= limits.trial_s:
            peak = min(self._peak, self._habit + 1)  # One large move is no habit.
            self._habit += share(limits.habit_cutoff_hz, self._trial_s) * (peak - self._habit)
            self._start, self._peak, self._trial_s = now, 0.0, 0.0

    def holds(self, side: str, outline: Outline, head: Head) -> bool:
        """Whether the head is about where it was when the eyes were last open. A nod begins before that."""
        limits = self._limits
        move = self._move(self._last, _place(side, outline, head)) if self._last else 0
        nod = (self._pitch_deg - head.pitch_deg) / limits.nod_deg
        return max(move, nod) < max(1, limits.restless_allowance * self._habit)

    def _move(self, before: _Place, now: _Place) -> float:
        """In units of the limits."""
        limits = self._limits
        shift = (now.centre - before.centre) / self._across if now.side == before.side else 0
        down = shift.imag / (limits.sink if shift.imag > 0 else limits.sway)
        return max(
            abs(now.angles - before.angles) / limits.turn_deg, math.hypot(shift.real / limits.sway, down)
        )


def _place(side: str, outline: Outline, head: Head) -> _Place:
    centre = (complex(*outline.outer) + complex(*outline.inner)) / 2
    return _Place(side, centre, complex(head.yaw_deg, head.pitch_deg))
