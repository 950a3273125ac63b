"""The looks that between them find a face of any size and roll, anywhere in an area."""

import cmath
import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from edge.vision import thresholds as limits
from edge.vision.orientation import Area
from edge.vision.place import Place
from edge.vision.search import View

FINE_RARITY = 8
_LEAST_REACH_PX = 72
_SIDEWAYS = (1j, -1j)
_DIAGONALS = tuple(cmath.rect(1, math.radians(degrees)) for degrees in (45, -45, 135, -135))


class Look(NamedTuple):
    """One run of the detector."""

    area: Area
    view: View
    rarity: float = 1
    """How much less likely it is to hold a face than the whole upright frame."""
    glimpse: bool = False
    """Whether the face would be large enough for the detector's small input."""


def plan(area: Area, upright: complex, size_wh: tuple[int, int]) -> Iterator[Look]:
    """The likeliest first. `upright` is the roll of an upright face, and `size_wh` the detector's input."""
    across, down = (area.width, area.height) if upright.real else (area.height, area.width)
    whole = min(size_wh[0] / across, size_wh[1] / down)
    finest = limits.DETECTOR_LEAST_PX / limits.LEAST_SIZE_PX
    # The second scale is the one that people at a kiosk need. The later ones only have to leave no gap.
    scales = [whole]
    while scales[-1] < finest:
        scale = scales[-1] * (2 if len(scales) == 1 else 3)
        scales.append(min(scale, finest))

    def tiled(scales: list[float], roll: complex, rarity: float) -> Iterator[Look]:
        tile_wh = size_wh if (roll * upright).real else size_wh[::-1]
        for scale in scales:
            columns, rows = (
                _spans(start, length, round(side / scale), limits.TILE_OVERLAP_PX / scale)
                for start, length, side in zip(area[:2], area[2:], tile_wh, strict=True)
            )
            for (top, height), (left, width) in product(rows, columns):
                yield Look(Area(left, top, width, height), View(roll * upright), rarity)

    yield Look(area, View(upright), 0.5, glimpse=True)
    yield Look(area, View(upright))
    yield Look(area, View(upright, zoom=0.5), 5)
    yield from tiled(scales[1:2], 1, 2)
    yield from (Look(area, View(roll * upright), 3) for roll in _SIDEWAYS)
    yield Look(area, View(-upright), 5)
    yield from tiled(scales[2:], 1, FINE_RARITY)
    yield from (Look(area, View(roll * upright), 8) for roll in _DIAGONALS)
    for roll in (*_SIDEWAYS, -1):
        yield from tiled(scales[1:-1][:1], roll, 12)


def around(place: Place, roll: complex, within: Area, sizes: float) -> Look:
    """A close look at one face, and this far to each side of it."""
    reach = sizes * place.size
    x, y = place.centre.real, place.centre.imag
    left, right = np.clip((x - reach, x + reach), within.left, within.left + within.width - 1).astype(int)
    top, bottom = np.clip((y - reach, y + reach), within.top, within.top + within.height - 1).astype(int)
    area = Area(int(left), int(top), int(right - left) + 1, int(bottom - top) + 1)
    return Look(area, View(roll, zoom=min(1.0, max(area[2:]) / (2 * reach))), glimpse=True)


def top_of(changed: Area, within: Area, roll: complex) -> Look:
    """A glimpse of where the face would be, if someone who stands or lies at this roll made this change."""
    up = -1j * roll
    across, along = changed[2:] if abs(up.imag) > abs(up.real) else changed[:1:-1]
    reach = max(across * 0.6, _LEAST_REACH_PX)
    centre = complex(changed.left + changed.width / 2, changed.top + changed.height / 2)
    place = Place(centre + up * max(0, along / 2 - 0.7 * reach), reach)
    return around(place, roll, within, 1)


def _spans(start: int, length: int, tile: int, overlap: float) -> list[tuple[int, int]]:
    """The start and length of the fewest tiles that cover a side with this overlap."""
    side = min(length, tile)
    count = 1 if side == length else math.ceil((length - overlap) / (side - overlap))
    return [(start + round(index * (length - side) / max(1, count - 1)), side) for index in range(count)]
