"""Drawing at sub-pixel positions, and smooth random fields."""

from typing import Protocol, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image

Rng: TypeAlias = np.random.Generator

_SHIFT = 4
_ALONG, _ACROSS = (grid.reshape(-1, 1) for grid in np.mgrid[0.2:0.8:7j, -0.1:0.1:3j])


class Wearer(Protocol):
    """As much of a labelled face as it takes to put something on it."""

    @property
    def centres(self) -> Floats: ...

    @property
    def size(self) -> float: ...

    @property
    def head_deg(self) -> Floats: ...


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


def share_of_eye(veil: Floats, points: Floats) -> float:
    """The veil's mean over the middle of the eye with these five points."""
    _, outer, inner, upper, lower = points
    width = inner - outer
    places = (upper + lower) / 2 + (_ALONG - 0.5) * width + _ACROSS * (-width[1], width[0])
    x, y = np.rint(places).astype(int).clip(0, (veil.shape[1] - 1, len(veil) - 1)).T
    return float(veil[y, x].mean())
