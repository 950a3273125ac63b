"""What a camera and an imperfect tracker would make of a picture of a face."""

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP
from models.paint.camera import degrade, relight
from models.paint.canvas import Rng


def as_points(xy: Floats) -> list[complex]:
    return [complex(x, y) for x, y in xy.tolist()]


def photograph(
    rng: Rng, patch: Image, window: Window, *, scale: float, harshness: float, judged: tuple[slice, ...] = ()
) -> Floats:
    """The window's crop as a network's input, had a camera taken the patch at `scale`."""
    if scale < 1:
        soft = cv2.GaussianBlur(patch, (0, 0), 0.25 / scale)
        patch = np.asarray(cv2.resize(soft, None, fx=scale, fy=scale), np.uint8)
        window = window._replace(
            centre=window.centre * scale + (scale - 1) * (0.5 + 0.5j), step=window.step * scale
        )
    patch = relight(rng, patch, dimmest=0.6 - 0.4 * harshness)
    patch = degrade(rng, patch, blur=0.5 + harshness, noise=2 + 7 * harshness)
    crop = cut(patch, window)
    return standardise(crop, judged=crop[judged]) * np.float32(STEP)
