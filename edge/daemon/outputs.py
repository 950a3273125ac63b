"""Which message goes where: to the broker, to the setup page, or nowhere."""

import logging
import os
import time
from importlib.metadata import version

from msgspec.structs import astuple, replace

from edge import payloads
from edge.config import Config
from edge.control.controller import Controller
from edge.control.responses import Response, refusal
from edge.daemon.events import HEARTBEAT, HEARTBEAT_S, THINNED, Stamper
from edge.gaze.output import GazeState, Output
from edge.mqtt import home_assistant
from edge.mqtt.connection import Message
from edge.mqtt.gate import Gate
from edge.mqtt.link import Link
from edge.mqtt.settings import Stream
from edge.payloads import encode
from edge.sample import Sample
from edge.sources.frame import CameraState, Frame
from edge.web.page import Page

log = logging.getLogger(__name__)


class Outputs:
    """The frame loop calls these methods, and none of them waits."""

    def __init__(
        self, config: Config, controller: Controller, models: dict[str, str], started_s: float
    ) -> None:
        self._config, self._controller = config, controller
        self._root = root = config.root_topic
        streams, tracker = config.streams, config.tracker
        boot_id = os.urandom(8).hex()
        topics = [f"{root}/request/#", *([home_assistant.STATUS_TOPIC] if config.mqtt.home_assistant else [])]
        self.link = Link(config.mqtt, root, boot_id, topics, self._receive, streams.visit.gap_s)
        self._page = Page(config.web, config.state_dir, controller.submit, tracker.rotation, tracker.mirrored)
        self._pupils, self._gaze, self._stats = Gate(streams.pupils), Gate(streams.gaze), Gate(streams.stats)
        self._thinned = Gate(Stream(max_hz=streams.event.max_hz))
        self._stamper = Stamper(boot_id, started_s)
        self._heartbeat_due_s = started_s
        self._info = payloads.Info(
            payloads.VERSION,
            version("pupild"),
            config.device_id,
            boot_id,
            tracker.model,
            models,
            None,
            payloads.Conventions(tracker.rotation, tracker.mirrored),
        )
        self._state: tuple[GazeState, CameraState, str] | None = None
        self._discovery: tuple[str, bytes] | None = None
        if self._page.url:
            log.info("the setup page is at %s", self._page.url)
        self.link.start()

    def describe(self, sample: Sample | None, state: GazeState, camera: CameraState, detail: str) -> None:
        """Send `info` and `state` if they have changed."""
        size = self._info.frame
        if sample is not None and (
            size is None or size.width != sample.width or size.height != sample.height
        ):
            self._info = replace(self._info, frame=payloads.FrameSize(sample.width, sample.height))
            self._keep("info", self._info)
        elif self._state is None:
            self._keep("info", self._info)
        if (state, camera, detail) == self._state:
            return
        before, self._state = self._state, (state, camera, detail)
        self._keep("state", payloads.State(*astuple(state), camera, detail or None))  # type: ignore[call-arg]
        if (camera, detail) != (before[1:] if before else ("ok", "")):
            level = logging.INFO if camera == "ok" else logging.ERROR
            log.log(level, "camera %s%s", camera, detail and f": {detail}", extra={"CAMERA": camera})
        if self._config.mqtt.home_assistant and (before is None or before[0].profiles != state.profiles):
            prefix, device_id = self._config.mqtt.prefix, self._config.device_id
            self._discovery = home_assistant.discovery(prefix, device_id, self._info.version, state.profiles)
            self.link.keep(*self._discovery)

    def frame(self, frame: Frame, sample: Sample, output: Output, inference_s: float) -> None:
        if output.state.mode == "paused":
            return
        seq, time_s = frame.seq, frame.time_s
        latency_s = time.monotonic() - time_s
        unix_s = time.time() - latency_s
        if self._pupils.opens(time_s):
            pupils = payloads.pupils(
                sample, seq=seq, time=unix_s, latency_ms=latency_s * 1000, inference_ms=inference_s * 1000
            )
            self.link.send(f"{self._root}/pupils", encode(pupils))
        wanted, watched = self._gaze.opens(time_s), self._page.watched
        if wanted or watched:
            gaze = encode(payloads.gaze(output.gaze, seq=seq, time=unix_s))
            if wanted:
                self.link.send(f"{self._root}/gaze", gaze)
            if watched:
                self._page.publish("gaze", gaze)
                self._page.show(frame, sample)

    def events(self, output: Output, seq: int | None, time_s: float) -> None:
        """Send the step's events and visits, and a heartbeat if one is due."""
        events = output.events
        if time_s >= self._heartbeat_due_s:
            self._heartbeat_due_s = max(self._heartbeat_due_s + HEARTBEAT_S, time_s + HEARTBEAT_S / 2)
            events = [HEARTBEAT, *events]
        for event in events:
            if event.event_type not in THINNED or self._thinned.opens(time_s):
                unix_s = time.time() - (time.monotonic() - time_s)
                payload = encode(self._stamper.stamp(event, seq, time_s, unix_s))
                if self._config.streams.event.enabled:
                    self.link.send(f"{self._root}/event", payload)
                self._page.publish("event", payload)
        for visit in output.visits:
            if self._config.streams.visit.enabled:
                self.link.hold(f"{self._root}/visit", encode(visit))

    def stats(self, stats: payloads.Stats, time_s: float) -> None:
        payload = encode(stats)
        if self._stats.opens(time_s):
            self.link.send(f"{self._root}/stats", payload)
        self._page.publish("stats", payload)

    def close(self) -> None:
        self.link.close()
        self._page.close()

    def _keep(self, name: str, message: payloads.Info | payloads.State) -> None:
        payload = encode(message)
        self.link.keep(f"{self._root}/{name}", payload)
        self._page.publish(name, payload)

    def _receive(self, message: Message) -> None:
        """Called on the link's thread."""
        before, _, name = message.topic.partition(f"{self._root}/request/")

        def reply(response: Response) -> None:
            self.link.answer(f"{self._root}/response/{name}", encode(response))

        if message.topic == home_assistant.STATUS_TOPIC:
            if message.payload == b"online" and self._discovery is not None:
                self.link.keep(*self._discovery)
        elif before:
            return
        elif message.retain:
            reply(refusal(message.payload, "ignored: it was replayed from the broker's retained store"))
        else:
            self._controller.submit(name, message.payload, reply)
