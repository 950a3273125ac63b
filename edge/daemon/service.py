"""Builds the daemon from its config."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from time import monotonic

import cv2
from msgspec.structs import asdict, replace

from edge import Tracker, __version__
from edge.config import Config
from edge.control.device import Device
from edge.daemon.inbox import Inbox
from edge.daemon.loop import Loop
from edge.daemon.publisher import Publisher
from edge.daemon.state_lock import state_lock
from edge.daemon.stats import Meter
from edge.daemon.systemd import Supervisor
from edge.daemon.worker import Worker
from edge.mqtt.transport import MqttTransport
from edge.protocol import VERSION
from edge.protocol.messages import Conventions, Info, ScreenInfo
from edge.sources.feed import Feed
from edge.sources.frame import Source
from edge.storage import Storage
from edge.visits.counts import Counts
from edge.visits.file import CountsFile
from edge.web.page import Page


def serve(config: Config, source: Source | None = None, stop: threading.Event | None = None) -> None:
    """Run until `stop` is set, or without one, until SIGTERM or SIGINT."""
    stop = stop or stop_on_signals()
    with assembled(config, source) as (loop, _):
        loop.run(stop)


@contextmanager
def assembled(config: Config, source: Source | None = None) -> Iterator[tuple[Loop, Page]]:
    """A loop that is ready to run, and its page. `source` replaces the config's."""
    cv2.setNumThreads(1)  # Its pool spins between jobs, and ours are too small to share.
    with ExitStack() as stack:
        stack.enter_context(state_lock(config.state_dir))
        feed = stack.enter_context(closing(Feed(config.camera, source, rotation=config.tracker.rotation)))
        tracker = Tracker(**asdict(config.tracker), live=True)
        gaze = config.gaze.through(feed.fov_deg)
        info = Info(
            v=VERSION,
            version=__version__,
            device_id=config.device_id,
            boot_id=os.urandom(8).hex(),
            model=config.tracker.model,
            models=tracker.models,
            frame=None,
            conventions=Conventions(config.tracker.rotation, config.tracker.mirrored),
            screen=ScreenInfo(gaze.screen_width_mm, gaze.screen_height_mm, gaze.camera_x, gaze.camera_y),
        )
        storage = Storage(config.state_dir)
        counts_file = stack.enter_context(closing(CountsFile(config.state_dir)))
        counts = Counts(counts_file.load(), counts_file.save, hourly=not config.streams.visit.enabled)
        device = Device(
            gaze,
            config.device,
            replace(config, camera=feed.settings).camera_key,
            storage.load(),
            info.boot_id,
            counts.add,
        )
        worker = stack.enter_context(closing(Worker(storage, feed.wake)))
        inbox = Inbox(feed.wake)
        page = stack.enter_context(closing(Page(config.web, config.state_dir, inbox.submit)))
        mqtt = stack.enter_context(
            closing(MqttTransport(config.mqtt, config.streams, info, config.state_dir, inbox.submit))
        )
        started_s = monotonic()
        publisher = Publisher((mqtt, page), info, started_s)
        gc.freeze()  # Otherwise a full collection walks every imported module, and delays a frame.
        yield (
            Loop(
                feed,
                tracker,
                device,
                inbox,
                worker,
                publisher,
                Meter(started_s),
                mqtt.link,
                Supervisor(),
                counts,
            ),
            page,
        )


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop
