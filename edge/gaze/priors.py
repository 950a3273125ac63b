"""What is known about the map from a face to a direction of gaze before any target is seen.

Lengths are in centimetres, and weights give radians of gaze. Two maps are fitted:

- `ANYWHERE` keeps to the geometry of eye and head, so it holds when the head moves.
- `NEARBY` also learns the person's habits, such as following the target with the head. For small
  turns the head's position tells more than its measured angles, but only near where it was learnt.
"""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.gaze.geometry import HEAD_SHARE, PUPIL_TRAVEL_MM, EyeShape
from edge.gaze.regression import Prior

CURVES = ("xx", "xy", "yy")
HEAD = ("facing_x", "facing_y", "shift_x", "shift_y", "nearer", "roll")
CUES = (*EyeShape._fields, *CURVES, *HEAD)

NOISES = np.geomspace(0.004, 0.1, 8)
"""The errors, in radians, that one look may have."""

_LOOSE_SPREAD = 2.0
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

    def priors(self, rows: Floats, span: float) -> list[Prior]:
        """This belief, and a less likely one for a camera that is turned or mirrored unannounced."""
        mean = _by_cue(self.mean)
        of_eye = np.arange(len(CUES)) < len(EyeShape._fields)
        alone = np.hypot(_by_cue(self.spread), _by_cue(self.spans) * span / (rows.std(axis=0) + 0.002))
        together = np.column_stack([self.gain_spread * mean, self.eye_gain_spread * mean * of_eye])
        loose = _LOOSE_SPREAD * _by_cue({"pupil_x": 1, "pupil_y": 2, "upper_y": 0.5})
        return [
            Prior(mean, np.column_stack([np.diag(alone), together])),
            Prior(0 * mean, np.column_stack([np.diag(alone + loose), mean]), _LOOSE_LOG_ODDS),
        ]


def _by_cue(values: dict[str, float]) -> Floats:
    return np.array([values.get(name, 0.0) for name in CUES])


ANYWHERE = (
    Belief(
        mean={"pupil_x": 10 / PUPIL_TRAVEL_MM.real, "facing_x": HEAD_SHARE},
        spread={"pupil_y": 0.1, "upper_y": 0.05, "lids_x": 0.5, "facing_x": 0.1, "xx": 0.2, "xy": 0.2},
        gain_spread=0.3,
        eye_gain_spread=0.1,
        spans={},
    ),
    Belief(
        mean={"pupil_y": 10 / PUPIL_TRAVEL_MM.imag, "upper_y": 0.2, "facing_y": HEAD_SHARE},
        spread={"pupil_x": 0.04, "pupil_y": 0.4, "upper_y": 0.3, "lower_y": 0.2, "facing_y": 0.1}
        | {"xx": 0.1, "yy": 0.2},
        gain_spread=0.15,
        eye_gain_spread=0.35,
        spans={},
    ),
)
NEARBY = (
    Belief(
        mean={"pupil_x": 1.1, "facing_x": 0.3, "shift_x": 0.2},
        spread=dict.fromkeys(CUES, 0.1) | {"lids_x": 0.5, "xx": 0.25, "roll": 0.25},
        gain_spread=0.3,
        eye_gain_spread=0.1,
        spans={"pupil_x": 0.05, "facing_x": 0.03, "shift_x": 0.04},
    ),
    Belief(
        mean={"pupil_y": 0.8, "upper_y": 0.3, "lower_y": 0.1, "facing_y": 0.07, "shift_y": 0.4},
        spread=dict.fromkeys(CUES, 0.2)
        | {"pupil_x": 0.05, "facing_x": 0.07, "facing_y": 0.05, "shift_y": 0.4, "roll": 0.5, "yy": 0.4},
        gain_spread=0.3,
        eye_gain_spread=0.2,
        spans={"pupil_y": 0.15, "upper_y": 0.15, "lower_y": 0.07, "facing_y": 0.03, "shift_y": 0.2},
    ),
)
