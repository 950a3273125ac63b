"""The streams, `info` and `stats`, and the record that each topic carries."""

from typing import Any, Literal

import msgspec

from edge.protocol import VERSION
from edge.protocol.events import AnyEvent
from edge.protocol.state import Call, CameraState, State
from edge.sample import Eye, Head, Method, Sample, Status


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


class Pointing(msgspec.Struct, frozen=True):
    """Where the person points: filtered in `x` and `y`, and unfiltered in `raw_x` and `raw_y`."""

    x: float | None
    y: float | None
    calibrated: bool
    raw_x: float | None = None
    raw_y: float | None = None
    distance_mm: int | None = None
    """From the camera to the eyes, which are taken to be 63 mm apart."""


class Gaze(Pointing, frozen=True, kw_only=True):
    seq: int
    time: float
    uptime_ms: int = 0


class Visit(msgspec.Struct, frozen=True):
    """One person's stay. The id is random, and says nothing about the person."""

    id: str
    duration_ms: int
    attended_ms: int
    zones: dict[str, int]
    """Milliseconds of gaze in each zone, by name."""
    start: float | None = None
    """In whole Unix seconds."""
    distance_mm: int | None = None
    zones_revision: int | None = None
    """Null if the visit saw several, which `by_revision` keeps apart."""
    by_revision: dict[int, dict[str, int]] = {}


class Summary(msgspec.Struct, frozen=True):
    """One hour's visits. A figure that rests on fewer than `least_count` people is null or left out."""

    id: str
    start: int
    """In Unix seconds, on the hour."""
    duration_s: int
    """How long the camera could see, and the device was not paused."""
    visits: int | None
    attended_visits: int | None
    attended_ms: int | None
    zones: dict[str, int]
    heat_map: tuple[tuple[int | None, ...], ...] | None
    """Milliseconds of gaze in each cell, row by row."""
    least_count: int


class Today(msgspec.Struct, frozen=True):
    """The day's visits so far. With the `visit` stream off, it is the sum of the day's summaries."""

    since: int
    """When this count began, in Unix seconds: local midnight, or the day's first start."""
    visits: int = 0
    attended_visits: int = 0
    attended_ms: int = 0
    last_visit: int | None = None
    """When the latest visit ended, on any day. Null with the `visit` stream off."""


class Health(msgspec.Struct, frozen=True):
    """The part of `state` that every preset sends."""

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


class ScreenInfo(msgspec.Struct, frozen=True):
    """The size is null unless the config states it. The camera's place is a screen point."""

    width_mm: float | None
    height_mm: float | None
    camera_x: float
    camera_y: float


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
    camera_mode: str | None = None
    screen: ScreenInfo | None = None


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


class Exposure(msgspec.Struct, frozen=True):
    """`ev` is the stops that the face's level has added to the camera's own choice."""

    ms: float
    gain: float
    ev: float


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
    memory_mb: float | None
    temperature_c: float | None
    throttling: list[str] | None
    exposure: Exposure | None = None


TOPICS: dict[str, Any] = {
    "info": Info,
    "state": State,
    "health": Health,
    "call": Call,
    "pupils": Pupils,
    "gaze": Gaze,
    "event": AnyEvent,
    "visit": Visit,
    "summary": Summary,
    "today": Today,
    "stats": Stats,
}


def gaze(point: Pointing, *, seq: int, time: float, uptime_ms: int) -> Gaze:
    return Gaze(*msgspec.structs.astuple(point), seq=seq, time=round(time * 1000) / 1000, uptime_ms=uptime_ms)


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
