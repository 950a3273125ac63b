"""Levelled crops of a frame, for training and for inference.

A point is a complex number x + iy, so that turning and scaling are one multiplication.
"""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image

_LONGEST_STEP = 1.8
"""In pixels. A longer one would skip some, and a shorter limit would blur."""
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_DEVIATIONS = 4
_FLAT_LEVELS = 1.5


class Window(NamedTuple):
    """Where a crop lies in a frame."""

    centre: complex
    step: complex
    """The move in the frame for one crop pixel to the right, before any flip."""
    size_wh: tuple[int, int]
    flipped: bool = False

    def to_frame(self, offset: complex) -> complex:
        """The frame point at `offset` crop pixels from the crop's centre."""
        return self.centre + self.step * (-offset.conjugate() if self.flipped else offset)

    def to_crop(self, point: complex) -> complex:
        offset = (point - self.centre) / self.step
        return -offset.conjugate() if self.flipped else offset


def cut(image: Image, window: Window) -> Image:
    """The window's pixels in grey, at a cost that hardly grows with the frame.

    Where the frame is finer than the crop, its pixels are averaged first, which keeps aliasing and sensor
    noise out of the result.
    """
    centre, step, (width, height), flipped = window
    if abs(step) >= _LONGEST_STEP:
        image, centre, step = _reduced(image, window)
    right, down = -step if flipped else step, step * 1j
    origin = centre - (right * (width - 1) + down * (height - 1)) / 2
    matrix = np.array(((right.real, down.real, origin.real), (right.imag, down.imag, origin.imag)))
    return grey(cv2.warpAffine(image, matrix, (width, height), None, _WARP, cv2.BORDER_REPLICATE))


def grey(image: Any) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image  # type: ignore[no-any-return]


def shrink(image: Image, size_wh: tuple[int, int]) -> Image:
    """The image in grey at another size, at a cost that depends on that size alone."""
    if image.shape[1] > 2.5 * size_wh[0]:
        image = cv2.resize(image, (2 * size_wh[0], 2 * size_wh[1]))  # type: ignore[assignment]
    return grey(cv2.resize(image, size_wh))


def _reduced(image: Image, window: Window) -> tuple[Image, complex, complex]:
    """The part that holds the window, in grey and halved as often as it takes; and the window's place there.

    It is halved on a grid that is fixed to the frame, so a still face gives the same pixels.
    """
    centre, step, (width, height), _ = window
    rows, columns = image.shape[:2]
    factor = min(1 << math.frexp(abs(step) / _LONGEST_STEP)[1], rows, columns)
    across, down = abs(step.real), abs(step.imag)
    left, right = _blocks(centre.real, width * across + height * down, columns, factor)
    top, bottom = _blocks(centre.imag, width * down + height * across, rows, factor)
    part = image[top * factor : bottom * factor, left * factor : right * factor]
    small = shrink(part, (right - left, bottom - top))
    return small, (centre + 0.5 + 0.5j) / factor - complex(left + 0.5, top + 0.5), step / factor


def _blocks(middle: float, length: float, side: int, factor: int) -> tuple[int, int]:
    """The first block and the end of those that a span touches, with one to spare, and at least one."""
    count = side // factor
    first = min(max(int((middle - length / 2) / factor) - 1, 0), count - 1)
    return first, min(max(int((middle + length / 2) / factor) + 2, first + 1), count)


def standardise(
    crop: Image, out: NDArray[np.int8] | None = None, *, judged: Image | None = None
) -> NDArray[np.int8]:
    """The crop as a network's int8 input: zero mean, and four deviations to either end.

    `judged` is the part to take those from, if not the whole.
    """
    mean, deviation = cv2.meanStdDev(crop if judged is None else judged)
    gain = 128 / _DEVIATIONS / (deviation.item() + _FLAT_LEVELS)
    return cv2.addWeighted(crop, gain, crop, 0, -gain * mean.item(), out, cv2.CV_8S)  # type: ignore[return-value]
