"""What is known about the map from a face to a direction of gaze before any target is seen.

A weight is in radians of gaze, for a centimetre of the eye's shape or a unit of another cue.
There is one set of beliefs for the eye points alone, and one for them with the gaze network.
Each has two maps:

- `anywhere` keeps to the geometry of eye and head, so it holds when the head moves.
- `nearby` also learns the person's habits, such as following the target with the head. For small
  turns the head's position tells more than its measured angles, but only near where it was learnt.
"""

import math
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.gaze.geometry import HEAD_SHARE, PUPIL_TRAVEL_MM, EyeShape
from edge.gaze.regression import Prior

CURVES = ("xx", "xy", "yy")
BENDS = ("u", "v", "uu", "uv", "vv", "uuv", "uvv")
"""Of the direction, levelled off beyond the targets, so that they bend the map only where it was taught."""
HEAD = ("facing_x", "facing_y", "shift_x", "shift_y", "nearer", "roll")
SKEWS = tuple(f"skew_{name}" for name in EyeShape._fields)
CUES = (*EyeShape._fields, *SKEWS, *CURVES, "gaze_x", "gaze_y", *BENDS, *HEAD)
_OF_EYE = np.arange(len(CUES)) < 2 * len(EyeShape._fields)
_FOR_NETWORK = np.where([name.startswith("gaze") for name in CUES], 1.0, -1.0)
_OF_BEND = np.isin(CUES, BENDS)
_FOR_ALL = [name for name in CUES if name not in BENDS]
_UNITS = np.where(_OF_EYE, 10.0, 1.0)
"""The eye's shape is measured in millimetres."""

NOISES = np.geomspace(0.004, 0.1, 8)
"""The errors, in radians, that one look may have."""

_LOOSE_SPREAD = {"pupil_x": 2.0, "pupil_y": 4.0, "upper_y": 1.0}
_LOOSE_LOG_ODDS = -5.0


class Belief(NamedTuple):
    """A prior on one axis's weights, by the names of the cues. Those left out are held at 0."""

    mean: dict[str, float]
    spread: dict[str, float]
    """How far each weight may stray by itself."""
    gain_spread: float
    """How far all may be out by one factor, as when the screen's size is."""
    eye_gain_spread: float
    """How far those of the eye may be, as when the eyeball's size is."""
    spans: dict[str, float]
    """The share of the targets' span that a cue may account for, however little it moves."""
    wider: float = 0.0
    """The same for every cue, as a second belief: clean measurements can tell more cues apart."""
    trade: float = 0.0
    """How far the network may take over from the other cues, or they from it."""
    bends: float = 0.0
    """The share of the span that each of `BENDS` may account for, as one more belief."""

    def priors(self, rows: Floats, span: float) -> list[Prior]:
        """This belief, and less likely ones: for a camera that is turned or mirrored, or a cue that fails."""
        mean, per_span = _by_cue(self.mean) / _UNITS, span / (rows.std(axis=0) + 0.002 * _UNITS)
        alone = np.hypot(_by_cue(self.spread) / _UNITS, _by_cue(self.spans) * per_span)
        together = np.column_stack(
            [self.gain_spread * mean, self.eye_gain_spread * mean * _OF_EYE, self.trade * mean * _FOR_NETWORK]
        )
        loose = _by_cue(_LOOSE_SPREAD) / _UNITS
        priors = [
            Prior(mean, np.column_stack([np.diag(alone), together])),
            Prior(0 * mean, np.column_stack([np.diag(alone + loose), mean]), _LOOSE_LOG_ODDS),
        ]
        if self.wider:
            priors.append(
                Prior(mean, np.column_stack([np.diag(np.hypot(alone, self.wider * per_span)), together]))
            )
        if self.trade:
            traded = np.column_stack([np.diag(alone), together, mean * _FOR_NETWORK])
            priors.append(Prior(mean, traded, _LOOSE_LOG_ODDS))
        if self.bends:
            bent = np.hypot(alone, self.bends * per_span * _OF_BEND)
            priors.append(Prior(mean, np.column_stack([np.diag(bent), together])))
        return priors


class Beliefs(NamedTuple):
    """For each map, across and down."""

    anywhere: tuple[Belief, Belief]
    nearby: tuple[Belief, Belief]
    shape_slack: float
    """The screen's stated shape is kept unless the eyes show one that differs by more, as a logarithm."""
    slanted: bool
    """As in `Screen`. The beliefs hold only for the geometry that they were tuned with."""
    hedged: bool
    """Whether `nearby` is mixed with `anywhere` even at the calibrated pose."""


def _by_cue(values: dict[str, float]) -> Floats:
    return np.array([values.get(name, 0.0) for name in CUES])


EYE_POINTS = Beliefs(
    anywhere=(
        Belief(
            mean={"pupil_x": 10 / PUPIL_TRAVEL_MM.real, "facing_x": HEAD_SHARE.real},
            spread={"pupil_y": 0.1, "upper_y": 0.05, "lids_x": 0.5, "facing_x": 0.1, "xx": 0.2, "xy": 0.2},
            gain_spread=0.3,
            eye_gain_spread=0.1,
            spans={},
        ),
        Belief(
            mean={"pupil_y": 10 / PUPIL_TRAVEL_MM.imag, "upper_y": 0.2, "facing_y": HEAD_SHARE.imag},
            spread={"pupil_x": 0.04, "pupil_y": 0.4, "upper_y": 0.3, "lower_y": 0.2, "facing_y": 0.1}
            | {"xx": 0.1, "yy": 0.2},
            gain_spread=0.15,
            eye_gain_spread=0.35,
            spans={},
        ),
    ),
    nearby=(
        Belief(
            mean={"pupil_x": 1.1, "facing_x": 0.3, "shift_x": 0.2},
            spread=dict.fromkeys(_FOR_ALL, 0.1) | {"lids_x": 0.5, "xx": 0.25, "nearer": 0.25, "roll": 0.35},
            gain_spread=0.3,
            eye_gain_spread=0.1,
            spans={"pupil_x": 0.05, "facing_x": 0.03, "shift_x": 0.04},
            wider=0.06,
        ),
        Belief(
            mean={"pupil_y": 0.6, "upper_y": 0.3, "lower_y": 0.1, "facing_y": 0.07, "shift_y": 0.4},
            spread=dict.fromkeys(_FOR_ALL, 0.2)
            | {
                "pupil_x": 0.05,
                "facing_x": 0.07,
                "facing_y": 0.05,
                "shift_x": 0.4,
                "shift_y": 0.35,
                "roll": 0.7,
                "yy": 0.4,
            },
            gain_spread=0.3,
            eye_gain_spread=0.2,
            spans={"pupil_y": 0.15, "upper_y": 0.15, "lower_y": 0.07, "facing_y": 0.03, "shift_y": 0.2},
            wider=0.15,
        ),
    ),
    shape_slack=math.inf,
    slanted=False,
    hedged=False,
)

WITH_NETWORK = Beliefs(
    anywhere=(
        Belief(
            mean={"pupil_x": 0.51, "gaze_x": 0.48, "facing_x": 0.27, "lids_x": 0.26, "shift_x": 0.03},
            spread={"pupil_y": 0.05, "lids_x": 0.19, "facing_x": 0.06, "xx": 0.12, "xy": 0.22},
            gain_spread=0.21,
            eye_gain_spread=0.1,
            spans={},
            trade=0.1,
        ),
        Belief(
            mean={"pupil_y": 1.19, "gaze_y": 0.48, "upper_y": 0.19, "lower_y": 0.06, "facing_y": 0.25},
            spread={"upper_y": 0.08, "lower_y": 0.27, "facing_y": 0.05, "xx": 0.12, "yy": 0.12},
            gain_spread=0.49,
            eye_gain_spread=0.09,
            spans={},
            trade=0.14,
        ),
    ),
    nearby=(
        Belief(
            mean={"pupil_x": 0.65, "gaze_x": 0.63, "facing_x": 0.18, "shift_x": 0.05},
            spread=dict.fromkeys(_FOR_ALL, 0.45) | {"lids_x": 0.3, "xx": 0.35, "roll": 0.27},
            gain_spread=0.31,
            eye_gain_spread=0.1,
            spans={"facing_x": 0.03, "shift_x": 0.03},
            wider=0.04,
            trade=0.39,
            bends=0.13,
        ),
        Belief(
            mean={"pupil_y": 0.67, "gaze_y": 0.34, "upper_y": 0.19, "facing_y": -0.06, "shift_y": 0.2},
            spread=dict.fromkeys(_FOR_ALL, 0.55)
            | {"pupil_x": 0.03, "gaze_x": 0.03, "facing_x": 0.07, "facing_y": 0.04, "roll": 1.62, "yy": 0.18},
            gain_spread=0.29,
            eye_gain_spread=0.2,
            spans={"pupil_y": 0.1, "upper_y": 0.1, "shift_y": 0.13},
            wider=0.1,
            trade=0.91,
            bends=0.05,
        ),
    ),
    shape_slack=0.39,
    slanted=True,
    hedged=True,
)
