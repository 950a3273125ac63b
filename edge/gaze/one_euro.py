"""A One Euro filter (Casiez, Roussel and Vogel, 2012): smooth at rest, and quick in a jump."""

import math

_REST_CUTOFF_HZ = 0.4
_SPEED_CUTOFF_HZ = 1.0
_HZ_PER_SPEED_SQUARED = 12.0
"""The cutoff rises with the square of the speed, in screens a second, which parts noise from jumps best."""


def share(cutoff_hz: float, elapsed_s: float) -> float:
    """How much of the way to its input a low-pass filter goes in this time."""
    return -math.expm1(-math.tau * cutoff_hz * elapsed_s)


class OneEuro:
    def __init__(self) -> None:
        self._time_s: float | None = None
        self._raw = self._smooth = self._velocity = 0j

    def __call__(self, point: complex, time_s: float) -> complex:
        if self._time_s is None:
            self._smooth = point
        elif (elapsed_s := time_s - self._time_s) > 0:
            velocity = (point - self._raw) / elapsed_s
            self._velocity += share(_SPEED_CUTOFF_HZ, elapsed_s) * (velocity - self._velocity)
            cutoff_hz = _REST_CUTOFF_HZ + _HZ_PER_SPEED_SQUARED * abs(self._velocity) ** 2
            self._smooth += share(cutoff_hz, elapsed_s) * (point - self._smooth)
        self._raw, self._time_s = point, time_s
        return self._smooth
