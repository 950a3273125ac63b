"""An offset and a little gain, fitted to a few looks and weighed by their noise."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import pair, times
from edge.gaze.thresholds import THRESHOLDS, PerAxis

MEDIAN_PER_SPREAD = 0.675
_WIDE = 4.0
_WIDE_LOG_ODDS = -2.0
"""Now and then a sitting is this many times as far off as usual."""
_UNMOVED_LOG_ODDS, _LOG_ODDS_PER_POSTURE, _LEAST_LOG_ODDS = 4.0, 6.0, -1.5
"""That nothing has changed: likely in the very same posture, and less so in any other."""


class Correction(NamedTuple):
    offset: PerAxis = 0j
    gain: PerAxis = 0j
    """About the screen's middle. 0 changes nothing."""

    def at(self, point: ScreenPoint) -> ScreenPoint:
        return self.offset + times(self.gain, point - MIDDLE)


class Evidence(NamedTuple):
    """Where the point was in a look at a target."""

    point: ScreenPoint
    target: ScreenPoint
    weight: PerAxis
    """One over the variance."""


def solve(looks: Sequence[Evidence], start: Correction, size: float) -> tuple[Correction, float]:
    """The likeliest correction, and the log of how well it explains the looks.

    Beforehand it is thought to lie about `size` times a usual sitting's change from `start`.
    """
    offsets, gains = size * THRESHOLDS.sitting_offset, min(size, 2) * THRESHOLDS.sitting_gain
    rows = [
        (pair(times(gains, point - MIDDLE)), pair(target - point - start.at(point)), pair(weight))
        for point, target, weight in looks
    ]
    (x, gain_x, log_x), (y, gain_y, log_y) = (
        _line(pair(offsets)[axis], ((lever[axis], miss[axis], weight[axis]) for lever, miss, weight in rows))
        for axis in (0, 1)
    )
    offset, gain = times(offsets, complex(x, y)), times(gains, complex(gain_x, gain_y))
    return Correction(start.offset + offset, start.gain + gain), log_x + log_y


def _line(spread: float, rows: Iterable[tuple[float, float, float]]) -> tuple[float, float, float]:
    """Bayesian regression of each miss on `spread` and its lever, with standard normal weights."""
    a, b, c, u, v, squares = 1.0, 0.0, 1.0, 0.0, 0.0, 0.0
    for lever, miss, weight in rows:
        a, b, c = a + weight * spread**2, b + weight * spread * lever, c + weight * lever**2
        u, v, squares = u + weight * spread * miss, v + weight * lever * miss, squares + weight * miss**2
    determinant = a * c - b * b
    offset, gain = (c * u - b * v) / determinant, (a * v - b * u) / determinant
    return offset, gain, (offset * u + gain * v - squares - math.log(determinant)) / 2


def for_sitting(looks: Sequence[Evidence], before: Correction, postures: float | None) -> Correction:
    """The mean of three stories, by how well each fits: nothing has changed, the usual has, or much has.

    `postures` is how far the person is from where `before` was measured; None if other networks did that.
    """
    unmoved = 0.0 if postures is None else _UNMOVED_LOG_ODDS - _LOG_ODDS_PER_POSTURE * postures
    stories = (
        (solve(looks, before, 0), max(unmoved, _LEAST_LOG_ODDS)),
        (solve(looks, Correction(), 1), 0.0),
        (solve(looks, Correction(), _WIDE), 0.0 if postures is None else _WIDE_LOG_ODDS),
    )
    logs = [log + odds for (_, log), odds in stories]
    return mean([it for (it, _), _ in stories], [math.exp(log - max(logs)) for log in logs])


def mean(corrections: Sequence[Correction], weights: Sequence[float]) -> Correction:
    total = sum(weights)
    return Correction._make(
        sum(weight * it for weight, it in zip(weights, part, strict=True)) / total
        for part in zip(*corrections, strict=True)
    )


def weight_for(spread: PerAxis) -> PerAxis:
    return complex(spread.real**-2, spread.imag**-2)


def follows(points: Sequence[ScreenPoint], targets: Sequence[ScreenPoint], axes: PerAxis) -> bool:
    """Whether the points made the targets' steps, along the `axes` that are 1, whatever their offset."""
    strays = []
    for axis in (0, 1):
        wanted, seen = (np.array([pair(it)[axis] for it in row]) for row in (targets, points))
        if pair(axes)[axis] and (span := np.ptp(wanted)):
            first, last = seen[wanted.argmin()], seen[wanted.argmax()]
            least, most, slack = (pair(it)[axis] for it in (*THRESHOLDS.step_gains, THRESHOLDS.step_slack))
            if not least < (last - first) / span < most:
                return False
            strays.append(((seen - first) / (last - first) - (wanted - wanted.min()) / span) / slack)
    return bool(strays) and bool(np.linalg.norm(strays, axis=0).max() < 1)
