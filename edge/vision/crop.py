"""Levelled crops of a frame, for training and for inference.

A point is a complex number x + iy, so that turning and scaling are one multiplication.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image

_MAX_OVERSAMPLING = 3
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


def cut(image: Image, window: Window, *, oversampling: int = _MAX_OVERSAMPLING) -> Image:
    """The window's pixels in grey, at a cost that does not grow with the frame.

    Where the frame is finer than the crop, several samples a pixel are averaged, which keeps
    aliasing and sensor noise out of the result.
    """
    width, height = window.size_wh
    factor = max(1, min(oversampling, int(abs(window.step) + 0.7)))
    step = window.step / factor
    right, down = -step if window.flipped else step, step * 1j
    origin = window.centre - (right * (width * factor - 1) + down * (height * factor - 1)) / 2
    matrix = np.array(((right.real, down.real, origin.real), (right.imag, down.imag, origin.imag)))
    crop = cv2.warpAffine(
        image,
        matrix,
        (width * factor, height * factor),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if crop.ndim == 3:
        crop = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
    if factor > 1:
        crop = cv2.resize(crop, window.size_wh, interpolation=cv2.INTER_AREA)
    return crop  # type: ignore[return-value]


def standardise(
    crop: Image, out: NDArray[np.int8] | None = None, *, judged: Image | None = None
) -> NDArray[np.int8]:
    """The crop as a network's int8 input: zero mean, and four deviations to either end.

    `judged` is the part to take those from, if not the whole.
    """
    mean, deviation = cv2.meanStdDev(crop if judged is None else judged)
    gain = 128 / _DEVIATIONS / (deviation.item() + _FLAT_LEVELS)
    return cv2.addWeighted(crop, gain, crop, 0, -gain * mean.item(), out, cv2.CV_8S)  # type: ignore[return-value]
