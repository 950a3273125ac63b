"""The Mini U-Net: sub-pixel landmarks and the state of both eyes, from a crop of each.

For each landmark and each cell of a coarse grid, the network gives a logit and the offset from
the cell to the landmark. The landmark is the mean of the cells' answers, weighted by softmax.
It also sums up each eye, in three log odds and in features for the gaze network.
"""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP, Network

CROP_WH = (64, 48)
CROP_SPAN = 0.8
"""The crop's width over the distance between the eyes."""
LANDMARKS = 5
FLAGS = 3
FEATURES = 61
CELL_PX = 8
LOGIT_GAIN = 8.0
OFFSET_GAIN_PX = 8.0

_MAPS = 3 * LANDMARKS
_OFFSETS = range(0, 2 * LANDMARKS, 2)
_LOGIT_STEP = STEP * LOGIT_GAIN
_FLAGS = struct.Struct(f"{FLAGS}b")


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
    features: bytes = bytes(FEATURES)
    """What the gaze network is told of this eye."""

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
    return output * _LOGIT_STEP


def cell_centres(rows: int, columns: int, cell_px: int) -> Floats:
    """In crop pixels from the crop's centre, row by row."""
    xs, ys = ((np.arange(count) - (count - 1) / 2) * cell_px for count in (columns, rows))
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


class Refiner:
    def __init__(self, folder: Path | None = None, cell_px: int = CELL_PX) -> None:
        self.network = Network("refiner", folder=folder)
        self.runs = 0
        _, rows, columns, _ = self.network.run()[0].shape
        # A row for each of the network's maps; then the cells' places, and ones.
        planes = np.ones((2, _MAPS + 3, rows * columns), np.float32)
        planes[:, _MAPS:-1] = cell_centres(rows, columns, cell_px).T / (STEP * OFFSET_GAIN_PX)
        self._maps, self._logits = planes[:, :_MAPS], planes[:, :LANDMARKS]
        self._terms = planes[:, LANDMARKS:].swapaxes(1, 2)

    def read(self, image: Image, eyes: tuple[complex, complex]) -> tuple[Reading, Reading]:
        """Look for each eye around the given centre."""
        first, second = eye_window(eyes, 0), eye_window(eyes, 1)
        standardise(cut(image, first), self.network.input(0))
        standardise(cut(image, second), self.network.input(1))
        maps, summary = self.network.run()
        self._maps[:] = maps.reshape(2, -1, _MAPS).swapaxes(1, 2)
        sums = (np.exp(self._logits * _LOGIT_STEP) @ self._terms).tolist()
        both, half = summary.tobytes(), summary.shape[3]
        self.runs += 1
        return _reading(first, sums[0], both[:half]), _reading(second, sums[1], both[half:])


def _reading(window: Window, sums: list[list[float]], summary: bytes) -> Reading:
    """`sums` has, by each landmark's weights, the sum of every offset, of the cells' places, and of ones."""
    centre, down = window.centre, window.step * (1j * STEP * OFFSET_GAIN_PX)
    right = down * (1j if window.flipped else -1j)
    pupil, outer, inner, upper, lower = [
        centre + (right * (row[x] + row[-3]) + down * (row[x + 1] + row[-2])) / row[-1]
        for x, row in zip(_OFFSETS, sums, strict=True)
    ]
    seen, closed, hidden = _FLAGS.unpack_from(summary)
    logits = seen * _LOGIT_STEP, closed * _LOGIT_STEP, hidden * _LOGIT_STEP
    return Reading(pupil, outer, inner, upper, lower, *logits, summary[FLAGS:])
