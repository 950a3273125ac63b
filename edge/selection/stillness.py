"""Whether the head has kept still through a closure.

Lids that shut in a deep look down, or in nodding off, look the same as in a deliberate blink.
What gives them away is that the head goes with them.
"""

import cmath
import math

from edge.gaze.geometry import TYPICAL_WIDTHS
from edge.gaze.one_euro import share
from edge.sample import Head, Outline
from edge.selection.thresholds import Thresholds


class Stillness:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._restlessness = 0.0
        """The head's usual sway, in units of the limits. Someone who cannot keep still is allowed more."""
        self.reset()

    def reset(self) -> None:
        self._side = ""
        self._angles = self._recent = self._last = self._across = 0j

    def follow(self, side: str, outline: Outline, head: Head, elapsed_s: float) -> None:
        """Take in a frame with the eyes open."""
        self._last, angles = _centre(outline), complex(head.yaw_deg, head.pitch_deg)
        size = math.dist(outline.outer, outline.inner) * TYPICAL_WIDTHS[0]
        self._across = cmath.rect(max(size, 1), math.radians(head.roll_deg))
        if side != self._side:
            self._side, self._angles, self._recent = side, angles, self._last
        step = share(self._limits.pose_cutoff_hz, elapsed_s)
        self._angles += step * (angles - self._angles)
        self._recent += step * (self._last - self._recent)
        sway = self._shift(self._recent)
        self._restlessness += share(self._limits.habit_cutoff_hz, elapsed_s) * (sway - self._restlessness)

    def holds(self, side: str, outline: Outline, head: Head) -> bool:
        """Whether the head is about where it was when the eyes were last open."""
        turn = abs(complex(head.yaw_deg, head.pitch_deg) - self._angles) / self._limits.nod_deg
        shift = self._shift(_centre(outline)) if side == self._side else 0
        return max(turn, shift) < max(1, self._limits.restless_allowance * self._restlessness)

    def _shift(self, centre: complex) -> float:
        shift, limits = (centre - self._last) / self._across, self._limits
        return math.hypot(
            shift.real / limits.sway, shift.imag / (limits.sink if shift.imag > 0 else limits.sway)
        )


def _centre(outline: Outline) -> complex:
    return (complex(*outline.outer) + complex(*outline.inner)) / 2
