"""Real faces' gaze errors, moved by their angles to a 530 × 300 mm screen at 60 cm."""

import math
import random
from statistics import median
from typing import NamedTuple

import numpy as np

from bench.gaze.checks import checked, later_pairs, only
from bench.gaze.error import held_out, misses_in
from bench.gaze.sets import Sitting
from edge.arrays import Floats, Point
from edge.gaze.calibration import Calibration
from edge.gaze.grid import grid_for, later_errors
from edge.protocol.state import Grid

SCREEN_MM, DISTANCE_MM = (530, 300), 600
_PUPILS_APART_MM = 63


class Setup(NamedTuple):
    """Where a set was recorded."""

    screen_mm: tuple[float, float]
    fov_deg: float


TABLET = Setup((197, 263), 56)
PHONE = Setup((70, 150), 70)
"""The set gives no lens. This is a usual front camera's, and puts the faces 29 to 48 cm away."""


class Errors(NamedTuple):
    """One sitting's, as shares of the large screen."""

    expected: complex
    """What its calibration reports for each axis."""
    targets: Floats
    misses: Floats

    @property
    def grid(self) -> Grid:
        return grid_for(later_errors(self.expected))

    def near(self, point: Point, rng: random.Random) -> Point:
        """The miss of one frame in which the person looked at the dot nearest this point."""
        apart = np.hypot(*(self.targets - point).T)
        across, down = self.misses[rng.choice(np.flatnonzero(apart <= apart.min() + 1e-6).tolist())]
        return float(across), float(down)


def _scale(sitting: Sitting, setup: Setup) -> Floats:
    """From shares of the set's screen to shares of the large one. The pupils' spacing gives the distance."""
    widths = [
        math.dist((it.left.x, it.left.y), (it.right.x, it.right.y)) / max(it.width, it.height)
        for it in sitting.samples
        if it.left and it.right
    ]
    distance_mm = _PUPILS_APART_MM / (2 * math.tan(math.radians(setup.fov_deg / 2)) * median(widths))
    return np.asarray(np.divide(setup.screen_mm, SCREEN_MM) * DISTANCE_MM / distance_mm)


def _errors(calibration: Calibration, targets: list[Point], misses: Floats, scale: Floats) -> Errors:
    errors, answered = calibration.mapping.errors, np.isfinite(misses).all(axis=1)
    expected = complex(*((errors.real, errors.imag) * scale))
    return Errors(expected, np.array(targets)[answered], misses[answered] * scale)


def within_sitting(sittings: list[Sitting], setup: Setup) -> list[Errors]:
    """Each dot's, by a calibration on the others."""
    return [
        _errors(
            Calibration.fit(it.samples, it.targets),
            sorted(it.targets, key=it.targets.index),
            held_out([it], Calibration.fit),
            _scale(it, setup),
        )
        for it in sittings
    ]


def after_check(sittings: list[Sitting], setup: Setup) -> list[Errors]:
    """Each sitting's, by a calibration in each other that is checked on three dots, which are then left out.

    A check that is refused leaves the calibration as it was.
    """
    found, fits = [], [Calibration.fit(it.samples, it.targets) for it in sittings]
    for index, later, dots in later_pairs(sittings):
        made, others = fits[index], only(later, dots, keep=False)
        misses = misses_in(others, checked(made, later) or made)
        found.append(_errors(made, others.targets, misses, _scale(later, setup)))
    return found
