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
from edge.daemon.events import Stamper
from edge.gaze.output import GazeState, Output
from edge.mqtt import home_assistant
from edge.mqtt.connection import Message
from edge.mqtt.gate import Gate
from edge.mqtt.link import Link
from edge.payloads import encode
from edge.sample import Sample
from edge.sources.frame import CameraState, Frame
from edge.web.page import LookAt, Page

log = logging.getLogger(__name__)

MAX_NAME_LETTERS = 200
"""A request with a longer name gets no answer, whose topic might not fit in a packet."""


class Outputs:
    """The frame loop calls these methods, and none of them waits."""

    def __init__(
        self,
        config: Config,
        controller: Controller,
        models: dict[str, str],
        started_s: float,
        look_at: LookAt | None,
    ) -> None:
        self._config, self._controller = config, controller
        self._root = root = config.root_topic
        streams, tracker = config.streams, config.tracker
        boot_id = os.urandom(8).hex()
        topics = [f"{root}/request/#", *([home_assistant.STATUS_TOPIC] if config.mqtt.home_assistant else [])]
        self.link = Link(config.mqtt, root, boot_id, topics, self._receive, streams.visit.gap_s)
        self._page = Page(
            config.web, config.state_dir, controller.submit, tracker.rotation, tracker.mirrored, look_at
        )
        self._pupils, self._gaze, self._stats = Gate(streams.pupils), Gate(streams.gaze), Gate(streams.stats)
        self._stamper = Stamper(boot_id, started_s, streams.event.max_hz)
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

    def publish(
        self, frame: Frame | None, sample: Sample | None, output: Output, time_s: float, inference_s: float
    ) -> None:
        """Send the step's events, pupils and gaze together, and then its visits."""
        latency_s = time.monotonic() - time_s
        unix_s = time.time() - latency_s
        batch: list[tuple[str, bytes]] = []
        for event in self._stamper.stamp(output.events, None if frame is None else frame.seq, time_s, unix_s):
            payload = encode(event)
            self._page.publish("event", payload)
            if self._config.streams.event.enabled:
                batch.append((f"{self._root}/event", payload))
        if frame is not None and sample is not None and output.state.mode != "paused":
            seq = frame.seq
            if self._pupils.opens(time_s):
                pupils = payloads.pupils(
                    sample, seq=seq, time=unix_s, latency_ms=latency_s * 1000, inference_ms=inference_s * 1000
                )
                batch.append((f"{self._root}/pupils", encode(pupils)))
            gaze = encode(payloads.gaze(output.gaze, seq=seq, time=unix_s))
            if self._gaze.opens(time_s):
                batch.append((f"{self._root}/gaze", gaze))
            if self._page.watched:
                self._page.publish("gaze", gaze)
                self._page.show(frame, sample)
        if batch:
            self.link.send(*batch)
        for visit in output.visits:
            if self._config.streams.visit.enabled:
                self.link.hold(f"{self._root}/visit", encode(visit))

    def stats(self, stats: payloads.Stats, time_s: float) -> None:
        payload = encode(stats)
        if self._stats.opens(time_s):
            self.link.send((f"{self._root}/stats", payload))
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
        elif before or len(name) > MAX_NAME_LETTERS:
            return
        elif message.retain:
            reply(refusal(message.payload, "ignored: it was replayed from the broker's retained store"))
        else:
            self._controller.submit(name, message.payload, reply)
