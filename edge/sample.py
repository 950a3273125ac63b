"""What the tracker knows about one frame.

Pixels are in the upright frame, with (0, 0) at the centre of the top-left pixel.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

Point: TypeAlias = tuple[float, float]
Status: TypeAlias = Literal["tracking", "no_face", "too_dark", "too_far"]
Method: TypeAlias = Literal["detected", "fused", "refined"]
EyeChoice: TypeAlias = Literal["auto", "both", "left", "right"]
PoorLight: TypeAlias = Literal["dim", "bright"]
Handover: TypeAlias = Literal["claim", "returned", "outranked", "vacant", "waited", "request"]
_T = TypeVar("_T")
_LEAST_CONTRAST, _MOST_LEVEL = 8, 220


@dataclass_transform(frozen_default=True)
def _record(fields: type[_T]) -> type[_T]:
    """Frozen for the type checker alone: a frozen dataclass takes ten times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(fields)


@_record
class Outline:
    """An eye's corners and the middle of each lid's edge."""

    outer: Point
    inner: Point
    upper: Point
    lower: Point


@_record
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


@_record
class Head:
    """Yaw is + with the nose toward the image's right, pitch + up, roll + clockwise.

    Yaw and pitch are about the face's own axes, so they do not change when it rolls.
    """

    yaw_deg: float
    pitch_deg: float
    roll_deg: float


@_record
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
    repeated: bool = False
    """The picture is the same as the last, so it shows nothing of the time that has passed."""
    person: int | None = None
    """Counts the people seen. Unlike `track_id`, it outlasts a short loss; None without a face."""
    stranger: bool = False
    """This face is not the user's, and is reported only because the user is not in view."""
    alive: bool | None = True
    """Whether the face moves or blinks: None until that is known, False for a poster or a screen."""
    others: tuple["Sample", ...] = ()
    """The other faces in view, each as it was last measured, at its own `time_s`."""
    level: int | None = None
    """The mean grey level of the eye that is better seen."""
    contrast: int | None = None
    """The grey levels from the darkest to the lightest part of that eye."""
    reason: Handover | None = None
    """The rule that made this face the user's. None for any other face."""

    @property
    def poor_light(self) -> PoorLight | None:
        """Eyes that are washed out, or hardly stand out from the dark, are placed less well."""
        if self.level is not None and self.level >= _MOST_LEVEL:
            return "bright"
        return "dim" if self.contrast is not None and self.contrast < _LEAST_CONTRAST else None
