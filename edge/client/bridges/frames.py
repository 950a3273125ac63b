"""Each frame's gaze and pupils together, with its capture time on this computer's clock."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edge.client import Client, Delivery
from edge.client.bridges.status import Status, why_coarse
from edge.client.freshness import LIMITS, now_s
from edge.protocol.events import Event
from edge.protocol.messages import Gaze, Pupil, Pupils
from edge.protocol.state import State


class Frame(NamedTuple):
    gaze: Gaze
    pupils: Pupils | None
    """None if that stream is off, or its rate cap held this one back."""

    @property
    def eyes(self) -> tuple[Pupil | None, Pupil | None]:
        """Left, then right."""
        return (self.pupils.left, self.pupils.right) if self.pupils else (None, None)


@dataclass
class CaptureClock:
    """The quickest frame so far fixes the offset. Late frames keep their true times, and none goes back."""

    _offset_s: float = math.inf
    _uptime_ms: int = 0
    _last_s: float = -math.inf

    def frame_s(self, uptime_ms: int, sent_s: float) -> float:
        """`sent_s` is when it was heard, less the time that the device says it took."""
        elapsed_s, self._uptime_ms = (uptime_ms - self._uptime_ms) / 1000, uptime_ms
        self._offset_s = min(self._offset_s + LIMITS.drift_s * elapsed_s, sent_s - uptime_ms / 1000)
        self._last_s = max(self.at_s(uptime_ms), self._last_s + 1e-5)
        return self._last_s

    def at_s(self, uptime_ms: int) -> float:
        return uptime_ms / 1000 + self._offset_s

    def restart(self) -> None:
        self._offset_s = math.inf


def _obstacle(state: State) -> str | None:
    return state.blocked if state.blocked in ("paused", "no_frames", "no_face") else why_coarse(state)


def timed(client: Client, *, events: bool = False) -> Iterator[tuple[float, Frame | Event]]:
    """For ever, with times on `time.perf_counter`. Events come only once a frame has set the clock."""
    inbox = client.messages("info", "pupils", "gaze", *(("event",) if events else ()))
    clock, status = CaptureClock(), Status(client, _obstacle)
    pupils: Pupils | None = None
    boot_id = None
    while True:
        match inbox.take(1.0):
            case Delivery(topic="pupils", message=pupils):
                pass
            case Delivery(topic="gaze", message=gaze, heard_s=heard_s):
                same = pupils if pupils and pupils.seq == gaze.seq else None
                took_s = (same.latency_ms or 0) / 1000 if same else 0
                yield clock.frame_s(gaze.uptime_ms, heard_s - took_s), Frame(gaze, same)
            case Delivery(topic="info", message=info) if info.boot_id != boot_id:
                boot_id, pupils = info.boot_id, None
                clock.restart()
            case Delivery(topic="event", message=event) if math.isfinite(clock.at_s(event.uptime_ms)):
                yield clock.at_s(event.uptime_ms), event
        status.update(now_s())
