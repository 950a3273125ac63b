"""Pointing with the head."""

import math
from itertools import takewhile

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import middle, over, times
from edge.gaze.geometry import Direction, Eyes, Features, Pose, eyes_for, guessed_direction, measure
from edge.gaze.one_euro import share
from edge.gaze.records import Look
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.preferences import Preferences

_REST_S, _ABSENT_S = 1.0, 10.0


def turn_of(pose: Pose) -> Direction:
    """Where the nose points, along the screen's axes."""
    return pose.facing * pose.across / abs(pose.across)


def turn_in(look: Look) -> Direction:
    return middle([turn_of(face.pose) for face in map(measure, look.samples) if face])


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
    """A guess at the middle, until a check sets it: how the head first rests with the eyes on the screen.

    It is never stored, and is taken again after an absence. Whoever never rests so gets the middle of their
    first few seconds, until they do or until they have selected with it.
    """

    def __init__(self) -> None:
        self.turn: Direction | None = None
        self.final = False
        self.changing = False
        """They have just turned to face the screen, so the point means nothing for now."""
        self._watched: list[tuple[float, Direction]] = []
        self._seen_s = self._aside_s = -math.inf

    def see(self, time_s: float) -> bool:
        """Whether it has yet to be taken for good."""
        if not 0 <= time_s - self._seen_s <= _ABSENT_S:
            self.turn, self.final, self._watched = None, False, []
        self._seen_s, self.changing = time_s, False
        return not self.final

    def watch(self, face: Features, turn: Direction, screen: Screen, time_s: float) -> None:
        """The camera may be above or below the screen, so the eyes' height is not judged."""
        watched = self._watched = [it for it in self._watched if time_s - it[0] <= THRESHOLDS.moving_s + 1]
        sight = next(filter(None, map(face.sight, eyes_for("auto"))))
        aside = guessed_direction(sight) - screen.direction(MIDDLE, face.pose)
        watching = abs(aside.real) <= 2 * THRESHOLDS.guess_error.real
        watched.append((time_s, turn))
        self._aside_s = self._aside_s if watching else time_s
        self.changing = watching and self.turn is not None and abs(turn - self.turn) > THRESHOLDS.angle_noise
        steady = list(takewhile(lambda it: abs(it[1] - turn) < THRESHOLDS.angle_noise, reversed(watched)))
        if time_s - max(steady[-1][0], self._aside_s) >= _REST_S:
            self.turn, self.final = middle([it for _, it in steady]), True
        elif self.turn is None and time_s - watched[0][0] >= THRESHOLDS.moving_s:
            self.turn, self.final = middle([it for _, it in watched]), watching


def head_point(turn: Direction, rest: Direction, preferences: Preferences) -> ScreenPoint:
    """`rest` is the turn that points at the middle."""
    return MIDDLE + preferences.head_gain * times(turn - rest, THRESHOLDS.head_screens)


def rest_for(turn: Direction, target: ScreenPoint, preferences: Preferences) -> Direction:
    """The rest with which this turn would point at the target."""
    return turn - over(target - MIDDLE, THRESHOLDS.head_screens) / preferences.head_gain
