"""How much time each frame stands for. What the camera did not show adds nothing to a selection."""

import math
from collections import deque

from edge.policy import settings


class Pace:
    def __init__(self) -> None:
        self.slow = False
        """Frames come too seldom to select with."""
        self._frame_s = -math.inf
        self._waits_s: deque[float] = deque(maxlen=5)
        self._late_s = 0.0

    def is_gap(self, time_s: float) -> bool:
        """Whether the last frame is too long ago to carry on from."""
        return self.slow or not 0 <= time_s - self._frame_s <= max(settings.FRAME_GAP_S, self._late_s)

    def count(self, time_s: float) -> float:
        """Take in a frame, and return the time that it stands for: none after a gap."""
        wait_s, gap, self._frame_s = time_s - self._frame_s, self.is_gap(time_s), time_s
        if 0 < wait_s < math.inf:
            self._waits_s.append(wait_s)
            period_s = sorted(self._waits_s)[(len(self._waits_s) - 1) // 2]
            self.slow, self._late_s = period_s > settings.SLOWEST_PERIOD_S, settings.LATE_PERIODS * period_s
        return 0.0 if gap else min(wait_s, max(self._late_s, settings.LATE_S))
