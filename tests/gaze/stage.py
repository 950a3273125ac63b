"""Plays made-up minutes of a simulated person's day to a pointer and a selector."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from bench.gaze.simulator import Person, Posture
from bench.player import Player
from edge.gaze.calibration import Calibration
from edge.gaze.records import Look
from edge.gaze.settings import GazeSettings
from edge.vision.network import measuring_identity

GRID = [(x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9)]
FRESH = [(0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7), (0.5, 0.2)]
CHECK = [(0.1, 0.1), (0.9, 0.9), (0.5, 0.5)]
YES, NO, MIDDLE = (0.17, 0.5), (0.83, 0.5), (0.5, 0.5)
SHUT, HIDDEN = (0.0, 0.0), (None, None)


def measurements(person, posture=None, targets=GRID, each=6, **how):
    targets = [target for target in targets for _ in range(each)]
    return [person.sample(target, posture or Posture(), **how) for target in targets], targets


def look_at(person, target=MIDDLE, posture=None, *, really=None):
    """`really` is where the eyes are, if not on the target."""
    samples, _ = measurements(person, posture, [really or target], 8)
    return Look(*target, tuple(samples), networks=measuring_identity())


def sitting(person, posture=None, targets=GRID):
    return tuple(look_at(person, target, posture) for target in targets)


def error(fitted, person=None, to_screen=tuple, **how):
    person = person or Person()
    return np.median([math.dist(fitted.point(person.sample(it, **how)), to_screen(it)) for it in FRESH * 3])


def drifted(person, up_deg):
    """The same person, whose eyes now read as looking this much higher."""
    outward, up = person.anatomy.kappa_deg
    return replace(person, anatomy=replace(person.anatomy, kappa_deg=(outward, up + up_deg)))


@cache
def calibration(roll_deg=0, mirrored=False, eye="auto"):
    return Calibration.fit(*measurements(Person(mirrored=mirrored), Posture(roll_deg=roll_deg)), eye=eye)


class Stage(Player):
    """Someone who has been looking at the middle of the screen for half a second.

    A head pointer needs longer, to take their pose.
    """

    def __init__(self, fps=30, roll_deg=0, mirrored=False, *, fitted=True, zones=(), **preferences):
        self.settings = GazeSettings(**preferences)
        if fitted is True:
            fitted = calibration(roll_deg, mirrored, self.settings.eye)
        super().__init__(self.settings, fitted, zones)
        self.person, self.posture = Person(mirrored=mirrored), Posture(roll_deg=roll_deg)
        self.fps, self.time_s, self.selected = fps, 100.0, []
        self.look(MIDDLE, 1.5 if self.settings.pointer == "head" else 0.5)

    def look(self, target, seconds, *, head=None, marks=None, **how):
        """`head` changes the posture, and `marks` fields of each sample. Returns the aim of each frame."""
        posture, aims = replace(self.posture, **head or {}), []
        for _ in range(max(round(seconds * self.fps), 1)):
            self.time_s += 1 / self.fps
            sample = replace(self.person.sample(target, posture, time_s=self.time_s, **how), **marks or {})
            self.selected += [event.zone for event in self.play([sample]).selections]
            aims.append(self.aim)
        return aims

    def miss(self, target, seconds=0.7, **how):
        """Of the middle of a look that is too short to select."""
        points = [aim.point for aim in self.look(target, seconds, **how)[2:]]
        return abs(complex(np.median(np.real(points)), np.median(np.imag(points))) - complex(*target))
