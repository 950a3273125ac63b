"""The two programs whose CPU time `python -m bench daemon` compares. Each runs in a fresh process."""

import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from unittest.mock import patch

import cv2
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from bench.rig.service import Service
from edge import Tracker
from edge.arrays import Image
from edge.demo import face
from edge.errors import PupildError
from edge.sample import Sample
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

FPS = 30
CLIP_S = 12
"""One round of the demo face's looks and blinks."""
WARM_UP_S = 2.0

Scene: TypeAlias = Literal["face", "nobody", "no camera"]
Batch: TypeAlias = Sequence[tuple[str, bytes, int]]
"""The topic, payload and QoS of each message of one frame."""


class Cost(NamedTuple):
    """CPU milliseconds a second, over every thread."""

    total: float
    tracker: float = 0.0


def clip(size_wh: tuple[int, int] = (640, 480)) -> list[Image]:
    return [face.render(face.pose_at(seq / FPS), size_wh).image for seq in range(CLIP_S * FPS)]


@dataclass(frozen=True)
class _Replay:
    """Frames that are in memory already, so that no decoding is counted."""

    images: Sequence[Image]

    def frames(self) -> Iterator[Frame]:
        if not self.images:
            raise PupildError("no camera")
        return in_real_time(Frame(self.images[seq % len(self.images)], seq, seq / FPS) for seq in count())


def daemon(broker_url: str, scene: Scene, seconds: float) -> Cost:
    """The whole service on its defaults, with Home Assistant on and the page listening."""
    images = clip() if scene == "face" else []
    if scene == "nobody":
        images = [cv2.resize(face.photograph()[330:], (640, 480))]  # type: ignore[list-item]
    tracker_s, process = 0.0, Tracker.process

    def timed(tracker: Tracker, image: Image, time_s: float) -> Sample:
        nonlocal tracker_s
        before_s = time.thread_time()
        sample = process(tracker, image, time_s)
        tracker_s += time.thread_time() - before_s
        return sample

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(Tracker, "process", timed),
        Service(Path(folder), broker_url, _Replay(images), {"mqtt.home_assistant": True}),
    ):
        time.sleep(WARM_UP_S)
        tracker_s, before_s = 0.0, time.process_time()
        time.sleep(seconds)
        return Cost((time.process_time() - before_s) * 1000 / seconds, tracker_s * 1000 / seconds)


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
    return Cost(spent_s * 1000 * FPS / len(batches))
