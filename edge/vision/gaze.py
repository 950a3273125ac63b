"""Gaze and head pose, from the refiner's features of each eye and a coarse strip of the face.

The strip runs from the brows to the nose, so that a mask does not matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image, Point
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP, Network
from edge.vision.refiner import FEATURES, Reading

STRIP_WH = (64, 40)
STRIP_SPAN = 1.88
STRIP_DROP = 0.14
"""The strip's width, and how far below the eyes its centre lies, in distances between the eyes."""
GAINS = np.array([1.2, 1.2, 80, 60], np.float32)
"""What an output of 1 stands for: the gaze's two tangents, and degrees of yaw and pitch."""
COPIES = 8
"""Each output comes this many times, staggered, so that their mean has finer steps than int8's."""
PER_STEP = np.tile(np.diag(GAINS * (STEP / COPIES)), COPIES)

_UNSEEN = bytes(FEATURES)


class GazeReading(NamedTuple):
    gaze: Point
    """As in `Sample`."""
    yaw_deg: float
    pitch_deg: float


def standardise_strip(
    image: Image, eyes: tuple[complex, complex], out: NDArray[np.int8], *, flipped: bool = False
) -> None:
    """Fill `out` with the strip. Its middle sets brightness and contrast, as the rest may be background."""
    (height, width), across = out.shape, eyes[1] - eyes[0]
    centre = eyes[0] + across * (0.5 + STRIP_DROP * 1j)
    strip = cut(image, Window(centre, across * (STRIP_SPAN / width), (width, height), flipped))
    standardise(strip, out, judged=strip[3 * height // 20 : 7 * height // 10, width // 16 : -width // 16])


class GazeReader:
    def __init__(self) -> None:
        self.network = Network("gaze")
        _, self._features = self.network.inputs.values()

    def read(
        self, image: Image, eyes: tuple[complex, complex], readings: tuple[Reading | None, Reading | None]
    ) -> GazeReading:
        standardise_strip(image, eyes, self.network.input())
        first, second = readings
        features = (first.features if first else _UNSEEN) + (second.features if second else _UNSEEN)
        self._features()[:] = np.frombuffer(features, np.int8)
        x, y, yaw, pitch = (PER_STEP @ self.network.run()[0].ravel()).tolist()
        return GazeReading((x, y), yaw, pitch)
