"""What a check does for a later sitting, and whether a calibration then keeps its promise."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, permutations
from typing import NamedTuple

import numpy as np

from bench.gaze.error import median_error, misses_in
from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from edge.arrays import Point
from edge.gaze.calibration import Calibration

_TOP_LEFT, _BOTTOM_RIGHT, _MIDDLE = CHECK = ((0.0, 0.0), (1.0, 1.0), (0.45, 0.45))
"""Each stands for the nearest dot. The middle is a little off, so that an even grid has one nearest."""
_OTHER_CORNERS = (1.0, 0.0), (0.0, 1.0), _MIDDLE
_WRONG_LOOKS = (
    (_MIDDLE, _MIDDLE, _MIDDLE),
    (_TOP_LEFT, _TOP_LEFT, _TOP_LEFT),
    (_BOTTOM_RIGHT, _TOP_LEFT, _MIDDLE),
    (_MIDDLE, _TOP_LEFT, _BOTTOM_RIGHT),
    (_MIDDLE, _BOTTOM_RIGHT, _MIDDLE),
    (_TOP_LEFT, _MIDDLE, _MIDDLE),
    (_TOP_LEFT, _BOTTOM_RIGHT, _BOTTOM_RIGHT),
    (_TOP_LEFT, _BOTTOM_RIGHT, (0.0, 1.0)),
    _OTHER_CORNERS,
    ((0.0, 1.0), (1.0, 0.0), _MIDDLE),
    ((0.0, 0.45), (1.0, 0.45), _MIDDLE),
    ((0.45, 0.0), (0.45, 1.0), _MIDDLE),
)
"""Stares, steps in another order or along one axis, and steps that stop short."""


class Later(NamedTuple):
    """Median errors, and shares from 0 to 1."""

    unchecked: float
    recentred: float
    checked: float
    inside: float
    buttons: float
    refused: float
    believed: float


def dots_near(sitting: Sitting, places: Sequence[Point] = CHECK) -> list[Point] | None:
    """None if the sitting lacks one."""
    dots = [min(sitting.targets, key=lambda dot: math.dist(dot, place)) for place in places]
    return dots if max(map(math.dist, dots, places)) < 0.25 else None


def only(sitting: Sitting, dots: Sequence[Point], *, keep: bool = True) -> Sitting:
    kept = [(target in dots) == keep for target in sitting.targets]
    return Sitting(
        sitting.person, list(compress(sitting.samples, kept)), list(compress(sitting.targets, kept))
    )


def checked(
    calibration: Calibration, sitting: Sitting, looks: Sequence[Point] | None = None
) -> Calibration | None:
    """After a check, in which the eyes were on `looks` if not on its dots. None if it is refused.

    A sitting that lacks a corner gives the other two.
    """
    shown = dots_near(sitting) or dots_near(sitting, _OTHER_CORNERS)
    seen = dots_near(sitting, looks) if looks else shown
    if not (shown and seen):
        return None
    pairs = [
        (it, target) for target, dot in zip(shown, seen, strict=True) for it in only(sitting, [dot]).samples
    ]
    try:
        return calibration.checked(*zip(*pairs, strict=True))
    except ValueError:
        return None


def recentred(calibration: Calibration, sitting: Sitting, dot: Point) -> Calibration:
    return calibration.recentred(only(sitting, [dot]).samples, dot)


def later_pairs(sittings: Sequence[Sitting]) -> Iterator[tuple[int, Sitting, list[Point]]]:
    """Each sitting's index, with each other of that person's that has the check's dots, and those dots."""
    for (index, first), (_, second) in permutations(enumerate(sittings), 2):
        if first.person == second.person and (dots := dots_near(second)):
            yield index, second, dots


def later_sittings(sittings: Sequence[Sitting]) -> Later:
    """The check's own dots are not scored. After a refusal the calibration is scored as it was."""
    fits = [Calibration.fit(it.samples, it.targets) for it in sittings]
    misses, inside, refused, believed = [], [], [], []
    for index, sitting, dots in later_pairs(sittings):
        fit, rest = fits[index], only(sitting, dots, keep=False)
        after = checked(fit, sitting)
        misses.append([misses_in(rest, it) for it in (fit, recentred(fit, sitting, dots[-1]), after or fit)])
        inside += (2 * np.abs(misses[-1][-1]) * (fit.grid.columns, fit.grid.rows) < 1).all(axis=1).tolist()
        refused.append(after is None)
        believed += [checked(fit, sitting, it) is not None for it in _WRONG_LOOKS if dots_near(sitting, it)]
    none, one, three = map(median_error, np.concatenate(misses, axis=1))
    buttons = float(np.median([fit.grid.columns * fit.grid.rows for fit in fits]))
    return Later(
        none, one, three, float(np.mean(inside)), buttons, float(np.mean(refused)), float(np.mean(believed))
    )


def harm(sittings: Sequence[Sitting]) -> tuple[float, float]:
    """What a recentre and a check add to the median error, in the sitting that was calibrated.

    The calibration has seen neither the dot that is scored nor those of the check.
    """
    misses = []
    for sitting in sittings:
        if (dots := dots_near(sitting)) and len(set(sitting.targets)) >= 9:
            for dot in set(sitting.targets) - set(dots):
                _, samples, targets = only(sitting, [dot, *dots], keep=False)
                fit = Calibration.fit(samples, targets)
                fits = fit, recentred(fit, sitting, dots[-1]), checked(fit, sitting) or fit
                misses.append([misses_in(only(sitting, [dot]), it) for it in fits])
    none, one, three = map(median_error, np.concatenate(misses, axis=1))
    return one - none, three - none


def later(sets: Sets) -> str:
    """Calibrated in one sitting, and tested in each other of that person's. A check is three of its dots."""
    rows = []
    for name, sittings in (("phone", sets.phone), ("free_head.csv", sets.free_head)):
        for person in (*sorted({it.person for it in sittings}), None):
            it = later_sittings([it for it in sittings if person in (None, it.person)])
            errors = (f"{error:.3f}" for error in it[:3])
            shares = f"{it.inside:.1%}", f"{it.buttons:g}", f"{it.refused:.1%}", f"{it.believed:.2%}"
            rows.append((name, person or "both", *errors, *shares))
    header = "No check", "After a recentre", "After a check", "Inside the button", "Buttons promised"
    return table(("Set", "Person", *header, "Honest checks refused", "Wrong ones believed"), rows)


def needless(sets: Sets) -> str:
    """What a recentre or a check adds to the error in a sitting that was already right."""
    named = {
        "phone": sets.phone,
        "tablet": sets.tablet,
        "36 targets": sets.targets36,
        "free_head.csv": sets.free_head,
    }
    rows = [(name, *(f"{it:+.3f}" for it in harm(sittings))) for name, sittings in named.items()]
    return table(("Set", "A recentre", "A check"), rows)
