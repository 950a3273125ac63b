"""Arithmetic on each axis apart, for points and sizes that are held as x + iy."""

import math
from collections.abc import Sequence
from statistics import median

from edge.sample import Point


def middle(points: Sequence[complex]) -> complex:
    """The median on each axis."""
    return complex(median([point.real for point in points]), median([point.imag for point in points]))


def times(first: complex, second: complex) -> complex:
    return complex(first.real * second.real, first.imag * second.imag)


def over(first: complex, second: complex) -> complex:
    return complex(first.real / second.real, first.imag / second.imag)


def sizes(point: complex) -> complex:
    return complex(abs(point.real), abs(point.imag))


def clipped(point: complex, most: complex) -> complex:
    return complex(max(-most.real, min(most.real, point.real)), max(-most.imag, min(most.imag, point.imag)))


def within(point: complex, most: complex) -> bool:
    return abs(point.real) <= most.real and abs(point.imag) <= most.imag


def pair(point: complex) -> Point:
    return point.real, point.imag


def larger(first: complex, second: complex) -> complex:
    return complex(max(first.real, second.real), max(first.imag, second.imag))


def together(first: complex, second: complex) -> complex:
    """Of two independent errors."""
    return complex(math.hypot(first.real, second.real), math.hypot(first.imag, second.imag))
