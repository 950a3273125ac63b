"""What is known about the map from a face to a direction of gaze before any target is seen.

A weight is in radians of gaze, for a centimetre of the eye's shape or a unit of another cue.

- `geometry` keeps to how eye and head turn, so it holds when the head moves.
- `habits` lets every cue count, so it learns such things as following the target with the head. That tells
  more than geometry does, but only near the pose in which it was learnt.
"""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.gaze.geometry import HEAD_SHARE, PUPIL_TRAVEL_MM, EyeShape
from edge.gaze.regression import Prior

BENDS = ("u", "v", "uu", "uv", "vv", "uuv", "uvv")
"""Of the direction, levelled off beyond the targets, so that they bend the map only where it was taught."""
HEAD = ("facing_x", "facing_y", "shift_x", "shift_y", "nearer", "roll")
_SKEWS = tuple(f"skew_{name}" for name in EyeShape._fields)
CUES = (*EyeShape._fields, *_SKEWS, "xx", "xy", "yy", "gaze_x", "gaze_y", *BENDS, *HEAD)
_OF_EYE = np.isin(CUES, (*EyeShape._fields, *_SKEWS))
_UNITS = np.where(_OF_EYE, 10.0, 1.0)
"""The eye's shape is measured in millimetres."""

NOISES = np.geomspace(0.004, 0.1, 8)
"""The errors, in radians, that one look may have."""

_POINTS_GAIN = 0.85
"""Noisy eye points are best believed a little less than geometry says."""
_LID_WEIGHT = 0.22
_LID_SPREAD, _CURVE_SPREAD, _FACING_SPREAD = 0.25, 0.15, 0.06
_EYE_GAIN_SPREAD = 0.1
"""How far the eye's cues may be out together, and how far the network may take over from them."""
_HABIT_SPREAD = 0.45
_HABIT_SPANS = 0.05, 0.15
"""The share of the targets' span that any cue may account for, however little it moves."""
_RARE_LOG_ODDS = -5.0


class Axis(NamedTuple):
    """The names of the cues that tell of one axis."""

    pupil: str
    facing: str
    gaze: str
    lids: tuple[str, ...]
    curves: tuple[str, ...]
    travel_mm: float
    head_share: float
    gain_spread: float
    """How far all weights may be out by one factor, as when the screen's size is."""


AXES = (
    Axis(
        "pupil_x",
        "facing_x",
        "gaze_x",
        ("lids_x",),
        ("xx", "xy"),
        PUPIL_TRAVEL_MM.real,
        HEAD_SHARE.real,
        0.25,
    ),
    Axis(
        "pupil_y",
        "facing_y",
        "gaze_y",
        ("upper_y", "lower_y"),
        ("xx", "yy"),
        PUPIL_TRAVEL_MM.imag,
        HEAD_SHARE.imag,
        0.45,
    ),
)


def geometry(axis: Axis, *, network: bool) -> list[Prior]:
    """The usual face first. The rest are rare: a camera that is turned or mirrored, or a cue that fails."""
    points = _POINTS_GAIN * (10 / axis.travel_mm * _cue(axis.pupil) + axis.head_share * _cue(axis.facing))
    trade = network * (_cue(axis.gaze) - points) / 2
    mean = points + trade + _LID_WEIGHT * _cue(axis.lids[0]) + 0.03 * _cue("shift_x") * (axis is AXES[0])
    alone = (
        _LID_SPREAD * _cue(*axis.lids)
        + _CURVE_SPREAD * _cue(*axis.curves)
        + _FACING_SPREAD * _cue(axis.facing)
    )
    together = axis.gain_spread * mean, _EYE_GAIN_SPREAD * mean * _OF_EYE, 3 * _EYE_GAIN_SPREAD * trade
    usual = np.column_stack([np.diag(alone), *together])
    any_way = [10 / it.travel_mm * _cue(it.pupil) for it in AXES]
    return [
        Prior(mean, usual),
        Prior(0 * mean, np.column_stack([usual, mean, *any_way, _cue("upper_y")]), _RARE_LOG_ODDS),
    ]


def habits(axis: Axis, rows: Floats, span: float, *, network: bool) -> list[Prior]:
    """Up and down, a still head's pitch and the pupil are mostly noise, so they start from less weight."""
    usual, *rare = geometry(axis, network=network)
    mean = usual.mean * (1 - _UNITS * (_cue("facing_y") + 0.7 * _cue("pupil_y")))
    free = _HABIT_SPREAD * (1 / _UNITS + 2 * _cue("roll") - _cue(*BENDS, *HEAD[:2]))
    per_span = span / (rows.std(axis=0) + 0.002 * _UNITS)
    return [
        *(
            Prior(mean, np.column_stack([usual.spread, np.diag(np.hypot(free, share * per_span))]))
            for share in _HABIT_SPANS
        ),
        *rare,
    ]


def _cue(*names: str) -> Floats:
    """A weight of 1 on each of these."""
    return np.asarray([name in names for name in CUES] / _UNITS)
