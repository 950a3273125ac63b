"""A One Euro filter (Casiez, Roussel and Vogel, 2012): smooth at rest, and quick in a jump."""

import math

from edge.gaze.aim import ScreenPoint
from edge.gaze.thresholds import THRESHOLDS


def share(cutoff_hz: float, elapsed_s: float) -> float:
    """How much of the way to its input a low-pass filter goes in this time."""
    return -math.expm1(-math.tau * cutoff_hz * elapsed_s)


class OneEuro:
    """`smoothing` runs from 0, the quickest point, to 1, the steadiest."""

    def __init__(self, smoothing: float = 0.5) -> None:
        quickness: float = THRESHOLDS.smoothing_range ** (0.5 - smoothing)
        self._rest_hz = THRESHOLDS.rest_cutoff_hz * quickness
        self._hz_per_speed_squared = THRESHOLDS.hz_per_speed_squared * quickness**2
        self._time_s: float | None = None
        self._raw = self._smooth = self._velocity = 0j

    def __call__(self, point: ScreenPoint, time_s: float) -> ScreenPoint:
        if self._time_s is None:
            self._smooth = point
        elif (elapsed_s := time_s - self._time_s) > 0:
            velocity = (point - self._raw) / elapsed_s
            self._velocity += share(THRESHOLDS.speed_cutoff_hz, elapsed_s) * (velocity - self._velocity)
            cutoff_hz = self._rest_hz + self._hz_per_speed_squared * abs(self._velocity) ** 2
            self._smooth += share(cutoff_hz, elapsed_s) * (point - self._smooth)
        self._raw, self._time_s = point, time_s
        return self._smooth
