"""Photographs and renders in one form, with what is known of their eyes."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image
from models.faces import OPEN, SHUT, UNCLEAR, Face, similarity
from models.paint.camera import smear
from models.paint.canvas import Rng, Wearer, share_of_eye
from models.paint.cover import dazzle

_OPEN_MM, _HALF_SHUT_OPEN_MM, _SHUT_MM = 1.2, 2.0, 0.4
"""How much of a rendered eyeball shows. A lid on its way down looks like a shut one for longer."""
_HIDING_VEIL = (0.45, 0.75)
_HIDING_SMEAR = (0.14, 0.28)
"""From what leaves an eye's state clear, to what hides it. A smear is in distances between the eyes."""


@dataclass(frozen=True)
class Example:
    image: Image
    points: Floats
    """For each eye: the pupil, the outer and inner corners, and the upper and lower lids."""
    head_deg: Floats
    shut: NDArray[np.int64]
    hidden: Floats
    """For each eye, from 0 to 1: that it cannot be told whether it is open."""
    covered: NDArray[np.bool_]
    """That something solid is in front of it."""
    gaze: Floats | None = None
    """Known for a render, and taught for a photograph."""
    is_render: bool = False

    @classmethod
    def photographed(cls, image: Image, face: Face) -> Self:
        points = np.concatenate([face.pupils[:, None], face.lids[:, [0, 8, 4, 12]]], axis=1, dtype=np.float64)
        shut = np.array(face.shut)
        # The labeller leaves a shut eye's lids a little apart.
        points[shut == SHUT, 3:] = points[shut == SHUT, 3:].mean(axis=1, keepdims=True)
        return cls(image, points, face.head_deg[:2], shut, np.zeros(2), np.zeros(2, bool))

    @classmethod
    def rendered(cls, view: np.void) -> Self:
        opening, closure = view["opening_mm"], view["closure"]
        is_open = opening > np.where(closure > 0, _HALF_SHUT_OPEN_MM, _OPEN_MM)
        shut = np.where(is_open, OPEN, np.where((closure > 0.9) & (opening < _SHUT_MM), SHUT, UNCLEAR))
        hidden = np.interp(view["hidden"], _HIDING_VEIL, (0, 1))
        covered = view["hand"] & (view["hidden"] > 0.9)
        return cls(view["image"], view["points"], view["head_deg"], shut, hidden, covered, view["gaze"], True)

    @property
    def centres(self) -> Floats:
        return (self.points[:, 1] + self.points[:, 2]) / 2

    @property
    def eyes(self) -> tuple[complex, complex]:
        first, second = (self.centres @ (1, 1j)).tolist()
        return first, second

    @property
    def size(self) -> float:
        first, second = self.eyes
        return abs(second - first) / float(np.cos(np.radians(min(55, abs(self.head_deg[0])))))

    def levelled(self, middle: complex, *, apart_px: float, size_wh: tuple[int, int], mirror: bool) -> Self:
        """A patch in which the eyes are level. `middle` is in their distances, from between them."""
        first, second = self.eyes
        across, turn = second - first, cmath.phase(second - first)
        anchor = (first + second) / 2 + across * (-middle.conjugate() if mirror else middle)
        source, target = np.array([anchor.real, anchor.imag]), np.divide(size_wh, 2)
        matrix = similarity(source, target, apart_px / abs(across), turn if mirror else -turn, mirror)
        patch = cv2.warpAffine(
            self.image, matrix, size_wh, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        order, sign = (np.s_[::-1], (-1, 1)) if mirror else (np.s_[:], (1, 1))
        return type(self)(
            np.asarray(patch, np.uint8),
            self.points[order] @ matrix[:, :2].T + matrix[:, 2],
            self.head_deg * sign,
            self.shut[order],
            self.hidden[order],
            self.covered[order],
            None if self.gaze is None else self.gaze * sign,
            self.is_render,
        )

    def dazzled(self, rng: Rng, glare: Callable[[Rng, Image, Wearer], Floats] = dazzle) -> Self:
        image = self.image.copy()
        veil = glare(rng, image, self)
        hidden = np.interp([share_of_eye(veil, eye) for eye in self.points], _HIDING_VEIL, (0, 1))
        return replace(self, image=image, hidden=np.maximum(self.hidden, hidden))

    def smeared(self, rng: Rng) -> Self:
        length = rng.uniform(0.03, 0.45)
        direction = cmath.rect(1, rng.normal(0, 0.15) if rng.random() < 0.4 else rng.uniform(0, np.pi))
        # An eye is less high than wide, so a smear up and down hides it sooner.
        hidden = np.interp(length * (1 + 0.5 * abs(direction.imag)), _HIDING_SMEAR, (0, 1))
        image = smear(self.image, direction * length * self.size)
        return replace(self, image=image, hidden=np.maximum(self.hidden, hidden))
