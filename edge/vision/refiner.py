"""The Mini U-Net: sub-pixel landmarks and the state of both eyes, from a crop of each.

For each landmark and each cell of a coarse grid, the network gives a logit and the offset from
the cell to the landmark. The landmark is the mean of the cells' answers, weighted by softmax.
"""

from collections.abc import Callable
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

_MAPS = 3 * LANDMARKS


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
    def sureness(self) -> float:
        """The log odds that it is an eye, and not hidden."""
        return min(self.eye_logit, -self.hidden_logit)

    @property
    def clear(self) -> bool:
        """Whether it is seen well enough to say that it is open or shut."""
        return self.sureness > 0


def eye_window(eyes: tuple[complex, complex], index: int) -> Window:
    """The crop of one of an upright face's (image-left, image-right) eyes, outer corner to the left."""
    return Window(eyes[index], (eyes[1] - eyes[0]) * (CROP_SPAN / CROP_WH[0]), CROP_WH, index == 1)


def logit(output: int) -> float:
    """The log odds that an int8 output stands for."""
    return output * STEP * LOGIT_GAIN


class Refiner:
    def __init__(self, name: str = "refiner", cut: Callable[[Image, Window], Image] = cut) -> None:
        self.network, self._cut = Network(name), cut
        # A row for each of the network's maps; then the cells' places, and ones.
        planes = np.ones((2, _MAPS + 3, len(CELLS)), np.float32)
        planes[:, _MAPS:-1] = CELLS.T / (STEP * OFFSET_GAIN_PX)
        self._maps, self._logits = planes[:, :_MAPS], planes[:, :LANDMARKS]
        self._terms = planes[:, LANDMARKS:].swapaxes(1, 2)

    def read(self, image: Image, eyes: tuple[complex, complex]) -> tuple[Reading, Reading]:
        """Look for each eye around the given centre."""
        first, second, states = self.landmarks(image, eyes)
        return Reading._make([*first, *map(logit, states[0])]), Reading._make(
            [*second, *map(logit, states[1])]
        )

    def landmarks(
        self, image: Image, eyes: tuple[complex, complex]
    ) -> tuple[list[complex], list[complex], list[list[int]]]:
        """Each eye's points, and then the network's other outputs for both."""
        first, second = eye_window(eyes, 0), eye_window(eyes, 1)
        standardise(self._cut(image, first), self.network.input(0))
        standardise(self._cut(image, second), self.network.input(1))
        maps, flags = self.network.run()
        self._maps[:] = maps.reshape(2, -1, _MAPS).swapaxes(1, 2)
        sums = (np.exp(self._logits * (STEP * LOGIT_GAIN)) @ self._terms).tolist()
        return _points(first, sums[0]), _points(second, sums[1]), flags.reshape(2, -1).tolist()


def _points(window: Window, sums: list[list[float]]) -> list[complex]:
    """`sums` has, by each landmark's weights, the sum of every offset, of the cells' places, and of ones."""
    return [
        window.to_frame(complex(row[x] + row[-3], row[x + 1] + row[-2]) * (STEP * OFFSET_GAIN_PX / row[-1]))
        for x, row in zip(range(0, 2 * LANDMARKS, 2), sums, strict=True)
    ]
