"""What is counted, and the tables of the counts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2

from bench.arm.machine import Machine
from bench.markdown import table
from bench.rig.broker import Broker, free_port
from bench.rig.daemon import Daemon
from bench.rig.subscriber import DEVICE_ID, Subscriber
from bench.time import clips
from bench.time.worker import peak_memory_mb
from edge.arrays import Image
from edge.errors import PupildError

PI_CAMERA_WH, PI_CAMERA_FPS = (1640, 1232), 30
DECODING = "decoding"
OUTSIDE_NETWORKS = {
    "tracker": "The tracker's Python, NumPy and OpenCV",
    "Device.step": "`Device.step`",
    "other": "All else",
    DECODING: "Decoding, which no total includes",
}
_MEDIAPIPE_FRAMES = 30
"""MediaPipe does the same work in each frame, and is slow to emulate."""
_EMPTY_FRAMES = 480, 300
"""An empty room's warm-up and length. The first 14 s go to a search at every scale."""
_SPARE_FRAMES = 10
"""The daemon reads ahead, and must not reach a video's end and open it again."""


@dataclass(frozen=True)
class Count:
    """One program's frames, as `guest.Meter` gives them. Figures are in millions of instructions."""

    frames: list[Any]
    found_percent: float

    @property
    def stages(self) -> list[str]:
        seen = {stage for frame in self.frames for stage in frame["stages"]}
        return sorted(seen - OUTSIDE_NETWORKS.keys()) + [stage for stage in OUTSIDE_NETWORKS if stage in seen]

    def of(self, stage: str) -> list[float]:
        return [frame["stages"].get(stage, 0) / 1e6 for frame in self.frames]

    @property
    def totals(self) -> list[float]:
        stages = [self.of(stage) for stage in self.stages if stage != DECODING]
        return [sum(frame) for frame in zip(*stages, strict=True)]

    @property
    def mean(self) -> float:
        return fmean(self.totals)


@dataclass(frozen=True)
class Clip:
    """The first `warm_up` frames of a video are played but not counted, and the next `length` are counted."""

    video: Path
    warm_up: int
    length: int

    @cached_property
    def fps(self) -> float:
        return cv2.VideoCapture(str(self.video)).get(cv2.CAP_PROP_FPS)

    def images(self) -> Iterable[Image]:
        return clips.from_source(str(self.video))


class Counter:
    """Each row of the report is a method, which counts one program on the clip."""

    def __init__(self, machine: Machine, clip: Clip) -> None:
        self._machine, self._clip = machine, clip

    def tracker(self) -> Count:
        frames = self._machine.run("current", "tracker", folder=self.saved(), fps=self._clip.fps)
        return _with_faces(frames[self._clip.warm_up :])

    def paper(self) -> Count:
        frames = self._machine.run(
            "current", "tracker", folder=self.saved(2), fps=self._clip.fps, model="paper"
        )
        return _with_faces(frames[1:])

    def mediapipe(self) -> Count:
        return _with_faces(
            self._machine.run("mediapipe", "mediapipe", folder=self.saved(_MEDIAPIPE_FRAMES))[5:]
        )

    def daemon(self) -> Count:
        return self._daemon(self._clip)

    def script(self) -> Count:
        clip = Clip(self._clip.video, 5, _MEDIAPIPE_FRAMES - 5)
        topic = f"pupild/{DEVICE_ID}/pupils"
        return self._program(
            "mediapipe", "bench.daemon_peer", clip, lambda broker: [clip.video, broker.port, topic]
        )

    def camera(self) -> Count:
        return self._daemon(self._at_camera_size)

    def empty(self) -> Count:
        return self._daemon(self._as_pi_camera("empty", clips.still_room(), *_EMPTY_FRAMES))

    def memory_mb(self) -> float:
        """The daemon's peak at a Pi camera's size. It runs natively, to leave out the emulator's memory."""
        clip, folder = self._at_camera_size, self._machine.scratch / "native"
        with (
            Broker(folder) as broker,
            Subscriber(broker.port) as subscriber,
            Daemon(folder, broker.url, clip.video) as daemon,
        ):
            subscriber.wait("stats")
            return peak_memory_mb(daemon.process.pid)

    def saved(self, count: int | None = None) -> Path:
        """A folder of the clip's first frames, decoded."""
        count = count or self._clip.warm_up + self._clip.length
        folder = self._machine.scratch / f"frames-{count}"
        if not folder.exists():
            clips.save(self._clip.images(), count, folder)
        return folder

    @cached_property
    def _at_camera_size(self) -> Clip:
        return self._as_pi_camera("camera", self._clip.images(), self._clip.warm_up, self._clip.length)

    def _as_pi_camera(self, name: str, images: Iterable[Image], warm_up: int, length: int) -> Clip:
        """The images enlarged to a Pi camera's frame, as a video that is not compressed."""
        video, (width, height) = self._machine.scratch / f"{name}.y4m", PI_CAMERA_WH
        with video.open("wb") as file:
            file.write(f"YUV4MPEG2 W{width} H{height} F{PI_CAMERA_FPS}:1 Cmono XCOLORRANGE=FULL\n".encode())
            for image in islice(images, warm_up + length + _SPARE_FRAMES):
                scale = min(width / image.shape[1], height / image.shape[0])
                large = cv2.resize(image, None, fx=scale, fy=scale)
                below, beside = height - large.shape[0], width - large.shape[1]
                sides = below // 2, below - below // 2, beside // 2, beside - beside // 2
                file.write(b"FRAME\n" + cv2.copyMakeBorder(large, *sides, cv2.BORDER_CONSTANT).tobytes())
        return Clip(video, warm_up, length)

    def _daemon(self, clip: Clip) -> Count:
        config = self._machine.scratch / "config.toml"
        config.write_text(f'state_dir = "{self._machine.scratch}/state"')
        flags = {
            "config": config,
            "source": clip.video,
            "device-id": DEVICE_ID,
            "web": f"127.0.0.1:{free_port()}",
        }
        command = ["run", *(f"--{flag}={value}" for flag, value in flags.items())]
        return self._program("current", "edge", clip, lambda broker: [*command, f"--broker={broker.url}"])

    def _program(self, stack: str, module: str, clip: Clip, command: Callable[[Broker], list[Any]]) -> Count:
        """A whole program, with a real broker and a subscriber that checks what it publishes."""
        with Broker(self._machine.scratch) as broker, Subscriber(broker.port) as subscriber:
            arguments, length = list(map(str, command(broker))), clip.warm_up + clip.length
            frames = self._machine.run(
                stack, "program", module=module, arguments=arguments, fps=clip.fps, frames=length
            )
            heard = subscriber.values("pupils")
        if not heard:
            raise PupildError(f"{module} published no pupils")
        counted = (each for each in heard if each["seq"] >= clip.warm_up)
        found = sum(bool(each.get("pupils")) or each.get("status") == "tracking" for each in counted)
        return Count(frames[clip.warm_up :], min(100, 100 * found / clip.length))


def _with_faces(frames: list[Any]) -> Count:
    return Count(frames, 100 * fmean(frame["found"] for frame in frames))


def summary(counts: Mapping[str, Count]) -> str:
    return table(
        ("Millions of instructions a frame", "Mean", "Worst frame", "Decoding", "Face found"),
        (
            (
                name,
                f"{count.mean:.2f}",
                f"{max(count.totals):.1f}",
                f"{fmean(count.of(DECODING)):.2f}" if DECODING in count.stages else None,
                f"{count.found_percent:.0f}%",
            )
            for name, count in counts.items()
        ),
    )


def by_stage(count: Count) -> str:
    worst, rows = count.totals.index(max(count.totals)), []
    for stage in count.stages:
        spent, runs = count.of(stage), sum(frame["runs"].get(stage, 0) for frame in count.frames)
        rows.append(
            (
                OUTSIDE_NETWORKS.get(stage, f"Network `{stage}`"),
                *(f"{millions:.2f}" for millions in (fmean(spent), spent[worst], max(spent))),
                None if stage in OUTSIDE_NETWORKS else f"{runs / len(spent):.2f}",
            )
        )
    return table(("Stage", "Mean", "In the worst frame", "Its own worst", "Runs a frame"), rows)
