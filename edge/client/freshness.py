"""How late a message is, from the heartbeats and with no need for two clocks to agree."""

import math
import time
from dataclasses import dataclass

from edge.protocol.events import Heartbeat

now_s = time.perf_counter
"""The client's clock. Unlike `monotonic` it is fine on Windows too, and it is the same in every process."""


@dataclass(frozen=True)
class Limits:
    late_s: float = 0.5
    silent_s: float = 2.5
    drift_s: float = 0.0005
    """How far the clocks may part from one heartbeat to the next."""


LIMITS = Limits()


class Freshness:
    """The quickest heartbeat fixes the offset between one device's uptime and our own clock."""

    def __init__(self) -> None:
        self.boot_id: str | None = None
        self._offset_s = self._first_s = math.inf
        self._timely_s = -math.inf

    def hear(self, beat: Heartbeat, heard_s: float) -> None:
        offset_s = heard_s - beat.uptime_ms / 1000
        # One far quicker than those before shows that they were a backlog, and it may be too.
        if beat.boot_id != self.boot_id or offset_s < self._offset_s - LIMITS.late_s:
            self.boot_id, self._offset_s = beat.boot_id, offset_s
            self._first_s, self._timely_s = heard_s, -math.inf
        self._offset_s = min(self._offset_s + LIMITS.drift_s, offset_s)
        if heard_s > self._first_s + LIMITS.late_s and offset_s - self._offset_s <= LIMITS.late_s:
            self._timely_s = heard_s

    def is_alive(self, at_s: float) -> bool:
        return at_s - self._timely_s < LIMITS.silent_s

    def fresh_until_s(self, uptime_ms: int, heard_s: float) -> float:
        """When a message with this stamp becomes late. It is so already if the link is not alive."""
        return uptime_ms / 1000 + self._offset_s + LIMITS.late_s if self.is_alive(heard_s) else -math.inf
