"""From the source's frame to the upright one."""

import numpy as np

from edge.arrays import Image


def upright(image: Image, rotation: int) -> Image:
    """The frame turned clockwise by `rotation`, for display. Tracking turns only its results."""
    return np.ascontiguousarray(np.rot90(image, -rotation // 90))


class Orientation:
    """Maps the points of one size of source frame, as x + iy."""

    def __init__(self, shape: tuple[int, ...], rotation: int) -> None:
        self.source_hw = height, width = shape[0], shape[1]
        self.width, self.height = (height, width) if rotation % 180 else (width, height)
        self.turn = (1, 1j, -1, -1j)[rotation // 90]
        self._shift = (
            complex(self.width - 1, self.height - 1) - complex(width - 1, height - 1) * self.turn
        ) / 2

    def to_upright(self, point: complex) -> complex:
        return point * self.turn + self._shift

    def to_source(self, point: complex) -> complex:
        return (point - self._shift) / self.turn
