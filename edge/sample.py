"""What the tracker knows about one frame.

Pixels are in the upright frame, with (0, 0) at the centre of the top-left pixel.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from edge.arrays import Point

Status: TypeAlias = Literal["tracking", "no_face", "too_dark", "too_far"]
Method: TypeAlias = Literal["detected", "fused", "refined"]
EyeChoice: TypeAlias = Literal["auto", "both", "left", "right"]


@dataclass(frozen=True, slots=True)
class Outline:
    """An eye's corners and the middle of each lid's edge."""

    outer: Point
    inner: Point
    upper: Point
    lower: Point


@dataclass(frozen=True, slots=True)
class Eye:
    """A pupil centre. The fields after `method` are None without refinement."""

    x: float
    y: float
    confidence: float
    method: Method
    state: Literal["open", "closed"] | None = None
    openness: float | None = None
    """The gap between the lids: 0 when they meet, 1 from a third of the eye's width."""
    closed_probability: float | None = None
    outline: Outline | None = None


@dataclass(frozen=True, slots=True)
class Head:
    """Yaw is + with the nose toward the image's right, pitch + up, roll + clockwise.

    Yaw and pitch are about the face's own axes, so they do not change when it rolls.
    """

    yaw_deg: float
    pitch_deg: float
    roll_deg: float


@dataclass(frozen=True, slots=True)
class Sample:
    """`left` and `right` are the person's own eyes; one that is not seen is None."""

    time_s: float
    width: int
    height: int
    status: Status
    left: Eye | None = None
    right: Eye | None = None
    head: Head | None = None
    track_id: int | None = None
    """Changes each time that the tracker takes up a face afresh; None without a face."""
    mirrored: bool = False
    gaze: Point | None = None
    """The gaze network's direction: tangents from the line to the camera, along the face's own axes,
    + toward the image's right and down. Each person has an offset and gain that `Calibration` learns."""
