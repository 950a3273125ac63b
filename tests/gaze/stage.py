"""Plays made-up minutes of a simulated person's day, with no camera and no sleeping."""

from dataclasses import replace
from functools import cache

from bench.gaze.simulator import Person, Posture
from edge.gaze.calibration import Calibration
from edge.gaze.engine import Engine
from edge.gaze.settings import GazeSettings
from edge.gaze.zones import Layout, Zone

GRID = [(x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9)]
YES, NO, MIDDLE = (0.17, 0.5), (0.83, 0.5), (0.5, 0.5)
ZONES = (Zone("yes", 0, 0, 0.35, 1), Zone("no", 0.65, 0, 0.35, 1))
SHUT, HIDDEN = (0.0, 0.0), (None, None)
SELECTIONS = ("dwell", "long_blink")


def measurements(person, posture=None, targets=GRID, each=6, **how):
    targets = [target for target in targets for _ in range(each)]
    return [person.sample(target, posture or Posture(), **how) for target in targets], targets


@cache
def calibration(roll_deg=0, mirrored=False, eye="auto"):
    return Calibration.fit(*measurements(Person(mirrored=mirrored), Posture(roll_deg=roll_deg)), eye=eye)


class Stage:
    """`step` is an engine's or a controller's."""

    def __init__(self, step, fps=30, roll_deg=0, mirrored=False):
        self.step, self.fps = step, fps
        self.person, self.posture = Person(mirrored=mirrored), Posture(roll_deg=roll_deg)
        self.time_s, self.track_id = 100.0, 1
        self.events, self.visits, self.last = [], [], None
        self._owed = 0.0

    def look(self, target, seconds, *, head=None, change=None, **how):
        """`head` changes the posture, and `change` each sample. Returns the gaze of each frame."""
        posture, gazes = replace(self.posture, **head or {}), []
        self._owed += seconds * self.fps
        while self._owed >= 0.5:
            self._owed -= 1
            self.time_s += 1 / self.fps
            sample = self.person.sample(target, posture, time_s=self.time_s, track_id=self.track_id, **how)
            gazes.append(self._record(change(sample) if change else sample).gaze)
        return gazes

    def shut(self, seconds, target=MIDDLE, **how):
        self.look(target, seconds, **{"lids": SHUT} | how)

    def leave(self, seconds):
        self.look(MIDDLE, seconds, lids=HIDDEN)
        self.track_id += 1

    def no_frames(self, seconds):
        for _ in range(round(seconds * 4)):
            self.time_s += 0.25
            self._record(None)

    def take(self, *kinds):
        """The events of these kinds since the last call."""
        events, self.events = self.events, []
        return [event for event in events if event.event_type in kinds]

    def selected(self):
        return [(event.event_type, event.zone) for event in self.take(*SELECTIONS)]

    def _record(self, sample):
        self.last = self.step(sample, self.time_s)
        self.events += self.last.events
        self.visits += self.last.visits
        return self.last


def seated(fps=30, roll_deg=0, mirrored=False, *, calibrated=True, zones=ZONES, **preferences):
    """Someone who has been looking at the middle of the screen for a second."""
    engine = Engine(settings := GazeSettings(**preferences))
    engine.use(calibration(roll_deg, mirrored, settings.eye) if calibrated else None, settings.preferences)
    engine.set_layout(Layout(zones, 1))
    stage = Stage(engine.step, fps, roll_deg, mirrored)
    stage.engine = engine
    stage.look(MIDDLE, 1)
    stage.take()
    return stage
