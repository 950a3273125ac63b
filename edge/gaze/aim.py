"""Where the person points in one frame."""

from typing import NamedTuple, TypeAlias

ScreenPoint: TypeAlias = complex
"""x + iy, from 0 at the screen's top left to 1 + 1j at its bottom right."""
MIDDLE: ScreenPoint = 0.5 + 0.5j


class Aim(NamedTuple):
    point: ScreenPoint | None
    """After the filter."""
    raw: ScreenPoint | None = None
    calibrated: bool = False
    """The point is the person's own, by a calibration or by their head. Otherwise it is a guess."""
    sure: bool = False
    """The eyes are clear, and agree."""
    error: ScreenPoint = 0j
    """The median error to expect on each axis. A point within half of it of another zone may belong there."""
    settled: bool = True
    """False while a check is due, until a few selections have stood in for it."""
    in_place: bool | None = None
    """Whether the face is near any place where the person has worked; None if that is unknown."""
