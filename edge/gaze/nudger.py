"""`gaze+head`: the eyes choose the place, and small turns of the head refine it."""

from collections import deque

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import middle, over, pair, sizes, times
from edge.gaze.geometry import Direction
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.preferences import Preferences

_REFINING_SHARE = 0.6
"""Of a head pointer's gain."""
_JUMP_ERRORS, _JUMP_S = 3.5, 0.1
_SHIFT_ERRORS, _SHIFT_PER_NUDGE = 0.7, 0.4


class Nudger:
    """The point lands where the eyes jump to, and from there the head moves it.

    A smaller move of the eyes may be noise or a glance at the pointer, so it counts only once it has lasted.
    """

    def __init__(self, preferences: Preferences) -> None:
        self._screens = THRESHOLDS.head_screens * _REFINING_SHARE * preferences.head_gain
        self._looks: deque[tuple[float, ScreenPoint]] = deque()
        self._anchor: ScreenPoint | None = None
        self._gaze = 0j
        """Where the eyes rest, as it read with a nudge of `_gaze_nudge`."""
        self._turn = self._nudge = self._gaze_nudge = 0j
        self._used_nudge = 0j
        """What the head had added at the last selection, and has not yet taken back."""
        self._landed_s = self._near_s = 0.0

    def point(self, gaze: ScreenPoint, error: PerAxis, turn: Direction, time_s: float) -> ScreenPoint:
        reach = THRESHOLDS.least_jump + _JUMP_ERRORS * error
        if _is_near(gaze, self._gaze, reach):
            self._near_s = time_s
        if self._anchor is None or time_s - self._near_s > _JUMP_S:
            self._looks.clear()
            self._landed_s, self._near_s, self._used_nudge = time_s, time_s, 0j
        self._looks.append((time_s, gaze))
        if self._anchor is None or time_s - self._landed_s <= THRESHOLDS.landing_s:
            self._anchor = self._gaze = self._resting()
            self._turn, self._nudge, self._gaze_nudge = turn, 0j, 0j
        else:
            self._nudge = times(turn - self._turn, self._screens)
            self._anchor += self._relaxed() + self._shifted(error, time_s)
        return self._anchor + self._nudge

    def selected(self, learnt: ScreenPoint) -> None:
        """The head will now relax, and drift has moved the gaze by `learnt`. Neither is a wish."""
        self._used_nudge, self._gaze = self._nudge, self._gaze + learnt
        self._looks = deque((time_s, gaze + learnt) for time_s, gaze in self._looks)

    def _relaxed(self) -> ScreenPoint:
        """What the head has just taken back of the nudge with which it last selected."""
        used = self._used_nudge
        x, y = (sorted((0, was, now))[1] for was, now in zip(pair(used), pair(self._nudge), strict=True))
        self._used_nudge = complex(x, y)
        return used - self._used_nudge

    def _shifted(self, error: PerAxis, time_s: float) -> ScreenPoint:
        """How far the eyes have moved for good. A turn of the head also moves their reading somewhat."""
        looks = self._looks
        if time_s - looks[0][0] < THRESHOLDS.landing_s:
            return 0j
        while time_s - looks[1][0] >= THRESHOLDS.landing_s:
            looks.popleft()
        reach = THRESHOLDS.least_jump / 2 + _SHIFT_ERRORS * error
        turned = self._nudge - self._gaze_nudge
        near = [_is_near(it, self._gaze, reach + _SHIFT_PER_NUDGE * sizes(turned)) for _, it in looks]
        if any(near) and (_is_near(turned, 0, reach) or not all(near)):
            return 0j
        before, self._gaze, self._gaze_nudge = self._gaze, self._resting(), self._nudge
        # A head that turned with the eyes was following them, and not nudging.
        return 0j if any(near) else self._gaze - before - turned

    def _resting(self) -> ScreenPoint:
        return middle([gaze for _, gaze in self._looks])


def _is_near(point: ScreenPoint, other: ScreenPoint, reach: PerAxis) -> bool:
    return abs(over(point - other, reach)) < 1
