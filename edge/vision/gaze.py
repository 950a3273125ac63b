"""Gaze and head pose from a strip that runs from the brows to the nose, so that a mask does not matter."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Image, Point
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP, Network

STRIP_WH = (128, 80)
APART_PX = 68
EYES_ABOVE_MIDDLE_PX = 9.5
JUDGED = np.s_[12:56, 8:120]
"""The part of the strip that sets its brightness and contrast. The rest may be background."""
GAINS = np.array([1.2, 1.2, 80, 60], np.float32)
"""What an output of 1 stands for: the gaze's two tangents, and degrees of yaw and pitch."""
COPIES = 8
"""Each output comes this many times, staggered, so that their mean has finer steps than int8's."""

_PER_STEP = np.tile(np.diag(GAINS * (STEP / COPIES)), COPIES)


class GazeReading(NamedTuple):
    gaze: Point
    """As in `Sample`."""
    yaw_deg: float
    pitch_deg: float
    level: float
    """The mean grey level around the eyes."""


def strip_window(eyes: tuple[complex, complex]) -> Window:
    step = (eyes[1] - eyes[0]) / APART_PX
    return Window((eyes[0] + eyes[1]) / 2 + step * (EYES_ABOVE_MIDDLE_PX * 1j), step, STRIP_WH)


class GazeReader:
    def __init__(self) -> None:
        self.network = Network("gaze")

    def read(self, image: Image, eyes: tuple[complex, complex]) -> GazeReading:
        strip = cut(image, strip_window(eyes))
        eyes_part = strip[JUDGED]
        standardise(strip, self.network.input(), judged=eyes_part)
        x, y, yaw, pitch = (_PER_STEP @ self.network.run()[0].ravel()).tolist()
        return GazeReading((x, y), yaw, pitch, cv2.mean(eyes_part)[0])
