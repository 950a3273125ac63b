"""A stream's off switch and rate cap."""

import math

from edge.mqtt.settings import Stream


class Gate:
    def __init__(self, stream: Stream) -> None:
        self._gap_s = stream.gap_s
        self._due_s = -math.inf if stream.enabled else math.inf

    def opens(self, time_s: float) -> bool:
        """Whether a message at `time_s` may go, which uses up its turn."""
        if time_s < self._due_s:
            return False
        # Turns keep to a grid, with half a turn of slack, so that jitter does not lower the rate.
        self._due_s = max(self._due_s + self._gap_s, time_s + self._gap_s / 2)
        return True
