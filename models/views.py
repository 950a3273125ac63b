"""What a camera and an imperfect tracker would make of a picture of a face."""

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP
from models.faces import Face, similarity
from models.paint.camera import degrade, relight
from models.paint.canvas import Rng


def as_points(xy: Floats) -> list[complex]:
    return [complex(x, y) for x, y in xy.tolist()]


def levelled(
    image: Image, face: Face, anchor: Floats, *, apart_px: float, size_wh: tuple[int, int], mirror: bool
) -> tuple[Image, Face]:
    """A patch around `anchor`, in which the eyes are level and `apart_px` apart."""
    right, left = as_points(face.centres)
    turn = float(np.angle(left - right))
    scale = apart_px / abs(left - right)
    matrix = similarity(anchor, np.divide(size_wh, 2), scale, turn if mirror else -turn, mirror)
    patch = cv2.warpAffine(image, matrix, size_wh, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(patch, np.uint8), face.warped(matrix)


def photograph(rng: Rng, patch: Image, window: Window, *, scale: float, harshness: float) -> Floats:
    """The window's crop as a network's input, had a camera taken the patch at `scale`."""
    if scale < 1:
        soft = cv2.GaussianBlur(patch, (0, 0), 0.25 / scale)
        patch = np.asarray(cv2.resize(soft, None, fx=scale, fy=scale), np.uint8)
        window = window._replace(
            centre=window.centre * scale + (scale - 1) * (0.5 + 0.5j), step=window.step * scale
        )
    patch = relight(rng, patch, dimmest=0.6 - 0.4 * harshness)
    patch = degrade(rng, patch, blur=0.5 + harshness, noise=2 + 7 * harshness)
    return standardise(cut(patch, window)) * np.float32(STEP)
