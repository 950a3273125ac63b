"""From the source's frame to the upright one."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Image
from edge.vision.place import Place


def upright(image: Image, rotation: int) -> Image:
    """The frame turned clockwise by `rotation`, for display. Tracking turns only its results."""
    return np.ascontiguousarray(np.rot90(image, -rotation // 90))


class Area(NamedTuple):
    """Whole pixels of a frame."""

    left: int
    top: int
    width: int
    height: int

    def holds(self, point: complex) -> bool:
        return 0 <= point.real - self.left < self.width and 0 <= point.imag - self.top < self.height


class Orientation:
    """Maps the points of one size of source frame, as x + iy."""

    def __init__(self, shape: tuple[int, ...], rotation: int) -> None:
        self.source_hw = height, width = shape[0], shape[1]
        self.width, self.height = (height, width) if rotation % 180 else (width, height)
        self.turn = (1, 1j, -1, -1j)[rotation // 90]
        self._shift = (
            complex(self.width - 1, self.height - 1) - complex(width - 1, height - 1) * self.turn
        ) / 2
        self._corner = Place(self._shift, 1).in_shares(self.width, self.height)

    def to_upright(self, point: complex) -> complex:
        return point * self.turn + self._shift

    def to_source(self, point: complex) -> complex:
        return (point - self._shift) / self.turn

    def to_shares(self, place: Place) -> Place:
        """A place in the source's pixels, in shares of the upright frame."""
        corner, pixel = self._corner
        return Place(corner + place.centre * self.turn * pixel, place.size * pixel)

    def from_shares(self, place: Place) -> Place:
        centre, size = place.in_pixels(self.width, self.height)
        return Place(self.to_source(centre), size)

    def area(self, region: tuple[float, float, float, float] | None, margin: float) -> Area:
        """The source's pixels in a region of the upright frame, widened by a share of the frame."""
        x, y, width, height = region or (0, 0, 1, 1)
        a, b = (
            self.to_source(
                complex(min(max(u, 0), 1) * (self.width - 1), min(max(v, 0), 1) * (self.height - 1))
            )
            for u, v in ((x - margin, y - margin), (x + width + margin, y + height + margin))
        )
        left, top = min(a.real, b.real), min(a.imag, b.imag)
        return Area(int(left), int(top), int(abs(b.real - a.real)) + 1, int(abs(b.imag - a.imag)) + 1)
