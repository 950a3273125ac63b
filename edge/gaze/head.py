"""Pointing with the head."""

import math
from itertools import takewhile

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import middle, over, times, within
from edge.gaze.geometry import Direction, Eyes, Features, Pose, eyes_for, guessed_direction
from edge.gaze.one_euro import share
from edge.gaze.screen import Screen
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


class FirstPose:
    """How the person sat as they came: a steady head, with open eyes.

    It is only a guess at their ease, so it is never stored, and is taken again after an absence. One that
    was taken with the eyes elsewhere may be a turn to a carer. That one gives way when they face the screen,
    unless they have selected with it.
    """

    def __init__(self) -> None:
        self.turn: Direction | None = None
        self.final = False
        self.changing = False
        """They have just turned to face the screen, so the point means nothing for now."""
        self._watched: list[tuple[float, Direction]] = []
        self._seen_s = -math.inf

    def see(self, time_s: float) -> bool:
        """Whether it has yet to be taken for good."""
        if not 0 <= time_s - self._seen_s <= THRESHOLDS.absent_s:
            self.turn, self.final, self._watched = None, False, []
        self._seen_s, self.changing = time_s, False
        return not self.final

    def watch(self, face: Features, turn: Direction, screen: Screen, time_s: float) -> None:
        """A head that is turned aside must stay so for longer to count, and a restless one longer still.

        The camera may be above the screen or below it, and not say so, so the eyes' height is not judged.
        """
        watched = self._watched = [it for it in self._watched if time_s - it[0] <= THRESHOLDS.restless_s + 1]
        watched.append((time_s, turn))
        ahead = screen.direction(MIDDLE, face.pose).real
        sight = next(filter(None, map(face.sight, eyes_for("auto"))))
        watching = abs(guessed_direction(sight).real - ahead) <= THRESHOLDS.watching
        facing = watching and within(turn - ahead, THRESHOLDS.usual_rest)
        self.changing = facing and self.turn is not None and abs(turn - self.turn) > THRESHOLDS.rest_wander
        if self.turn is not None and not facing:
            return
        steady = list(takewhile(lambda it: abs(it[1] - turn) < THRESHOLDS.rest_wander, reversed(watched)))
        if time_s - steady[-1][0] >= (THRESHOLDS.rest_s if facing else THRESHOLDS.odd_rest_s):
            self.turn, self.final = middle([it for _, it in steady]), watching
        elif self.turn is None and time_s - watched[0][0] >= THRESHOLDS.restless_s:
            self.turn, self.final = middle([it for _, it in watched]), watching


def head_point(turn: Direction, rest: Direction, preferences: Preferences) -> ScreenPoint:
    """`rest` is the turn that points at the middle."""
    return MIDDLE + preferences.head_gain * times(turn - rest, THRESHOLDS.head_screens)


def rest_for(turn: Direction, target: ScreenPoint, preferences: Preferences) -> Direction:
    """The rest with which this turn would point at the target."""
    return turn - over(target - MIDDLE, THRESHOLDS.head_screens) / preferences.head_gain
