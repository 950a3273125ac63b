"""The JSON messages that leave the daemon. What is not known is null."""

from typing import Literal

import msgspec

from edge.gaze import output
from edge.sample import Eye, Head, Method, Sample, Status
from edge.sources.frame import CameraState

VERSION = 1

encode = msgspec.json.Encoder().encode


class FrameSize(msgspec.Struct, frozen=True):
    width: int
    height: int


class Pupil(msgspec.Struct, frozen=True):
    x: float
    y: float
    confidence: float
    state: Literal["open", "closed"] | None
    openness: float | None
    method: Method


class Pupils(msgspec.Struct, frozen=True, omit_defaults=True):
    """One frame, unfiltered. `left` and `right` are the person's own eyes."""

    v: int
    seq: int
    time: float
    latency_ms: float | None
    inference_ms: float
    frame: FrameSize
    status: Status
    left: Pupil | None
    right: Pupil | None
    head: Head | None
    source: str | None = None
    """The file's path, from `pupild detect` only."""


class Gaze(msgspec.Struct, frozen=True):
    """The filtered screen point; `x` and `y` are null while it is unknown."""

    seq: int
    time: float
    x: float | None
    y: float | None
    calibrated: bool


class Event(output.Event, frozen=True, kw_only=True):
    """Something that happened. `event_seq` has no gaps within a `boot_id`, unless a message was lost."""

    time: float
    seq: int | None
    boot_id: str
    uptime_ms: int
    event_seq: int


class State(output.GazeState, frozen=True):
    """What the device is doing. It is sent on change."""

    camera: CameraState
    camera_detail: str | None


class Conventions(msgspec.Struct, frozen=True):
    rotation: int
    mirrored: bool
    eyes: str = "left and right are the person's own"
    pixels: str = "in the upright frame; (0, 0) is the centre of the top-left pixel"
    screen: str = "(0, 0) is the top left and (1, 1) the bottom right; not clamped"
    head: str = "degrees; yaw + toward the image's right, pitch + up, roll + clockwise"
    time: str = "capture time in Unix seconds"


class Info(msgspec.Struct, frozen=True):
    """What the device is. `frame` is null until the camera has given one."""

    v: int
    version: str
    device_id: str
    boot_id: str
    model: str
    models: dict[str, str]
    frame: FrameSize | None
    conventions: Conventions


class Percentiles(msgspec.Struct, frozen=True):
    p50: float
    p95: float
    p99: float


class Stages(msgspec.Struct, frozen=True):
    """Mean milliseconds a frame. `capture` runs from the frame's timestamp to the start of inference."""

    capture: float
    inference: float
    gaze: float
    publish: float


class Stats(msgspec.Struct, frozen=True):
    """Figures since the last `stats`. `cpu_percent` is of one core."""

    time: float
    uptime_ms: int
    fps: float
    latency_ms: Percentiles | None
    stages_ms: Stages | None
    dropped_frames: int
    dropped_messages: int
    cpu_percent: float
    memory_mb: float
    temperature_c: float | None
    throttling: list[str] | None


def gaze(point: output.Gaze, *, seq: int, time: float) -> Gaze:
    x, y, calibrated = point
    if x is not None and y is not None:
        x, y = round(x * 10_000) / 10_000, round(y * 10_000) / 10_000
    return Gaze(seq, round(time * 1000) / 1000, x, y, calibrated)


def pupils(
    sample: Sample,
    *,
    seq: int,
    time: float,
    latency_ms: float | None,
    inference_ms: float,
    source: str | None = None,
) -> Pupils:
    # Scaling and rounding to a whole number is several times quicker than round(x, digits).
    head = sample.head
    if head is not None:
        head = Head(
            round(head.yaw_deg * 10) / 10, round(head.pitch_deg * 10) / 10, round(head.roll_deg * 10) / 10
        )
    return Pupils(
        VERSION,
        seq,
        round(time * 1000) / 1000,
        None if latency_ms is None else round(latency_ms * 100) / 100,
        round(inference_ms * 100) / 100,
        FrameSize(sample.width, sample.height),
        sample.status,
        _pupil(sample.left),
        _pupil(sample.right),
        head,
        source,
    )


def _pupil(eye: Eye | None) -> Pupil | None:
    if eye is None:
        return None
    return Pupil(
        round(eye.x * 100) / 100,
        round(eye.y * 100) / 100,
        round(eye.confidence * 100) / 100,
        eye.state,
        None if eye.openness is None else round(eye.openness * 100) / 100,
        eye.method,
    )
