"""The fitted map from one shape of eye, and a pose, to a screen point."""

import cmath
import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.gaze.geometry import PUPIL_TRAVEL_MM, Pose, Screen, Sight, typical_direction
from edge.gaze.priors import ANYWHERE, HEAD, NEARBY, NOISES, Belief
from edge.gaze.regression import regress

_Directions: TypeAlias = NDArray[np.complex128]
_Mask: TypeAlias = NDArray[np.bool_]

MIN_TARGETS = 5
HEAD_SLACK = (0.12, 0.12, 0.12, 0.12, 0.06, 0.09)
"""How far each of the `HEAD` cues may move, beyond its spread in the calibration, and still be nearby."""
_STRAY_MISSES = 4.0
"""A look is stray when it misses by this many times the median miss, and by `_STRAY_SPAN`."""
_STRAY_SPAN = 0.6
"""Of the targets' standard deviation."""
_MOST_STRAY = 0.2


class Look(NamedTuple):
    """A steady look at one target."""

    target: complex
    sight: Sight


def head_cues(pose: Pose, home: Pose) -> tuple[float, ...]:
    """The `HEAD` cues: turns in radians, the shift in decimetres, and the log of the size."""
    to_home = home.frame_px / pose.frame_px
    turn = pose.facing - home.facing
    shift = (pose.centre * to_home - home.centre) / home.across * 0.63
    change = cmath.log(pose.across * to_home / home.across)
    return turn.real, turn.imag, shift.real, shift.imag, change.real, change.imag


class Mapping:
    """`held_out` has each look's point as predicted without it; `used` is False for the stray ones."""

    def __init__(self, looks: Sequence[Look], home: Pose, screen: Screen) -> None:
        self._home, self._screen = home, screen
        self._rest = complex(*np.mean([look.sight.shape[:2] for look in looks], axis=0))
        rows = np.array([self._cues(sight, head_cues(sight.pose, home)) for _, sight in looks])
        wanted = np.array([screen.direction(target, sight.pose) for target, sight in looks])
        typical = np.array([typical_direction(look.sight) for look in looks])
        self.used = used = np.ones(len(looks), bool)
        spare = min(round(_MOST_STRAY * len(looks)), len(looks) - MIN_TARGETS)
        while True:
            scale = _span(wanted[used]) / _span(typical[used])
            self._nearby, held_out = _fit(NEARBY, rows, wanted, used, scale)
            strays = _strays(held_out - wanted, used, _STRAY_SPAN * float(wanted.std()))[:spare]
            if not len(strays):
                break
            used[strays] = False
            spare -= len(strays)
        self._anywhere, _ = _fit(ANYWHERE, rows, wanted, used, scale)
        self._reach: list[float] = (
            1 / np.hypot(3 * rows[used, -len(HEAD) :].std(axis=0), HEAD_SLACK)
        ).tolist()
        self.held_out = list(map(screen.point, held_out.tolist(), (look.sight.pose for look in looks)))
        self.error = float(np.median(np.abs(np.subtract(self.held_out, [look.target for look in looks]))))

    def point(self, sight: Sight) -> complex:
        head = head_cues(sight.pose, self._home)
        cues = (*self._cues(sight, head), 1.0)
        nearness = 1 / (1 + math.hypot(*map(mul, head, self._reach)) ** 6)
        nearby: complex = sum(map(mul, self._nearby, cues))
        anywhere: complex = sum(map(mul, self._anywhere, cues))
        return self._screen.point(anywhere + nearness * (nearby - anywhere), sight.pose)

    def _cues(self, sight: Sight, head: tuple[float, ...]) -> tuple[float, ...]:
        shape, skew, _ = sight
        x = (shape.pupil_x - self._rest.real) / PUPIL_TRAVEL_MM.real
        y = (shape.pupil_y - self._rest.imag) / PUPIL_TRAVEL_MM.imag
        return (*shape, *skew, x * x, x * y, y * y, *head)


def _span(directions: _Directions) -> float:
    """Mostly sideways, where the eye's geometry differs least from one person to the next."""
    return math.sqrt(directions.real.var() + 0.2 * directions.imag.var() + 1e-6)


def _fit(
    beliefs: tuple[Belief, Belief], rows: Floats, wanted: _Directions, used: _Mask, scale: float
) -> tuple[list[complex], _Directions]:
    """The weights, intercept last, and each row's held-out direction.

    `scale` is how much larger the screen is assumed to be than the eyes' movement shows it is.
    """
    x, y = (
        regress(rows[used], values, belief.priors(rows[used], float(values.std())), NOISES)
        for belief, values in zip(
            beliefs, (wanted[used].real / scale, wanted[used].imag / scale), strict=True
        )
    )
    weights = (np.append(x.weights, x.intercept) + 1j * np.append(y.weights, y.intercept)) * scale
    held_out = rows @ weights[:-1] + weights[-1]
    held_out[used] = (x.held_out + 1j * y.held_out) * scale
    return weights.tolist(), held_out


def _strays(misses: _Directions, used: _Mask, least: float) -> NDArray[np.intp]:
    """The worst of the rows that miss by far more than the rest, worst first."""
    sizes = np.abs(misses) * used
    limit = max(_STRAY_MISSES * float(np.median(sizes[used])), least, 0.7 * sizes.max())
    return np.argsort(-sizes)[: np.count_nonzero(sizes > limit)]
