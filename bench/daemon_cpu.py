"""The two programs whose CPU time `python -m bench daemon` compares. Each runs in a fresh process."""

import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from unittest.mock import patch

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from bench.rig.service import Service
from bench.time.clips import still_room
from edge import Tracker
from edge.arrays import Image
from edge.demo import face
from edge.errors import PupildError
from edge.sample import Sample
from edge.sources.camera import Camera
from edge.sources.frame import Frame

FPS = 30
CLIP_S = 12
"""One round of the demo face's looks and blinks."""
WARM_UP_S = 2.0

Scene: TypeAlias = Literal["face", "nobody", "no camera"]
Batch: TypeAlias = Sequence[tuple[str, bytes, int]]
"""The topic, payload and QoS of each message of one frame."""


class Cost(NamedTuple):
    total_ms: float
    """CPU a frame, over every thread."""
    tracker_ms: float = 0.0


def cpu_s(pid: int) -> tuple[float, float]:
    """Of a process's threads, and of its main one, from the scheduler's count of nanoseconds."""
    spent_s = {
        int(task.name): int((task / "schedstat").read_text().split()[0]) / 1e9
        for task in Path(f"/proc/{pid}/task").iterdir()
    }
    return sum(spent_s.values()), spent_s[pid]


def clip(scene: Scene) -> list[Image]:
    if scene == "nobody":
        return list(islice(still_room(), CLIP_S * FPS))
    return [face.render(face.pose_at(seq / FPS)).image for seq in range(CLIP_S * FPS * (scene == "face"))]


class Replay(Camera):
    """Frames from memory, as a Pi camera gives them: each that is wanted is copied."""

    def __init__(self, images: Sequence[Image]) -> None:
        self._images = images

    def frames(self) -> Iterator[Frame]:
        if not self._images:
            raise PupildError("no camera")
        start_s = time.monotonic()
        while True:
            seq = int((time.monotonic() - start_s) * FPS) + 1
            time.sleep(max(0.0, start_s + seq / FPS - time.monotonic()))
            yield Frame(self._images[seq % len(self._images)].copy(), seq, start_s + seq / FPS)
            self.pace.wait()


def daemon(broker_url: str, scene: Scene, seconds: float) -> Cost:
    """The whole service on its defaults, with Home Assistant on and the page listening."""
    tracker_s, process = 0.0, Tracker.process

    def timed_process(tracker: Tracker, image: Image, time_s: float, **how: bool) -> Sample:
        nonlocal tracker_s
        before_s = time.thread_time()
        sample = process(tracker, image, time_s, **how)
        tracker_s += time.thread_time() - before_s
        return sample

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(Tracker, "process", timed_process),
        Service(Path(folder), broker_url, Replay(clip(scene)), {"mqtt.home_assistant": True}),
    ):
        time.sleep(WARM_UP_S)
        tracker_s, before_s = 0.0, time.process_time()
        time.sleep(seconds)
        return Cost(
            *(spent_s * 1000 / (seconds * FPS) for spent_s in (time.process_time() - before_s, tracker_s))
        )


def bare_paho(port: int, batches: Sequence[Batch], threaded: bool) -> Cost:
    """Ready-made payloads at the camera's pace: with paho's own thread, or with no thread and no reading."""
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port)
    link = client.socket()
    assert isinstance(link, socket.socket)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    client.loop()
    if threaded:
        client.loop_start()
    start_s, before_s = time.monotonic(), time.process_time()
    for seq, batch in enumerate(batches, 1):
        time.sleep(max(0.0, start_s + seq / FPS - time.monotonic()))
        for message in batch:
            client.publish(*message)
    spent_s = time.process_time() - before_s
    client.disconnect()
    client.loop_stop()
    return Cost(spent_s * 1000 / len(batches))
