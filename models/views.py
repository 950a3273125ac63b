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


def expose(rng: Rng, patch: Image, *, scale: float, harshness: float) -> Image:
    """The patch, had a camera taken it at `scale`, which is at most 1."""
    if scale < 1:
        soft = cv2.GaussianBlur(patch, (0, 0), 0.25 / scale)
        patch = np.asarray(cv2.resize(soft, None, fx=scale, fy=scale), np.uint8)
    patch = relight(rng, patch, dimmest=0.6 - 0.4 * harshness)
    return degrade(rng, patch, blur=0.5 + harshness, noise=2 + 7 * harshness)


def photograph(rng: Rng, patch: Image, window: Window, *, scale: float, harshness: float) -> Floats:
    """The window's crop of the exposed patch, as a network's input."""
    centre = window.centre * scale + (scale - 1) * (0.5 + 0.5j)
    window = window._replace(centre=centre, step=window.step * scale)
    return standardise(cut(expose(rng, patch, scale=scale, harshness=harshness), window)) * np.float32(STEP)
