"""Drawing at sub-pixel positions, and smooth random fields."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image

Rng: TypeAlias = np.random.Generator

_SHIFT = 4


def _fixed(points: Floats) -> list[NDArray[np.int32]]:
    return [np.rint(points * (1 << _SHIFT)).astype(np.int32)]


def stroke(image: Image, points: Floats, grey: float, width: float, *, closed: bool = False) -> None:
    cv2.polylines(image, _fixed(points), closed, (grey,), max(1, round(width)), cv2.LINE_AA, _SHIFT)


def fill(image: Image, points: Floats, grey: float) -> None:
    cv2.fillPoly(image, _fixed(points), (grey,), cv2.LINE_AA, _SHIFT)


def blend(image: Image, layer: Image | Floats | float, mask: Image | Floats, opacity: float = 1) -> None:
    """Lay `layer` over the image where `mask` (0 to 255) says so."""
    under = image.astype(np.float32)
    under += (layer - under) * (mask * np.float32(opacity / 255))
    image[:] = under.clip(0, 255)


def field(rng: Rng, shape: tuple[int, ...], cells: int) -> Floats:
    """Smooth noise of about unit deviation, with `cells` bumps across."""
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), np.float32)


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
