"""The frame loop: source, tracker, gaze, outputs."""

import gc
import signal
import threading
from contextlib import ExitStack, closing
from time import monotonic

import cv2
from msgspec.structs import asdict

from edge import Tracker
from edge.config import Config
from edge.control.controller import Controller
from edge.daemon.outputs import Outputs
from edge.daemon.stats import Meter
from edge.daemon.systemd import Supervisor
from edge.errors import PupildError
from edge.sources.feed import Feed
from edge.sources.frame import Source
from edge.web.page import LookAt

FRAME_WAIT_S = 0.25
"""With no frames, requests, heartbeats and the watchdog are still served this often."""


class HungError(PupildError):
    """A thread is stuck or dead, and only a new process can mend it."""


def serve(
    config: Config,
    source: Source | None = None,
    stop: threading.Event | None = None,
    look_at: LookAt | None = None,
) -> None:
    """Run until `stop` is set, or without one, until SIGTERM or SIGINT. `source` replaces the config's."""
    if stop is None:
        stop = _stop_on_signals()
    cv2.setNumThreads(1)  # Its pool spins between jobs, and ours are too small to share.
    supervisor = Supervisor()
    with ExitStack() as stack:
        feed = stack.enter_context(closing(Feed(config.camera, source)))
        tracker = Tracker(**asdict(config.tracker))
        controller = stack.enter_context(
            closing(Controller(config.gaze, config.state_dir, camera_key(config)))
        )
        started_s = monotonic()
        outputs = stack.enter_context(
            closing(Outputs(config, controller, tracker.models, started_s, look_at))
        )
        gc.freeze()  # Otherwise a full collection walks every imported module, and delays a frame.
        supervisor.notify("READY=1")
        _run(feed, tracker, controller, outputs, supervisor, started_s, stop)
        supervisor.notify("STOPPING=1")


def camera_key(config: Config) -> str:
    """The settings that change where a face appears in the frame, and so spoil a calibration."""
    camera, tracker = config.camera, config.tracker
    source = "picamera:0" if camera.source == "picamera" else camera.source
    size = "auto" if camera.size is None else "{}x{}".format(*camera.size)
    return (
        f"{source} size={size} zoom={camera.zoom:g} rotation={tracker.rotation} mirrored={tracker.mirrored}"
    )


def _run(
    feed: Feed,
    tracker: Tracker,
    controller: Controller,
    outputs: Outputs,
    supervisor: Supervisor,
    started_s: float,
    stop: threading.Event,
) -> None:
    meter, link = Meter(started_s), outputs.link
    time_s, place = started_s, None
    while not stop.is_set():
        frame = feed.next(FRAME_WAIT_S)
        taken_s = monotonic()
        # A frame that ends a wait may have been captured before the wait's last step.
        time_s = max(time_s, taken_s if frame is None else frame.time_s)
        camera, detail = feed.state, feed.detail
        with link.urgent:
            sample = None if frame is None else tracker.process(frame.image, time_s)
            tracked_s = monotonic()
            output = controller.step(sample, time_s)
            stepped_s = monotonic()
            outputs.describe(sample, output.state, camera, detail)
            outputs.publish(frame, sample, output, time_s, tracked_s - taken_s)
        if frame is not None:
            meter.add(frame.seq, (frame.time_s, taken_s, tracked_s, stepped_s, monotonic()))
        if output.eye != tracker.eye:
            tracker.eye = output.eye
        if output.place != place:
            tracker.prefer(place := output.place)
        supervisor.report(stepped_s, f"{camera}: {detail}" if detail else camera, link.status)
        if camera == "hung":
            raise HungError(f"{detail}; exiting so that it can be opened afresh")
        if stepped_s >= meter.due_s:
            outputs.stats(meter.report(stepped_s, link.dropped), stepped_s)
            if not link.alive:
                raise HungError("the MQTT thread has died; exiting so that it can be started afresh")


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop
