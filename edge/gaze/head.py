"""Pointing with the head: alone, or to refine the place that the eyes choose."""

import math

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import clipped, middle, over, times
from edge.gaze.geometry import Direction, Features, Pose
from edge.gaze.one_euro import share
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.preferences import Preferences


def turn_of(pose: Pose) -> Direction:
    """Where the nose points, along the screen's axes."""
    return pose.facing * pose.across / abs(pose.across)


class Turn:
    """The head's turn, steadied.

    Its measured angles are noisy. The eyes swing about the neck as it turns, and their place is measured far
    better, so that gives the quick changes and the angles the slow ones.
    """

    def __init__(self, dead_zone_deg: float) -> None:
        self._dead_zone = math.radians(dead_zone_deg)
        self._last: tuple[Pose, tuple[bool, bool], float] | None = None
        self._turn = self._held = 0j

    def update(self, face: Features, seen: tuple[bool, bool], time_s: float) -> Direction:
        """`seen` says which eyes gave the pose: its centre jumps when that changes."""
        pose, measured = face.pose, turn_of(face.pose)
        if self._last is None:
            self._turn = self._held = measured
        else:
            before, seen_before, before_s = self._last
            if seen == seen_before:
                self._turn += (pose.centre - before.centre) / abs(pose.across) / THRESHOLDS.neck_eye_distances
            gap = measured - self._turn
            cutoff_hz = THRESHOLDS.angle_cutoff_hz * (1 + (abs(gap) / THRESHOLDS.angle_noise) ** 2)
            self._turn += share(cutoff_hz, max(time_s - before_s, 0)) * gap
        self._last = pose, seen, time_s
        slack = self._turn - self._held
        if abs(slack) > self._dead_zone:
            self._held += slack * (1 - self._dead_zone / abs(slack))
        return self._held


class HeadPointer:
    """`rest` is the turn that points at the middle. With none given, it is how each person first sits."""

    def __init__(self, preferences: Preferences, rest: Direction | None) -> None:
        self._screens = THRESHOLDS.head_screens * preferences.head_gain
        self._given = rest
        self._first: list[Direction] = []
        self._rest, self._start_s, self._seen_s = 0j, 0.0, -math.inf

    def point(self, turn: Direction, time_s: float) -> ScreenPoint:
        if self._given is not None:
            return MIDDLE + times(turn - self._given, self._screens)
        if not 0 <= time_s - self._seen_s <= THRESHOLDS.absent_s:
            self._first, self._start_s = [], time_s
        self._seen_s = time_s
        if time_s - self._start_s <= THRESHOLDS.rest_s:
            self._first.append(turn)
            self._rest = clipped(middle(self._first), THRESHOLDS.most_rest)
        return MIDDLE + times(turn - self._rest, self._screens)

    def rest_for(self, turn: Direction, target: ScreenPoint) -> Direction:
        """The rest with which this turn would point at the target."""
        return turn - over(target - MIDDLE, self._screens)


class Nudger:
    """The point lands where the eyes jump to. From there only the head moves it, until they jump again."""

    def __init__(self, preferences: Preferences) -> None:
        self._screens = THRESHOLDS.head_screens * THRESHOLDS.refining_share * preferences.head_gain
        self._landing: list[ScreenPoint] = []
        self._anchor: ScreenPoint | None = None
        self._turn, self._landed_s, self._near_s = 0j, 0.0, 0.0

    def point(self, gaze: ScreenPoint, doubt: PerAxis, turn: Direction, time_s: float) -> ScreenPoint:
        refined = times(turn - self._turn, self._screens)
        reach = THRESHOLDS.least_jump + THRESHOLDS.jump_errors * doubt
        if self._anchor is not None and abs(over(gaze - self._anchor, reach)) < 1:
            self._near_s = time_s
        if self._anchor is None or time_s - self._near_s > THRESHOLDS.jump_s:
            self._landing, self._landed_s, self._near_s = [], time_s, time_s
        if self._anchor is None or time_s - self._landed_s <= THRESHOLDS.landing_s:
            self._landing.append(gaze)
            self._anchor, self._turn, refined = middle(self._landing), turn, 0j
        return self._anchor + refined
