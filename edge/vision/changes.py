"""Where the picture has changed, on a thumbnail, apart from the faces that are being followed."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.crop import shrink
from edge.vision.orientation import Area
from edge.vision.place import Place

Cells: TypeAlias = NDArray[np.bool_]

_CELLS_WH = (40, 30)
_HEAD_SIZES, _BODY_SIZES = (-2.2, -2.6, 4.4, 5), (-4, 2, 8, 30)
"""From between the eyes: left, top, width and height."""


class Changes:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._cell_px = shape[1] / _CELLS_WH[0], shape[0] / _CELLS_WH[1]
        self._thumbnail: Image | None = None
        self._changed_s = np.full(_CELLS_WH[::-1], -np.inf)
        self._unseen = np.zeros(_CELLS_WH[::-1], bool)
        """The changes that `take_largest` has yet to give."""
        self._count = 0

    def is_cut(self, image: Image) -> bool:
        """Whether this is another picture altogether than the one that was last watched."""
        now, before = shrink(image, _CELLS_WH), self._thumbnail
        return bool(
            before is None
            or _changed(now, before).mean() > limits.CUT_SHARE
            or cv2.matchTemplate(now, before, cv2.TM_CCOEFF_NORMED).item() < limits.CUT_MATCH
        )

    def watch(self, image: Image, time_s: float, known: Sequence[Place], still_s: float) -> Cells | None:
        """The cells that have changed, if any have, but for the `known` heads and the nearest body.

        Of these, the ones that had been still for `still_s` wait for `take_largest`. So a curtain or a
        television is soon passed over, and someone who walks in is not.
        """
        now, before = shrink(image, _CELLS_WH), self._thumbnail
        if before is None:
            self._thumbnail = now
            return None
        changed = _changed(now, before)
        if not changed.any():
            return None
        np.copyto(before, now, where=changed)
        fresh = changed & (self._changed_s <= time_s - still_s)
        self._changed_s[changed] = time_s
        self._unseen |= fresh
        parts = [(place, _HEAD_SIZES) for place in known]
        if known:  # Nobody is likely to come in front of the nearest person.
            parts.append((max(known, key=lambda place: place.size), _BODY_SIZES))
        for place, part in parts:
            left, top, width, height = (side * place.size for side in part)
            cells = self._window(place.centre.real + left, place.centre.imag + top, width, height)
            changed[cells] = self._unseen[cells] = False
        self._count = int(np.count_nonzero(self._unseen))
        return changed if changed.any() else None

    def take_largest(self) -> Area | None:
        """The bounds of the largest patch of changes that has not been taken yet."""
        if self._count < limits.LEAST_CHANGED_CELLS:
            return None
        joined = cv2.dilate(self._unseen.view(np.uint8), np.ones((3, 3), np.uint8))
        outlines = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        left, top, width, height = cv2.boundingRect(max(outlines, key=cv2.contourArea))
        patch = self._unseen[top : top + height, left : left + width]
        enough, patch[:] = np.count_nonzero(patch) >= limits.LEAST_CHANGED_CELLS, False
        self._count = int(np.count_nonzero(self._unseen))
        across, down = self._cell_px
        area = Area(int(left * across), int(top * down), int(width * across), int(height * down))
        return area if enough else None

    def cells_of(self, area: Area) -> Cells:
        cells = np.zeros(_CELLS_WH[::-1], bool)
        cells[self._window(*area)] = True
        return cells

    def _window(self, left: float, top: float, width: float, height: float) -> tuple[slice, slice]:
        """The thumbnail's cells that a rectangle of the frame touches."""
        across, down = self._cell_px
        return (
            slice(max(0, int(top / down)), max(0, math.ceil((top + height) / down))),
            slice(max(0, int(left / across)), max(0, math.ceil((left + width) / across))),
        )


def _changed(now: Image, before: Image) -> Cells:
    least = min(limits.CHANGE_LEVELS, 2 + cv2.mean(now)[0] / 4)  # Less in the dark.
    return np.greater(cv2.absdiff(now, before), int(least))
