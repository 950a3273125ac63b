"""The crop and the decoding of the U-Net as its paper has it."""

import numpy as np
from numpy.typing import NDArray

from edge.vision.crop import Window

SIDE = 32
_EYE_WIDTHS = 1.25


def paper_window(outer: complex, inner: complex, *, flipped: bool) -> Window:
    across = outer - inner if flipped else inner - outer
    return Window((outer + inner) / 2, across * _EYE_WIDTHS / SIDE, (SIDE, SIDE), flipped)


def brightest_point(heat: NDArray[np.int8]) -> complex:
    """As an offset from the crop's centre."""
    y, x = divmod(int(heat.argmax()), SIDE)
    return complex(x, y) - (SIDE - 1) * (0.5 + 0.5j)
