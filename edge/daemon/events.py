"""The stamps on events, their rate cap, and the heartbeat."""

from msgspec.structs import astuple

from edge import payloads
from edge.gaze.output import Event
from edge.mqtt.gate import Gate
from edge.mqtt.settings import Stream

HEARTBEAT_HZ = 1.0
THINNED = frozenset({"dwell_progress", "fixation", "blink"})
"""What a rate cap may leave out. It never costs a selection, a change of zone or a heartbeat."""


class Stamper:
    def __init__(self, boot_id: str, started_s: float, max_hz: float | None) -> None:
        self._boot_id, self._started_s = boot_id, started_s
        self._heartbeat, self._thinned = Gate(Stream(max_hz=HEARTBEAT_HZ)), Gate(Stream(max_hz=max_hz))
        self._count = 0

    def stamp(
        self, events: list[Event], seq: int | None, time_s: float, unix_s: float
    ) -> list[payloads.Event]:
        """The step's events, after a heartbeat if one is due. `seq` is None when no frame came."""
        if self._heartbeat.opens(time_s):
            events = [Event("heartbeat"), *events]
        stamped = []
        for event in events:
            if event.event_type not in THINNED or self._thinned.opens(time_s):
                stamped.append(
                    payloads.Event(
                        *astuple(event),
                        time=round(unix_s, 3),
                        seq=seq,
                        boot_id=self._boot_id,
                        uptime_ms=round((time_s - self._started_s) * 1000),
                        event_seq=self._count,
                    )
                )
                self._count += 1
        return stamped
