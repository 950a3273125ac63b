"""`gaze+head`: the eyes choose the place, and small turns of the head refine it."""

from collections import deque

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import middle, over, pair, sizes, times
from edge.gaze.geometry import Direction
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.preferences import Preferences


class Nudger:
    """The point lands where the eyes jump to, and from there the head moves it.

    A smaller move of the eyes may be noise or a glance at the pointer, so it counts only once it has lasted.
    """

    def __init__(self, preferences: Preferences) -> None:
        self._screens = THRESHOLDS.head_screens * THRESHOLDS.refining_share * preferences.head_gain
        self._looks: deque[tuple[float, ScreenPoint]] = deque()
        self._anchor: ScreenPoint | None = None
        self._gaze: ScreenPoint | None = None
        """Where the eyes rest, as it read with a nudge of `_gaze_nudge`."""
        self._turn = self._nudge = self._gaze_nudge = 0j
        self._spent_nudge = 0j
        """What the head had added at the last selection, and has not yet taken back."""
        self._landed_s = self._near_s = 0.0

    def point(self, gaze: ScreenPoint, doubt: PerAxis, turn: Direction, time_s: float) -> ScreenPoint:
        reach = THRESHOLDS.least_jump + THRESHOLDS.jump_errors * doubt
        if self._anchor is not None and _is_near(
            gaze, self._anchor if self._gaze is None else self._gaze, reach
        ):
            self._near_s = time_s
        if self._anchor is None or time_s - self._near_s > THRESHOLDS.jump_s:
            self._looks.clear()
            self._landed_s, self._near_s, self._gaze, self._spent_nudge = time_s, time_s, None, 0j
        self._looks.append((time_s, gaze))
        if self._anchor is None or time_s - self._landed_s <= THRESHOLDS.landing_s:
            self._anchor = self._gaze = self._resting()
            self._turn, self._nudge, self._gaze_nudge = turn, 0j, 0j
        else:
            self._nudge = times(turn - self._turn, self._screens)
            self._anchor += self._relaxed() + self._shifted(doubt, time_s)
        return self._anchor + self._nudge

    def selected(self) -> None:
        """The head will now relax, and drift may be learnt. Neither is a wish for another button."""
        self._spent_nudge, self._gaze = self._nudge, None
        self._looks.clear()

    def _relaxed(self) -> ScreenPoint:
        """What the head has just taken back of the nudge with which it last selected."""
        spent = self._spent_nudge
        x, y = (sorted((0, was, now))[1] for was, now in zip(pair(spent), pair(self._nudge), strict=True))
        self._spent_nudge = complex(x, y)
        return spent - self._spent_nudge

    def _shifted(self, doubt: PerAxis, time_s: float) -> ScreenPoint:
        """How far the eyes have moved for good. A turn of the head also moves their reading somewhat."""
        looks = self._looks
        if time_s - looks[0][0] < THRESHOLDS.shift_s:
            return 0j
        while time_s - looks[1][0] >= THRESHOLDS.shift_s:
            looks.popleft()
        before, reach = self._gaze, THRESHOLDS.least_shift + THRESHOLDS.shift_errors * doubt
        turned = sizes(self._nudge - self._gaze_nudge)
        shifted = before is not None and not any(_is_near(it, before, reach + turned) for _, it in looks)
        if before is None or shifted or not _is_near(turned, 0, reach):
            self._gaze, self._gaze_nudge = self._resting(), self._nudge
        return self._resting() - before if before is not None and shifted else 0j

    def _resting(self) -> ScreenPoint:
        return middle([gaze for _, gaze in self._looks])


def _is_near(point: ScreenPoint, other: ScreenPoint, reach: PerAxis) -> bool:
    return abs(over(point - other, reach)) < 1
