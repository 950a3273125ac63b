"""Stamps what the device says with its frame and time, and hands it to every transport."""

import time
from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from edge.control.device import Output
from edge.protocol import messages
from edge.protocol.events import Event, Heartbeat, Mark
from edge.protocol.messages import TOPICS, FrameSize, Info
from edge.sources.frame import Frame
from edge.transport import Transport, View

HEARTBEAT_S = 1.0
_TOPIC_OF = {record: topic for topic, record in TOPICS.items()} | {View: "view"}


class Publisher:
    """What is published bears the stamps of the last `advance`."""

    def __init__(self, transports: Sequence[Transport], info: Info, started_s: float) -> None:
        self._transports, self._info, self._started_s = transports, info, started_s
        self._frame: Frame | None = None
        self._shape: tuple[int, ...] | None = None
        self._event_seq = count()
        self._heartbeat_s = self.time_s = started_s
        self.unix_s = time.time()

    def advance(self, frame: Frame | None, camera_mode: str) -> None:
        """Move on to a frame's capture, or with none, to the present."""
        now_s = time.monotonic()
        # A frame that ends a wait may have been captured before the wait's last step.
        self.time_s = max(self.time_s, now_s if frame is None else frame.time_s)
        self.unix_s = time.time() - (now_s - self.time_s)
        self._frame = frame
        shape = (self._shape or ()) if frame is None else frame.image.shape[:2]
        if shape != self._shape:
            self._shape = shape
            size_wh = shape if self._info.conventions.rotation % 180 else shape[::-1]
            size = FrameSize(*size_wh) if shape else None
            self.send(replace(self._info, frame=size, camera_mode=camera_mode or None))
        if self.time_s >= self._heartbeat_s:
            self._heartbeat_s = self.time_s + HEARTBEAT_S - (self.time_s - self._started_s) % HEARTBEAT_S
            self.send(Heartbeat())

    def stream(self, output: Output, inference_s: float) -> None:
        """The frame's pupils, gaze and view. The device has applied the pause: it gives no sample then."""
        frame, sample, unix_s = self._frame, output.sample, self.unix_s
        if frame is None or sample is None:
            return
        latency_ms = (time.monotonic() - self.time_s) * 1000
        self.send(
            messages.pupils(
                sample, seq=frame.seq, time=unix_s, latency_ms=latency_ms, inference_ms=inference_s * 1000
            )
        )
        if output.point is not None:
            self.send(messages.gaze(output.point, seq=frame.seq, time=unix_s, uptime_ms=self._uptime_ms))
        self.send(View(frame, sample))

    def send(self, message: object) -> None:
        if isinstance(message, Event):
            topic = "event"
            # A mark is about the moment of its request, which may be a whole frame after the last one.
            after_s = time.monotonic() - self.time_s if isinstance(message, Mark) else 0
            message = replace(
                message,
                time=round(self.unix_s + after_s, 3),
                seq=self._frame and self._frame.seq,
                boot_id=self._info.boot_id,
                uptime_ms=self._uptime_ms + round(after_s * 1000),
                event_seq=next(self._event_seq),
            )
        else:
            topic = _TOPIC_OF[type(message)]
        for transport in self._transports:
            transport.publish(topic, message, self.time_s)

    @property
    def _uptime_ms(self) -> int:
        return round((self.time_s - self._started_s) * 1000)
