"""When the detector runs, and on which view. It costs several tracked frames, so seldom."""

import cmath
import math
from itertools import cycle

import cv2

from edge.arrays import Image
from edge.vision.search import View, thumbnail

_USUAL_VIEW_WITHIN_S = 0.19
_SWEEP_EVERY_S = 0.25
_STILL_SCENE_EVERY_S = 1.0
_CHECK_EVERY_S = 0.7
_CHANGE_LEVELS = 12


def _turned(degrees: float) -> View:
    return View(cmath.rect(1, math.radians(degrees)))


_ZOOMS = (View(zoom=2), View(zoom=0.5))
_SWEEP = (
    _turned(90),
    _turned(-90),
    View(),
    _turned(45),
    _turned(-45),
    _ZOOMS[0],
    _turned(180),
    _turned(135),
    _turned(-135),
    _ZOOMS[1],
)
_CHECKS = (View(), _turned(90), _turned(-90), View(), _turned(180))


class Schedule:
    """`upright` is the roll of an upright face in the source's frame."""

    def __init__(self, upright: complex) -> None:
        self._upright = upright
        self._usual = View(upright)
        self._sweep, self._checks = cycle(_SWEEP), cycle(_CHECKS)
        self._usual_s = self._sweep_s = self._check_s = -math.inf
        self._scene: Image | None = None
        self._unswept = 0

    def lost(self, roll: complex) -> None:
        """A face has gone: look for it at once, and often, as it last lay."""
        self._usual = View(self._upright if abs(roll - self._upright) < 0.35 else roll)
        self._usual_s = -math.inf

    def searches(self, image: Image, time_s: float, frame_gap_s: float) -> list[View]:
        """The views to try on a frame with no face in hand, until one has a face."""
        usual_due = time_s + frame_gap_s - self._usual_s > _USUAL_VIEW_WITHIN_S
        if not usual_due and time_s - self._sweep_s < _SWEEP_EVERY_S:
            return []
        if self._sweep_s == -math.inf:
            self._usual_s = self._sweep_s = self._check_s = time_s
            self._unswept = len(_SWEEP)
            return [self._usual, *map(self._from_upright, _ZOOMS)]
        if usual_due:
            just_lost, self._usual_s = self._usual_s == -math.inf, time_s
            if self._changed(image, force=just_lost):
                self._check_s = time_s
                return [self._usual]
        # Once every view of a still scene has been searched, there is little to gain.
        if time_s - self._sweep_s < (_SWEEP_EVERY_S if self._unswept else _STILL_SCENE_EVERY_S):
            return []
        self._sweep_s = self._check_s = time_s
        self._unswept = max(0, self._unswept - 1)
        return [self._from_upright(next(self._sweep))]

    def check(self, time_s: float, roll: complex | None) -> View | None:
        """The view, if one is due, in which to look for a better face; at `roll` if it is given."""
        if time_s - self._check_s < _CHECK_EVERY_S:
            return None
        self._check_s = time_s
        return self._from_upright(next(self._checks)) if roll is None else View(roll)

    def _from_upright(self, view: View) -> View:
        return View(view.roll * self._upright, view.zoom)

    def _changed(self, image: Image, *, force: bool) -> bool:
        """Whether the scene differs from the last that was searched."""
        scene = thumbnail(image)
        least_change = min(_CHANGE_LEVELS, 2 + cv2.mean(scene)[0] / 4)  # Less in the dark.
        if force or self._scene is None or cv2.norm(scene, self._scene, cv2.NORM_INF) > least_change:
            self._scene, self._unswept = scene, len(_SWEEP)
            return True
        return False
