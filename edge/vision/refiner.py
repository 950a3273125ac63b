"""The Mini U-Net: sub-pixel landmarks and the state of both eyes, from a crop of each.

For each landmark and each cell of a coarse grid, the network gives a logit and the offset from
the cell to the landmark. The landmark is the mean of the cells' answers, weighted by softmax.
"""

from typing import NamedTuple

import numpy as np

from edge.arrays import Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP, Network

CROP_WH = (64, 48)
CROP_SPAN = 0.8
"""The crop's width over the distance between the eyes."""
LANDMARKS = 5
FLAGS = 3
CELL_PX = 4
LOGIT_GAIN = 8.0
OFFSET_GAIN_PX = 8.0
CELLS = np.stack(
    np.meshgrid(*(np.arange(0, side, CELL_PX) + (CELL_PX - side) / 2 for side in CROP_WH)), axis=-1
).reshape(-1, 2)
"""The cells' centres, in crop pixels from the crop's centre."""

_CELL_STEPS = np.ascontiguousarray(CELLS.T / (STEP * OFFSET_GAIN_PX), np.float32)


class Reading(NamedTuple):
    """One eye, in frame pixels."""

    pupil: complex
    outer: complex
    inner: complex
    upper: complex
    lower: complex
    eye_logit: float
    """The log odds that the crop holds an eye that can be placed."""
    closed_logit: float
    hidden_logit: float
    """That glare, blur or a dark lens leaves it unknown whether the eye is open or shut."""

    @property
    def centre(self) -> complex:
        return (self.outer + self.inner) / 2

    @property
    def clear(self) -> bool:
        """Whether it is seen well enough to say that it is open or shut."""
        return self.eye_logit > 0 > self.hidden_logit


def eye_window(eyes: tuple[complex, complex], index: int) -> Window:
    """The crop of one of an upright face's (image-left, image-right) eyes, outer corner to the left."""
    return Window(eyes[index], (eyes[1] - eyes[0]) * (CROP_SPAN / CROP_WH[0]), CROP_WH, index == 1)


def logit(output: int) -> float:
    """The log odds that an int8 output stands for."""
    return output * STEP * LOGIT_GAIN


class Refiner:
    def __init__(self) -> None:
        self.network = Network("refiner")

    def read(self, image: Image, eyes: tuple[complex, complex]) -> tuple[Reading, Reading]:
        """Look for each eye around the given centre."""
        windows = eye_window(eyes, 0), eye_window(eyes, 1)
        for index, window in enumerate(windows):
            standardise(cut(image, window), self.network.input(index))
        maps, flags = self.network.run()
        # With the cells last, each step below runs over contiguous memory.
        planes = maps.reshape(2, len(CELLS), -1).transpose(0, 2, 1).astype(np.float32, order="C")
        weights = np.exp(planes[:, :LANDMARKS, :, None] * (STEP * LOGIT_GAIN))
        votes = planes[:, LANDMARKS:].reshape(2, LANDMARKS, 2, -1) + _CELL_STEPS
        sums = (votes @ weights)[..., 0].view(np.complex64)
        points = (sums * (STEP * OFFSET_GAIN_PX) / weights.sum(axis=2))[..., 0]
        first, second = (
            Reading._make([*map(window.to_frame, landmarks), *map(logit, outputs)])
            for window, landmarks, outputs in zip(
                windows, points.tolist(), flags.reshape(2, FLAGS).tolist(), strict=True
            )
        )
        return first, second
