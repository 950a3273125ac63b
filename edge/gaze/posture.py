"""How one pose differs from another."""

import cmath
import math
from collections.abc import Sequence
from operator import truediv

from edge.gaze.axes import middle
from edge.gaze.geometry import EYE_DISTANCE_MM, Pose
from edge.gaze.thresholds import THRESHOLDS, Cues


def middle_pose(poses: Sequence[Pose]) -> Pose:
    return Pose._make(map(middle, zip(*poses, strict=True)))


def head_cues(pose: Pose, home: Pose) -> Cues:
    """Turns in radians, the shift in decimetres, the log of the size, and the roll."""
    turn = pose.facing - home.facing
    shift = (pose.centre - home.centre) / home.across * (EYE_DISTANCE_MM / 100)
    change = cmath.log(pose.across / home.across)
    return turn.real, turn.imag, shift.real, shift.imag, change.real, change.imag


def posture(pose: Pose, home: Pose) -> Cues:
    """The head's cues, in units that each make another posture."""
    return tuple(map(truediv, head_cues(pose, home), THRESHOLDS.posture))


def postures_apart(pose: Pose, home: Pose) -> float:
    return math.hypot(*posture(pose, home))


def places_apart(pose: Pose, home: Pose) -> float:
    """By size and place alone, where 1 is as far as a calibration is trusted."""
    size = abs(home.across)
    return max(
        abs(math.log(abs(pose.across) / size, THRESHOLDS.place_size)),
        abs(pose.centre - home.centre) / (THRESHOLDS.place_shift * size),
    )
