"""Shut the eyes of a level face, and leave the rest of it as it is."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image
from models.paint.canvas import Rng


def shut_eyes(rng: Rng, image: Image, points: NDArray[np.complex64]) -> Image:
    """Draw each upper lid down to the lower one. `points` has each eye's five landmarks."""
    ys, xs = (np.asarray(it, np.float32) for it in np.indices(image.shape))
    lid_widths, lash_widths = rng.uniform((0.1, -0.06), (0.4, 0.03))
    for _, outer, inner, upper, lower in points.tolist():
        width = abs(inner - outer)
        along = (xs[0] - outer.real) / (inner.real - outer.real or 1)
        line = outer.imag + along * (inner.imag - outer.imag)
        arch = (1 - ((along - 0.5) / 0.6) ** 2).clip(0)
        middle = (outer.imag + inner.imag) / 2
        top, bottom = (line + arch * (it.imag - middle) for it in (upper, lower))
        start, lash = top - lid_widths * width, top + lash_widths * width * arch
        stretched = start + (ys - start) * (lash - start) / np.maximum(bottom - start, 1)
        ys = np.where((ys > start) & (ys < bottom) & (arch > 0), stretched, ys).astype(np.float32)
    return np.asarray(cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.uint8)
