"""Eye points and head angles by the networks of 0.1.0, for a calibration that was made with them.

Two refiners place one person's eye points up to 0.2 mm apart, in a way that differs from face to face. That
is a fifth of a screen, and a profile holds no pictures from which to measure its samples again.
"""

import cv2
import numpy as np

from edge.arrays import Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.follower import Face
from edge.vision.head import head_window
from edge.vision.network import STEP, Network
from edge.vision.refiner import LANDMARKS, Reading, Refiner

_YAW_GAIN_DEG, _PITCH_GAIN_DEG = 64.0, 40.0


class FirstModels:
    def __init__(self) -> None:
        self._refiner, self._head = Refiner("first-refiner", _cut), Network("first-head")

    def measure(self, image: Image, face: Face) -> Face:
        """The same face. Whether an eye is seen or shut stays as it was read."""
        *points, _ = self._refiner.landmarks(image, face.eyes)
        first, second = (
            eye and Reading._make([*its, *eye[LANDMARKS:]])
            for its, eye in zip(points, face.readings, strict=True)
        )
        standardise(_cut(image, head_window(face.eyes), 2), self._head.input())
        yaw, pitch = (self._head.run()[0].ravel()[:2] * STEP).tolist()
        pose = face.pose._replace(yaw_deg=yaw * _YAW_GAIN_DEG, pitch_deg=pitch * _PITCH_GAIN_DEG)
        return face._replace(readings=(first, second), pose=pose)


def _cut(image: Image, window: Window, most_samples: int = 3) -> Image:
    """As these networks' crops were made: with several samples across a pixel, where the frame is finer."""
    factor, (width, height) = max(1, min(most_samples, int(abs(window.step) + 0.7))), window.size_wh
    fine = cut(image, window._replace(step=window.step / factor, size_wh=(width * factor, height * factor)))
    return np.asarray(cv2.resize(fine, window.size_wh, interpolation=cv2.INTER_AREA))
