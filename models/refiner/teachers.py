"""The larger refiner and gaze network of an earlier release, which label pictures for the small ones."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image
from edge.vision.gaze import PER_STEP, STRIP_SPAN, standardise_strip
from edge.vision.network import Network
from edge.vision.refiner import LANDMARKS, Refiner
from models.examples import Example

Eyes: TypeAlias = tuple[complex, complex]

_CELL_PX = 4
_SHIFT = (0.5 + 0.5j) * STRIP_SPAN / 128
"""Half a pixel of the teacher's strip."""
_MOVES = ((0, 0), (0.02j, -0.025 + 0.01j), (-0.015 - 0.015j, 0.02 - 0.02j))
"""Of each crop, in distances between the eyes. A mean over these is steadier than one answer."""
_AGREED = 0.07
"""Where the refiner and the labeller are further apart, in distances between the eyes, both are guessing."""


class Teachers:
    def __init__(self, folder: Path) -> None:
        self._refiner, self._gaze = Refiner(folder, _CELL_PX), Network("gaze", folder=folder)

    def eyes(self, image: Image, eyes: Eyes, looks: int) -> tuple[NDArray[np.complex128], Floats]:
        """Each eye's points and log odds, as in `Reading`."""
        first, second = eyes
        moved = ((first + a * (second - first), second + b * (second - first)) for a, b in _MOVES[:looks])
        found = np.mean([[eye[:-1] for eye in self._refiner.read(image, it)] for it in moved], axis=0)
        return found[:, :LANDMARKS], found[:, LANDMARKS:].real

    def points(self, face: Example, looks: int = len(_MOVES)) -> Floats:
        """As in `Example.points`. An eye that the refiner puts far from its label keeps the label."""
        points = self.eyes(face.image, face.eyes, looks)[0][..., None].view(float)
        agreed = np.linalg.norm(points - face.points, axis=2).mean(axis=1) < _AGREED * face.size
        return np.where(agreed[:, None, None], points, face.points)

    def pose(self, image: Image, eyes: Eyes) -> Floats:
        """The gaze and the head's angles, as the mean of the answers for a strip and its mirror image."""
        shift, answers = _SHIFT * (eyes[1] - eyes[0]), []
        for sign in (1, -1):
            moved = eyes[0] + sign * shift, eyes[1] + sign * shift
            standardise_strip(image, moved, self._gaze.input(), flipped=sign < 0)
            answers.append(PER_STEP @ self._gaze.run()[0].ravel() * (sign, 1, sign, 1))
        return np.asarray(np.mean(answers, axis=0))

    def posed(self, face: Example) -> Example:
        gaze, head_deg = self.pose(face.image, face.eyes).reshape(2, 2)
        return replace(face, gaze=gaze, head_deg=head_deg)
