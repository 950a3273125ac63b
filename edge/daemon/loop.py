"""The frame loop. It alone touches the device: other threads reach it through the inbox and the worker."""

import threading
from dataclasses import dataclass
from time import monotonic, sleep

from edge import Tracker
from edge.control.device import Device, Output
from edge.daemon.inbox import Inbox
from edge.daemon.publisher import Publisher
from edge.daemon.stats import Meter
from edge.daemon.systemd import Supervisor
from edge.daemon.worker import Worker
from edge.errors import PupildError
from edge.mqtt.link import Link
from edge.sources.feed import Feed
from edge.sources.frame import Frame
from edge.sources.pace import IDLE_GAP_S
from edge.visits.counts import Counts

FRAME_WAIT_S = 0.25
"""With no frames, the device still takes a step this often."""
LAST_JOBS_S = 3.0


class HungError(PupildError):
    """A thread is stuck or dead, and only a new process can mend it."""


@dataclass(frozen=True)
class Loop:
    feed: Feed
    tracker: Tracker
    device: Device
    inbox: Inbox
    worker: Worker
    publisher: Publisher
    meter: Meter
    link: Link
    supervisor: Supervisor
    counts: Counts

    def run(self, stop: threading.Event) -> None:
        self.supervisor.notify("READY=1")
        due_s = monotonic() + FRAME_WAIT_S
        try:
            while not stop.is_set():
                frame = self.feed.next(max(0.0, due_s - monotonic()))
                self._answer()
                if frame is not None or monotonic() >= due_s:
                    with self.inbox.quiet:
                        self._step(frame)
                    now_s = monotonic()
                    self._supervise(now_s)
                    due_s = now_s + FRAME_WAIT_S + IDLE_GAP_S * self.feed.idle
            self.supervisor.notify("STOPPING=1")
        finally:
            self._finish()

    def _answer(self) -> None:
        for name, body, reply in self.inbox.take():
            self._carry_out(self.device.handle(name, body, reply))
        for done in self.worker.drain():
            self._carry_out(self.device.complete(done))

    def _step(self, frame: Frame | None) -> None:
        """While paused nothing is tracked, since even the time that it takes says whether a face is there."""
        feed, device, publisher = self.feed, self.device, self.publisher
        taken_s = monotonic()
        publisher.advance(frame, feed.mode)
        sample = None
        if frame is not None and not device.paused:
            sample = self.tracker.process(frame.image, publisher.time_s, repeated=frame.repeated)
            feed.expose_for(frame, sample)
        tracked_s = monotonic()
        output = device.step(sample, publisher.time_s, publisher.unix_s, feed.state, feed.detail)
        stepped_s = monotonic()
        self.link.cork(True)
        self._carry_out(output)
        publisher.stream(output, tracked_s - taken_s)
        self.link.cork(False)
        watching = sample is not None and sample.status != "too_dark" and feed.state == "ok"
        for totals in self.counts.step(publisher.time_s, publisher.unix_s, watching):
            publisher.send(totals)
        self.tracker.expect(device.expected)
        feed.idle = device.paused or self.tracker.idle
        if frame is not None:
            self.meter.add(frame.seq, (frame.time_s, taken_s, tracked_s, stepped_s, monotonic()))

    def _carry_out(self, output: Output) -> None:
        """An answer follows the state that its request has changed."""
        for message in output.messages:
            self.publisher.send(message)
        for reply, response in output.answers:
            reply(response)
        for job in output.jobs:
            self.worker.submit(job)

    def _supervise(self, now_s: float) -> None:
        camera, detail = self.feed.state, self.feed.detail
        self.supervisor.report(now_s, camera, detail, self.link.status)
        if camera == "hung":
            raise HungError(f"{detail}; exiting so that it can be opened afresh")
        if stats := self.meter.report(now_s, self.link.dropped, self.feed.exposure):
            self.publisher.send(stats)
            if not (self.link.alive and self.worker.alive):
                raise HungError("a thread has died; exiting so that it can be started afresh")

    def _finish(self) -> None:
        """End what is open and save what is unsaved, unless the disk hangs."""
        self._answer()
        self._carry_out(self.device.close())
        for totals in self.counts.close():
            self.publisher.send(totals)
        deadline_s = monotonic() + LAST_JOBS_S
        while self.worker.unfinished and monotonic() < deadline_s:
            sleep(0.01)
            for done in self.worker.drain():
                self._carry_out(self.device.complete(done))
