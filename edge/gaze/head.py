"""Pointing with the head."""

import math

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import clipped, middle, over, times
from edge.gaze.geometry import Direction, Eyes, Features, Pose
from edge.gaze.one_euro import share
from edge.gaze.thresholds import THRESHOLDS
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
        self._last: tuple[Pose, Eyes, float] | None = None
        self._turn = self._held = 0j

    def update(self, face: Features, time_s: float) -> Direction:
        pose, measured = face.pose, turn_of(face.pose)
        if self._last is None:
            self._turn = self._held = measured
        else:
            before, seen_before, before_s = self._last
            if face.seen == seen_before:  # The centre jumps when it comes from other eyes.
                self._turn += (pose.centre - before.centre) / abs(pose.across) / THRESHOLDS.neck_eye_distances
            gap = measured - self._turn
            cutoff_hz = THRESHOLDS.angle_cutoff_hz * (1 + (abs(gap) / THRESHOLDS.angle_noise) ** 2)
            self._turn += share(cutoff_hz, max(time_s - before_s, 0)) * gap
        self._last = pose, face.seen, time_s
        slack = self._turn - self._held
        if abs(slack) > self._dead_zone:
            self._held += slack * (1 - self._dead_zone / abs(slack))
        return self._held


class HeadPointer:
    """`rest` is the turn that points at the middle. With none given, it is how the person first sits."""

    def __init__(self, preferences: Preferences, rest: Direction | None) -> None:
        self._screens = THRESHOLDS.head_screens * preferences.head_gain
        self.rest = rest
        self._first: list[tuple[float, Direction]] = []

    def settle(self, turn: Direction, time_s: float, *, watching: bool) -> None:
        """Take in a frame with the eyes open. The rest is a steady head that is `watching` the screen.

        For someone who never gives that, it is the head's middle over a longer time.
        """
        if self._first and not 0 <= time_s - self._first[-1][0] <= THRESHOLDS.rest_gap_s:
            self._first = []
        self._first.append((time_s, turn))
        seen_s = time_s - self._first[0][0]
        turns = [it for at_s, it in self._first if time_s - at_s <= THRESHOLDS.rest_s]
        steady = all(abs(it - turn) < THRESHOLDS.rest_wander for it in turns)
        if seen_s >= THRESHOLDS.restless_s:
            turns = [it for _, it in self._first]
        elif not (watching and steady and seen_s >= THRESHOLDS.rest_s):
            return
        self.rest = clipped(middle(turns), THRESHOLDS.most_rest)

    def point(self, turn: Direction) -> ScreenPoint:
        return MIDDLE if self.rest is None else MIDDLE + times(turn - self.rest, self._screens)

    def rest_for(self, turn: Direction, target: ScreenPoint) -> Direction:
        """The rest with which this turn would point at the target."""
        return turn - over(target - MIDDLE, self._screens)
