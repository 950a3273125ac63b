"""What comes between a camera and the eyes. Each takes a grey picture and its two pupils."""

import cmath
import math
from collections.abc import Callable

import cv2
import numpy as np

from edge.arrays import Image

Pupils = tuple[complex, complex]


def glare(image: Image, pupils: Pupils) -> Image:
    covered = image.copy()
    for pupil in pupils:
        _ellipse(covered, pupil, pupils, (0.4, 0.24), 255)
    return np.asarray(cv2.addWeighted(covered, 0.85, image, 0.15, 0))


def fist(image: Image, pupils: Pupils) -> Image:
    """Over the first eye, in the colour of the cheek, with lines between the fingers."""
    across, covered = pupils[0] - pupils[1], image.copy()
    cheek = pupils[0] + 0.5j * abs(across)
    skin = int(cv2.getRectSubPix(image, (9, 9), (cheek.real, cheek.imag)).mean())
    for finger in (-1.5, -0.5, 0.5, 1.5):
        for size, level in (((0.26, 0.9), skin * 2 // 3), ((0.2, 0.84), skin)):
            _ellipse(covered, pupils[0] + 0.2 * finger * across, pupils, size, level)
    return covered


def hands(image: Image, pupils: Pupils) -> Image:
    return fist(fist(image, pupils), (pupils[1], pupils[0]))


def blur(image: Image, pupils: Pupils, *, across: bool) -> Image:
    length = round(0.35 * abs(pupils[0] - pupils[1]))
    return np.asarray(cv2.blur(image, (length, 1) if across else (1, length)))


def beside(image: Image, pupils: Pupils, other: Image, its_pupils: Pupils, scale: float) -> Image:
    """With the face of `other` next to this one, `scale` times as large."""
    size, middle = abs(pupils[0] - pupils[1]), sum(pupils) / 2
    zoom = scale * size / abs(its_pupils[0] - its_pupils[1])
    place = middle + math.copysign((1.1 + 1.1 * scale) * size, image.shape[1] / 2 - middle.real)
    shift = place - zoom * sum(its_pupils) / 2
    moved = cv2.warpAffine(other, np.array([[zoom, 0, shift.real], [0, zoom, shift.imag]]), image.shape[::-1])
    mask = np.zeros_like(image)
    _ellipse(mask, place + 0.3j * scale * size, pupils, (2.4 * scale, 3.4 * scale), 1)
    return np.where(mask, moved, image).astype(np.uint8)


def _ellipse(image: Image, centre: complex, pupils: Pupils, size: tuple[float, float], level: int) -> None:
    """`size` is in distances between the pupils."""
    length, angle = cmath.polar(pupils[0] - pupils[1])
    box = (centre.real, centre.imag), (size[0] * length, size[1] * length), math.degrees(angle)
    cv2.ellipse(image, box, (level,), -1)


UPSETS: dict[str, Callable[[Image, Pupils], Image]] = {
    "Glare on both eyes": glare,
    "Blur across": lambda image, pupils: blur(image, pupils, across=True),
    "Blur up and down": lambda image, pupils: blur(image, pupils, across=False),
    "A fist on one eye": fist,
    "Hands on both": hands,
    "A tenth of the light": lambda image, _: np.asarray(cv2.convertScaleAbs(image, alpha=0.1)),
    "Four times the light": lambda image, _: np.asarray(cv2.convertScaleAbs(image, alpha=4)),
}
