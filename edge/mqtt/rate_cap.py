"""A stream's off switch and rate cap."""

import math

from edge.mqtt.settings import Stream


class RateCap:
    def __init__(self, stream: Stream) -> None:
        self._gap_s = stream.gap_s
        self._due_s = -math.inf if stream.enabled else math.inf

    def allows(self, time_s: float) -> bool:
        """Whether a message at `time_s` may go, which uses up its turn."""
        if time_s < self._due_s:
            return False
        # Turns keep to a grid, so that waiting for a frame does not lower the rate, unless one was missed.
        self._due_s += self._gap_s
        if self._due_s <= time_s:
            self._due_s = time_s + self._gap_s
        return True
