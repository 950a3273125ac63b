"""The JSON messages that leave the daemon. What is not known is null."""

from typing import Literal

import msgspec

from edge.sample import Eye, Head, Method, Sample, Status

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
