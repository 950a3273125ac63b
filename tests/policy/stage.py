"""Plays made-up minutes of a person's day to a selector. The point is exactly where they look."""

from dataclasses import replace

from bench.gaze.simulator import Person, Posture
from edge.gaze.aim import Aim
from edge.policy.selector import Context, Selector
from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone

YES, NO, MIDDLE = (0.17, 0.5), (0.83, 0.5), (0.5, 0.5)
ZONES = (Zone("yes", 0, 0, 0.35, 1), Zone("no", 0.65, 0, 0.35, 1))
BED = (ZONES[0], Zone("rest", 0.65, 0, 0.35, 1, "rest"), Zone("wake", 0.65, 0, 0.35, 1, "wake"))
OPEN, SHUT, HIDDEN = (1.0, 1.0), (0.0, 0.0), (None, None)
CLOSURES = ("blink", "switch_armed", "long_blink")
BOTH = {"select_by": "both"}
GUESS = {"calibrated": False, "in_place": None, "error": 0.15 + 0.4j}
OUT_OF_PLACE = GUESS | {"in_place": False}


def marked(**fields):
    """A `change` that sets these fields of each sample."""
    return lambda sample: replace(sample, **fields)


def kinds(events):
    return [event.event_type for event in events]


class Stage:
    """Someone who has been looking at the middle of the screen for a second."""

    def __init__(
        self, fps=30, roll_deg=0, mirrored=False, *, zones=ZONES, aim=None, named=False, **preferences
    ):
        self.selector = Selector(Preferences(**BOTH | preferences), zones=zones, revision=1)
        self.context, self.fps = Context(may_call=named), fps
        self.person, self.posture = Person(mirrored=mirrored), Posture(roll_deg=roll_deg)
        self.aim = {
            "calibrated": True,
            "sure": True,
            "error": 0.03 + 0.03j,
            "settled": True,
            "in_place": True,
        }
        self.aim |= aim or {}
        self.time_s, self.track_id, self._owed = 100.0, 1, 0.0
        self.events, self.steps = [], []
        self.sway = lambda time_s: {}
        self.look(MIDDLE, 1)
        self.take()

    @property
    def blocked(self):
        return self.selector.blocked

    def look(self, target, seconds, *, lids=OPEN, head=None, change=None, aim=None):
        """`head` changes the posture, and `change` each sample. Returns `blocked` at each frame."""
        posture, told, point = replace(self.posture, **head or {}), [], complex(*target)
        self._owed += seconds * self.fps
        while self._owed >= 0.5:
            self._owed -= 1
            self.time_s += 1 / self.fps
            sample = self.person.sample(
                target,
                replace(posture, **self.sway(self.time_s)),
                time_s=self.time_s,
                track_id=self.track_id,
                lids=lids,
            )
            sample = change(sample) if change else sample
            told.append(self._step(sample, None if lids == HIDDEN else point, aim))
        return told

    def shut(self, seconds, target=MIDDLE, **how):
        return self.look(target, seconds, **{"lids": SHUT} | how)

    def closures(self, count, shut_s=1.0, open_s=1.0, target=MIDDLE, **how):
        for _ in range(count):
            self.shut(shut_s, target, **how)
            self.look(target, open_s, **how)

    def leave(self, seconds):
        self.look(MIDDLE, seconds, lids=HIDDEN)
        self.track_id += 1

    def no_frames(self, seconds):
        for _ in range(round(seconds * 10)):
            self.time_s += 0.1
            self._step(None)

    def set_zones(self, zones, layer=None, lease_s=None, select_by=None):
        revision, events = self.selector.set_zones(zones, layer, lease_s, select_by)
        self.events += events
        return revision

    def set_mode(self, mode):
        self.events += self.selector.set_mode(mode)

    def use(self, **preferences):
        self.events += self.selector.use(Preferences(**BOTH | preferences))

    def take(self, *wanted):
        """The events of these kinds since the last call."""
        events, self.events = self.events, []
        return [event for event in events if event.event_type in wanted]

    def selected(self):
        return [(event.event_type, event.zone) for event in self.take("dwell", "long_blink")]

    def outputs(self, name):
        """Each `call`, `recentre`, `chosen` or `missed` so far."""
        return [value for step in self.steps if (value := getattr(step, name))]

    def _step(self, sample, point=None, aim=None):
        def pointer(_, *, blinking):
            seen = None if blinking else point
            return Aim(point=seen, raw=seen, **self.aim | (aim or {}))

        self.steps.append(self.selector.step(sample, self.time_s, pointer, self.context))
        self.events += self.steps[-1].events
        return self.blocked
