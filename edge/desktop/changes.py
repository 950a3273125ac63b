"""Whether the screen around a point is still what a picture showed. Lengths are in scaled pixels."""

import numpy as np

from edge.arrays import Image
from edge.client.bridges.steady import Point

RADII_PX = (24, 96, 384, 100_000)
"""The target, its surroundings, and ever more of the screen while all that is blank."""
LEVELS = 10
"""Pixels differ if a colour does by more than this."""
CARET_PX, DETAIL_PX = 60, 400
"""As many pixels as a text cursor may change, and as many on edges as tell one place from another."""
CHANGED_SHARE = 0.25
"""Of the pixels on edges. Moving by one pixel changes nearly all of them."""


def differs(before: Image, after: Image, point: Point, scale: float) -> bool:
    """`scale` is the number of the pictures' pixels in a scaled one."""
    if before.shape != after.shape:
        return True
    for radius in RADII_PX:
        old, new = _around(before, point, radius * scale), _around(after, point, radius * scale)
        detail = (_unlike(old[1:], old[:-1]) + _unlike(old[:, 1:], old[:, :-1])) / scale
        if _unlike(old, new) / scale**2 > max(CHANGED_SHARE * detail, CARET_PX):
            return True
        if radius > RADII_PX[0] and detail >= DETAIL_PX:
            break
    return False


def moves(before: Image, after: Image, point: Point, scale: float) -> bool:
    """Whether more than a text cursor stirs near the point, between two pictures a moment apart."""
    old, new = (_around(picture, point, RADII_PX[2] * scale) for picture in (before, after))
    return old.shape == new.shape and _unlike(old, new) / scale**2 > CARET_PX


def _around(picture: Image, point: Point, radius: float) -> Image:
    row, column, reach = int(point[1] * picture.shape[0]), int(point[0] * picture.shape[1]), round(radius)
    return picture[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach]


def _unlike(first: Image, second: Image) -> int:
    return int((np.maximum(first, second) - np.minimum(first, second) > LEVELS).any(axis=2).sum())
