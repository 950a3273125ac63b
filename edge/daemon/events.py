"""The stamps on events, and the heartbeat."""

from msgspec.structs import astuple

from edge import payloads
from edge.gaze.output import Event

HEARTBEAT = Event("heartbeat")
HEARTBEAT_S = 1.0
THINNED = frozenset({"dwell_progress", "fixation", "blink"})
"""What a rate cap may leave out. It never costs a selection, a change of zone or a heartbeat."""


class Stamper:
    def __init__(self, boot_id: str, started_s: float) -> None:
        self._boot_id, self._started_s = boot_id, started_s
        self._count = 0

    def stamp(self, event: Event, seq: int | None, time_s: float, unix_s: float) -> payloads.Event:
        """`seq` is None when no frame came."""
        self._count += 1
        return payloads.Event(
            *astuple(event),
            time=round(unix_s, 3),
            seq=seq,
            boot_id=self._boot_id,
            uptime_ms=round((time_s - self._started_s) * 1000),
            event_seq=self._count - 1,
        )
