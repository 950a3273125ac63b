"""What the gaze logic says about each frame."""

from typing import Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from edge.sample import EyeChoice

Mode: TypeAlias = Literal["active", "resting", "paused"]
EventType: TypeAlias = Literal[
    "heartbeat",
    "arrived",
    "departed",
    "blink",
    "switch_armed",
    "long_blink",
    "fixation",
    "zone_enter",
    "zone_leave",
    "dwell_progress",
    "dwell",
]
CalibrationState: TypeAlias = Literal["none", "calibrating", "calibrated", "other_camera"]
Place: TypeAlias = tuple[float, float, float]
"""The midpoint between the eyes (x, y) and their distance, in pixels of the upright frame."""


class Gaze(NamedTuple):
    """The filtered screen point; `x` and `y` are None while it is unknown."""

    x: float | None
    y: float | None
    calibrated: bool


class Event(msgspec.Struct, frozen=True):
    """An event before its stamps. A field that its type does not carry is UNSET, and left out of JSON."""

    event_type: EventType
    duration_ms: int | UnsetType = UNSET
    zone: str | UnsetType | None = UNSET
    zones_revision: int | UnsetType = UNSET
    progress: float | UnsetType = UNSET
    x: float | UnsetType = UNSET
    y: float | UnsetType = UNSET


class Visit(msgspec.Struct, frozen=True):
    """One person's stay. The id is random, and says nothing about the person."""

    id: str
    duration_ms: int
    attended_ms: int
    zones: dict[str, int]
    """Milliseconds of gaze in each zone, by name."""


class GazeState(msgspec.Struct, frozen=True):
    """The gaze logic's part of the `state` topic."""

    present: bool
    attending: bool
    mode: Mode
    profile: str | None
    calibration: CalibrationState
    zones_revision: int
    calibration_error: float | None
    """The median held-out error of the calibration in use, with the screen as the unit square."""
    in_place: bool | None
    """False while the face is too far from where it was calibrated to select; None if unknown."""
    profiles: tuple[str, ...]
    problem: str | None
    """A damaged or unwritable file, in one line."""


class Output(NamedTuple):
    """The result of one step. While `state.mode` is paused, pupils and gaze must not be published."""

    gaze: Gaze
    events: list[Event]
    visits: list[Visit]
    state: GazeState
    eye: EyeChoice
    """The eye that the person in front of the camera is set to use, for the tracker."""
    place: Place | None
    """Where the tracker should prefer a face."""
