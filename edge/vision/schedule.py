"""When the detector runs on a video, and on which look. It costs several tracked frames, so seldom.

It has a budget of looks a second, and spends it where the picture has changed since it last looked.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image
from edge.vision.crop import shrink
from edge.vision.looks import Look
from edge.vision.place import Place
from edge.vision.search import View
from edge.vision.thresholds import Thresholds

_CELLS_WH = (40, 30)
_HEAD_SIZES, _BODY_SIZES = (-2.2, -2.6, 4.4, 5), (-4, 2, 8, 30)
"""From between the eyes: left, top, width and height."""
_UPRIGHT_WITHIN = 0.35
_BACK_OFF = 1.4


@dataclass(slots=True)
class _Turn:
    """A look's place in the queue."""

    look: Look
    cells: int
    """The cells of the thumbnail that it covers, one bit each."""
    since_s: float
    """When it was last looked at, or first changed after that."""
    changed: bool = True


class Schedule:
    def __init__(
        self, looks: Iterable[Look], shape: tuple[int, ...], time_s: float, thresholds: Thresholds
    ) -> None:
        self._limits = limits = thresholds
        self._cell_px = shape[1] / _CELLS_WH[0], shape[0] / _CELLS_WH[1]
        self._turns = [_Turn(look, self._cells_of(look), time_s) for look in looks]
        self._usual = self._turns[0].look
        self._usual_s = self._watched_s = -math.inf
        self._usual_changed, self._usual_every_s = True, limits.usual_view_every_s[0]
        self._scene: Image | None = None
        self._budget, self._time_s = limits.saved_looks, time_s
        self._urgent: Look | None = None

    def lost(self, roll: complex) -> None:
        """The user has gone: look for them at once, and often, as they last lay."""
        whole = self._turns[0].look
        upright = abs(roll - whole.view.roll) < _UPRIGHT_WITHIN
        self._usual = whole if upright else whole._replace(view=View(roll))
        self._usual_s, self._usual_changed = -math.inf, True

    def hurry(self, look: Look) -> None:
        """Put a look ahead of the queue."""
        self._urgent, self._watched_s = look, -math.inf

    def spend(self, looks: float) -> None:
        self._budget -= looks

    def next_look(self, image: Image, time_s: float, known: Sequence[Place], *, idle: bool) -> Look | None:
        """The look that is due, if any. `idle` says that someone may be missing."""
        limits = self._limits
        rate = limits.idle_looks_per_s if idle else limits.tracking_looks_per_s
        gap_s, self._time_s = time_s - self._time_s, time_s
        self._budget = min(limits.saved_looks, self._budget + rate * gap_s)
        usual_every_s = self._usual_every_s if idle else limits.usual_view_tracking_s
        usual_due = time_s + gap_s - self._usual_s > usual_every_s + limits.step_s / 2
        if time_s - self._watched_s >= limits.watch_every_s:
            self._watch(image, time_s, known, idle)
        elif not (usual_due and self._usual_changed):
            return None
        look: Look | None
        if usual_due and self._usual_changed:
            # While something other than a face keeps moving, the usual look gives way to the rest.
            least_s, most_s = limits.usual_view_every_s
            restless = time_s - self._usual_s < self._usual_every_s + least_s
            self._usual_every_s = min(most_s, self._usual_every_s * _BACK_OFF) if restless else least_s
            turn = self._turns[0]
            look, self._usual_s, self._usual_changed = self._usual if idle else turn.look, time_s, False
            if look is turn.look:
                turn.since_s, turn.changed = time_s, False
        elif self._budget < 1:
            look = None
        elif self._urgent:
            look, self._urgent = self._urgent, None
        else:
            look = self._most_overdue(time_s, 1 if idle else limits.tracking_thrift)
        self._budget = max(-limits.saved_looks, self._budget - bool(look))
        return look

    def _most_overdue(self, time_s: float, thrift: int) -> Look | None:
        """With more `thrift`, the rare looks are rarer still."""
        limits = self._limits

        def lateness(turn: _Turn) -> float:
            waited_s = (time_s - turn.since_s + limits.step_s) / turn.look.rarity**thrift
            return 1 + waited_s if turn.changed else min(1.0, waited_s / limits.still_view_every_s)

        turn = max(self._turns, key=lateness)
        if lateness(turn) < 1:
            return None
        turn.since_s, turn.changed = time_s, False
        return turn.look

    def _watch(self, image: Image, time_s: float, known: Sequence[Place], idle: bool) -> None:
        """Note which looks the picture has changed in, apart from the people who are being followed."""
        scene = shrink(image, _CELLS_WH)
        self._watched_s = time_s
        if self._scene is None:
            self._scene = scene
        least = min(self._limits.change_levels, 2 + cv2.mean(scene)[0] / 4)  # Less in the dark.
        changed = cv2.absdiff(scene, self._scene) > least
        np.copyto(self._scene, scene, where=changed)
        parts = [(place, _HEAD_SIZES) for place in known]
        if known and not idle:  # Nobody is likely to come in front of the nearest person.
            parts.append((max(known, key=lambda place: place.size), _BODY_SIZES))
        for place, part in parts:
            left, top, width, height = (side * place.size for side in part)
            changed[self._window(place.centre.real + left, place.centre.imag + top, width, height)] = False
        if cells := _bits(changed):
            self._usual_changed = True
            for turn in self._turns:
                if not turn.changed and turn.cells & cells:
                    turn.since_s, turn.changed = time_s, True

    def _cells_of(self, look: Look) -> int:
        cells = np.zeros(_CELLS_WH[::-1], bool)
        cells[self._window(*look.area)] = True
        return _bits(cells)

    def _window(self, left: float, top: float, width: float, height: float) -> tuple[slice, slice]:
        """The thumbnail's cells that a rectangle of the frame touches."""
        across, down = self._cell_px
        return (
            slice(max(0, int(top / down)), max(0, math.ceil((top + height) / down))),
            slice(max(0, int(left / across)), max(0, math.ceil((left + width) / across))),
        )


def _bits(cells: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(cells).tobytes())
