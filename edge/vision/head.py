"""Whether a crop from the brows to the nose holds one upright face. A mask does not matter to it."""

from typing import NamedTuple

from edge.arrays import Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP, Network
from edge.vision.refiner import logit

CROP_WH = (56, 40)
CROP_SPAN = 2.3
"""The crop's width over the distance between the eyes."""
EYE_GAIN_PX = 8.0
DROP = 0.1


class HeadReading(NamedTuple):
    face_logit: float
    """The log odds that the crop holds the upper half of one upright face."""
    eyes: tuple[complex, complex]
    """Roughly where the eyes' centres are, even if one is covered."""


def head_window(eyes: tuple[complex, complex]) -> Window:
    across = eyes[1] - eyes[0]
    return Window(eyes[0] + across * (0.5 + DROP * 1j), across * (CROP_SPAN / CROP_WH[0]), CROP_WH)


class HeadReader:
    def __init__(self) -> None:
        self.network = Network("head")

    def read(self, image: Image, eyes: tuple[complex, complex]) -> HeadReading:
        window = head_window(eyes)
        standardise(cut(image, window), self.network.input())
        # The first two outputs are yaw and pitch, which only guide its training.
        face, x0, y0, x1, y1 = self.network.run()[0].ravel().tolist()[2:]
        reach = window.step * (STEP * EYE_GAIN_PX)
        return HeadReading(
            logit(face), (eyes[0] + reach * complex(x0, y0), eyes[1] + reach * complex(x1, y1))
        )
