"""Endurance: a million frames with broker restarts, and a fleet's traffic on one Mosquitto."""

import argparse
import logging
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import cycle
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from msgspec.json import encode
from msgspec.structs import replace

from bench.daemon_cpu import FPS, clip
from bench.rig.broker import Broker
from bench.rig.service import Service
from bench.rig.subscriber import DEVICE_ID, Subscriber
from bench.rig.waiting import until
from edge import Tracker
from edge.arrays import Image
from edge.mqtt.connection import Connection
from edge.mqtt.link import Link
from edge.mqtt.settings import MqttSettings
from edge.mqtt.spool import Spool
from edge.protocol import messages
from edge.sample import Sample
from edge.sources.frame import Frame

RESTARTS = 10
OUTAGE_S = 1.0
SETTLE_S = 0.2
"""The log lines of a start or a reconnect may follow its first message."""
ABSENCE_S = 4
MAX_GROWTH_MB = 5.0
MAX_RESUME_S = 3.0


class _Reading(NamedTuple):
    memory_mb: float
    """Anonymous pages, resident or swapped. Libraries' pages can be reclaimed, which would hide a leak."""
    threads: int
    descriptors: int
    written_bytes: int
    """By write(2), which is how files and logs are written; sockets use send(2)."""
    log_lines: int


class _Visitors:
    """Frames from memory, whose 30 FPS clock runs as fast as `take` is called."""

    def __init__(self, images: Sequence[Image]) -> None:
        self._images, self._wanted, self.taken = images, threading.Semaphore(), 0

    def frames(self) -> Iterator[Frame]:
        start_s = time.monotonic()
        for seq, image in enumerate(cycle(self._images)):
            self._wanted.acquire(timeout=1)
            yield Frame(image.copy(), seq, start_s + seq / FPS)

    def take(self) -> None:
        self.taken += 1
        self._wanted.release()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--frames", type=int, default=1_000_000, help="0 leaves this part out")
    parser.add_argument("--devices", type=int, default=50, help="0 leaves this part out")
    parser.add_argument("--seconds", type=int, default=60, help="of the fleet's traffic")


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        checks = _endure(Path(folder), broker, args.frames) if args.frames else {}
        checks |= _fleet(Path(folder), broker, args.devices, args.seconds) if args.devices else {}
    for finding, passed in checks.items():
        print("ok  " if passed else "FAIL", finding)
    return int(not all(checks.values()))


def _read(log: BufferingHandler) -> _Reading:
    threads, descriptors = (len(list(Path("/proc/self", name).iterdir())) for name in ("task", "fd"))
    written = int(re.findall(r"wchar: (\d+)", Path("/proc/self/io").read_text())[0])
    sizes_kib = re.findall(r"(?:RssAnon|VmSwap):\s*(\d+)", Path("/proc/self/status").read_text())
    memory_mb = round(sum(map(int, sizes_kib)) * 1024 / 1e6, 1)
    return _Reading(memory_mb, threads, descriptors, written, len(log.buffer))


def _await_pupils(broker: Broker) -> None:
    with closing(Connection(MqttSettings(broker.url), None)) as connection:
        connection.subscribe(f"pupild/{DEVICE_ID}/pupils")
        until(connection.poll, "pupils")


def _endure(folder: Path, broker: Broker, frames: int) -> dict[str, bool]:
    """People come and go, as fast as the tracker takes the frames."""
    visitors = _Visitors(clip("face") + clip("nobody")[: ABSENCE_S * FPS])
    process, log = Tracker.process, BufferingHandler(10**9)
    logging.basicConfig(handlers=[log], level=logging.INFO)

    def counted(tracker: Tracker, image: Image, time_s: float, **how: bool) -> Sample:
        visitors.take()
        return process(tracker, image, time_s, **how)

    stretches: list[tuple[_Reading, _Reading]] = []
    resumes_s = []
    with (
        patch.object(Tracker, "process", counted),
        patch.object(Tracker, "idle", False),
        Service(folder, broker.url, visitors) as service,
    ):
        for stretch in range(RESTARTS + 1):
            if stretch:
                broker.kill()
                time.sleep(OUTAGE_S)
                broker.start()
            restarted_s = time.monotonic()
            _await_pupils(broker)
            resumes_s.append(time.monotonic() - restarted_s)
            time.sleep(SETTLE_S)
            before = _read(log)
            while visitors.taken < frames * (stretch + 1) / (RESTARTS + 1) and not service.ended.done():
                time.sleep(0.5)
            stretches.append((before, _read(log)))
            print(f"{visitors.taken:>9,} frames: {stretches[-1][1].memory_mb} MB", flush=True)
    ends = [end for _, end in stretches]
    growth_mb = ends[-1].memory_mb - ends[0].memory_mb
    threads, descriptors = {end.threads for end in ends}, {end.descriptors for end in ends}
    written = sum(end.written_bytes - start.written_bytes for start, end in stretches)
    lines = sum(end.log_lines - start.log_lines for start, end in stretches)
    counts_bytes = (service.config.state_dir / "counts.json").stat().st_size
    per_minute = written / (visitors.taken / FPS / 60)
    return {
        f"{visitors.taken:,} frames, {RESTARTS} broker restarts": visitors.taken >= frames,
        f"publishing again within {max(resumes_s[1:]):.2f} s": max(resumes_s[1:]) <= MAX_RESUME_S,
        f"memory grew {growth_mb:.1f} MB after the first stretch": growth_mb < MAX_GROWTH_MB,
        f"threads {sorted(threads)}, descriptors {sorted(descriptors)}": len(threads)
        == len(descriptors)
        == 1,
        f"{per_minute:.0f} bytes written a minute; the counts take {counts_bytes}": per_minute
        < 2 * counts_bytes,
        f"{lines} log lines in steady state": not lines,
    }


def _fleet(folder: Path, broker: Broker, devices: int, seconds: int) -> dict[str, bool]:
    """Each device has the daemon's own link and sends real payloads; one tracker's result serves them all."""
    pupils = messages.pupils(
        Tracker().process(clip("face")[0], 0), seq=0, time=0, latency_ms=1.25, inference_ms=0.75
    )
    frames = seconds * FPS
    with ExitStack() as stack:
        subscriber = stack.enter_context(Subscriber(broker.port))
        roots = [f"fleet/{number}" for number in range(devices)]
        links = {root: Link(MqttSettings(broker.url), root, "", [], print, Spool(folder)) for root in roots}
        for link in links.values():
            stack.enter_context(closing(link)).start()
        until(lambda: all("publishing" in link.status for link in links.values()), "the fleet")
        start_s = time.monotonic()
        for seq in range(frames):
            time.sleep(max(0.0, start_s + seq / FPS - time.monotonic()))
            for root, link in links.items():
                now = time.time()
                gaze = messages.Gaze(0.123, 0.456, True, 0.125, 0.451, seq=seq, time=now)
                link.send(f"{root}/pupils", encode(replace(pupils, seq=seq, time=now)))
                link.send(f"{root}/gaze", encode(gaze))
        fps = frames / (time.monotonic() - start_s)
        subscriber.client.publish(f"{subscriber.base}end", "end")
        subscriber.wait("end")
        time.sleep(1)
    samples = [each for each in subscriber.messages if each.topic.endswith(("/pupils", "/gaze"))]
    in_order = Counter[str]()
    for message in samples:
        in_order[message.topic] += message.value["seq"] == in_order[message.topic]
    arrived, sent = in_order.total(), 2 * devices * frames
    p50, p99 = np.percentile([(each.time - each.value["time"]) * 1000 for each in samples], (50, 99))
    return {
        f"{devices} devices at {fps:.1f} FPS: {arrived:,} of {sent:,} messages in order, "
        f"late by {p50:.1f} ms (p50) and {p99:.1f} ms (p99)": arrived == sent and fps > 0.98 * FPS
    }
