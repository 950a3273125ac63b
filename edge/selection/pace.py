"""How much time each frame stands for. What the camera did not show adds nothing to a selection."""

import math
from collections import deque
from statistics import median_low

from edge.selection.thresholds import Thresholds


class Pace:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._frame_s = -math.inf
        self._waits_s: deque[float] = deque(maxlen=5)
        self._period_s = 0.0

    @property
    def slow(self) -> bool:
        return self._period_s > self._limits.slowest_period_s

    def is_gap(self, time_s: float) -> bool:
        """Whether the last frame is too long ago to carry on from."""
        longest_s = max(self._limits.frame_gap_s, self._limits.late_periods * self._period_s)
        return self.slow or not 0 <= time_s - self._frame_s <= longest_s

    def count(self, time_s: float) -> float:
        """Take in a frame, and return the time that it stands for."""
        wait_s, gap, self._frame_s = time_s - self._frame_s, self.is_gap(time_s), time_s
        if 0 < wait_s < math.inf:
            self._waits_s.append(wait_s)
            self._period_s = median_low(self._waits_s)
        return (
            0.0 if gap else min(wait_s, max(self._limits.late_periods * self._period_s, self._limits.late_s))
        )
