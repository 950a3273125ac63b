"""Waits for a look at one target."""

from collections import Counter
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import middle, over, pair, within
from edge.gaze.geometry import Direction, Eyes, Features, eyes_for, guessed_direction, measure
from edge.gaze.haunts import Directions, Haunts, Rivals
from edge.gaze.records import Look
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.preferences import Preferences
from edge.protocol.state import Trouble
from edge.sample import Point, Sample

LookKind: TypeAlias = Literal["steady", "now", "head"]
"""One steady look, or glances that add up to one; whatever is seen at once; a look while the head moves."""

_REASONS: dict[Trouble, str] = {
    "no_frames": "the camera gives no frames, or only the same one",
    "no_face": "no face is in view",
    "too_dark": "the picture is too dark",
    "too_far": "the face is too far from the camera",
    "stranger": "the face in view is not the user's",
    "eyes_hidden": "the eyes are closed or hidden",
    "moving": "the eyes keep moving",
}
_NO_REFINER = "gaze needs the refiner, which this model or setting leaves out"
_FEWEST_SAMPLES = 3


class NoSteadyLookError(ValueError):
    """The time ran out. `trouble` and the message say what stood in the way most."""

    def __init__(self, trouble: Trouble, reason: str) -> None:
        super().__init__(f"no steady look in {THRESHOLDS.patience_s:g} s: {reason}")
        self.trouble = trouble


class _Frame(NamedTuple):
    number: int
    time_s: float
    sample: Sample
    directions: Directions


class Collector:
    """`trouble` is what stands in the way now, and `progress` runs from 0 to 1.

    The targets of one calibration share their `haunts`.
    """

    def __init__(
        self,
        target: Point,
        preferences: Preferences,
        settings: GazeSettings,
        kind: LookKind = "steady",
        haunts: Haunts | None = None,
    ) -> None:
        self._target, self._kind, self._settings = complex(*target), kind, settings
        self._choices: list[Eyes] = ["both"] if preferences.eye == "both" else eyes_for(preferences.eye)
        self._screen = Screen.of(settings.screen)
        self._haunts = Haunts() if haunts is None else haunts
        self._seeks_rest = haunts is not None and not haunts
        self._before: list[Directions] = []
        """What the eyes showed before they could react to a calibration's first target: their rest."""
        self._start_s: float | None = None
        self._hope_s = 0.0
        self._frames: list[_Frame] = []
        self._troubles: Counter[tuple[Trouble, str]] = Counter()
        self._count = self._lost = 0
        self._nearest = float("inf")
        """How far off target the likeliest glance so far seems."""
        self._best: dict[Eyes, tuple[tuple[bool, float], list[_Frame]]] = {}
        """The whole look that has seemed least off target."""
        self._glanced = False
        """Whether one has seemed near the target, and not idle."""
        self.trouble: Trouble | None = None
        self.progress = 0.0

    def update(self, sample: Sample | None, time_s: float, *, blinking: bool) -> Look | None:
        """The look, once there is enough of it."""
        if self._start_s is None:
            self._start_s = self._hope_s = time_s
        face = measure(sample) if sample else None
        hindrance = self._trouble(sample, face, blinking)
        if self._kind != "now" and time_s - self._start_s < THRESHOLDS.reaction_s:
            if self._seeks_rest and face and not hindrance:
                self._note_rest(face)
            return None
        self._count += 1
        self.trouble = hindrance
        if sample and face and not self.trouble:
            if look := self._add(sample, face, time_s):
                return look
        else:
            self._lost += 1
        trouble = self.trouble or "moving"
        unrefined = trouble == "eyes_hidden" and face is None
        self._troubles[trouble, _NO_REFINER if unrefined else _REASONS[trouble]] += 1
        if time_s > min(self._hope_s + THRESHOLDS.patience_s, self._start_s + THRESHOLDS.longest_s):
            raise NoSteadyLookError(*self._troubles.most_common(1)[0][0])
        return None

    def _trouble(self, sample: Sample | None, face: Features | None, blinking: bool) -> Trouble | None:
        if sample is None:
            return "no_frames"
        if sample.status != "tracking":
            return sample.status
        if sample.repeated:
            return "no_frames"
        if sample.stranger:
            return "stranger"
        return None if face and not blinking and any(map(face.sight, self._choices)) else "eyes_hidden"

    def _add(self, sample: Sample, face: Features, time_s: float) -> Look | None:
        frames = self._frames
        if frames and _whose(frames[-1].sample) != _whose(sample):
            frames.clear()
            self._best.clear()
        directions = self._directions(face)
        frames.append(_Frame(self._count, time_s, replace(sample, others=()), directions))
        if self._kind == "head":
            self._hope_s = time_s
            self.progress = min(sum(map(_length_s, _runs(frames))) / THRESHOLDS.moving_s, 1)
            return self._look(frames, THRESHOLDS.moving_samples) if self.progress == 1 else None
        needed_s = THRESHOLDS.glance_s if self._kind == "now" else THRESHOLDS.steady_s
        rivals = {
            eyes: self._haunts.rivals(eyes, self._target, self._screen, face.pose) for eyes in directions
        }
        rests = {eyes: self._glances(eyes, rivals[eyes]) for eyes in directions}
        resting = {eyes: it for eyes, it in rests.items() if it[1] and it[1][-1][-1] is frames[-1]}
        if not resting:
            self.trouble = "moving"
            return None
        self._hope_s = time_s
        # One eye alone seems to look further out than it does, so the best choice of eyes decides this.
        best = next(iter(resting))
        idle, led = rivals[best].hold(resting[best][0]), rivals[best].lead_to(resting[best][0])
        for eyes, (centre, glances) in resting.items():
            self.progress = min(sum(map(_length_s, glances)) / needed_s, 1)
            offs = _offs(self._target, centre, face, self._settings)
            likely = self._kind == "now" or self._is_likely(offs[0], led or min(offs) <= 1, idle, time_s)
            kept = [frame for glance in glances for frame in glance]
            enough = self.progress == 1 and len(kept) >= _FEWEST_SAMPLES
            if enough and (eyes not in self._best or (idle, offs[0]) < self._best[eyes][0]):
                self._best[eyes] = (idle, offs[0]), kept
            if enough and (likely or _length_s(glances[-1]) >= THRESHOLDS.stare_s):
                kept = self._best[eyes][1]
                expected = self._screen.direction(self._target, face.pose)
                self._haunts.step(middle([frame.directions[eyes] for frame in kept]), expected)
                return self._look(kept, THRESHOLDS.look_samples)
        return None

    def _glances(self, eyes: Eyes, rivals: Rivals) -> tuple[Direction, list[list[_Frame]]]:
        """Where these eyes look now, and each time that they have rested there.

        On a small screen a look may wander as far as the last target, so frames nearer to that are left out.
        """
        frames = [frame for frame in self._frames if eyes in frame.directions]
        since_s = frames[-1].time_s - THRESHOLDS.glance_s
        centre = middle([frame.directions[eyes] for frame in frames if frame.time_s >= since_s])
        near = [frame for frame in frames if within(frame.directions[eyes] - centre, THRESHOLDS.wander)]
        if not rivals.hold(centre):
            near = [frame for frame in near if not rivals.draw(frame.directions[eyes], centre)]
        return centre, [run for run in _runs(near) if _length_s(run) >= THRESHOLDS.glance_s]

    def _note_rest(self, face: Features) -> None:
        """Unless the eyes seem to be on the target already."""
        directions = self._directions(face)
        best = next(iter(directions.values()))
        to_middle, to_target = (_offs(it, best, face, self._settings)[0] for it in (MIDDLE, self._target))
        if to_middle < to_target:
            self._before.append(directions)
            self._haunts.add(MIDDLE, self._before)

    def _directions(self, face: Features) -> Directions:
        """The network reads both eyes, so one eye goes by its points alone: the other may wander."""
        sights = (
            (eyes, (face if eyes == "both" else face._replace(gaze=None)).sight(eyes))
            for eyes in self._choices
        )
        return {eyes: guessed_direction(sight) for eyes, sight in sights if sight}

    def _is_likely(self, off: float, plausible: bool, idle: bool, time_s: float) -> bool:
        """Whether a look may be at the target: it is `plausible`, and no other was much nearer.

        An idle one waits for a better.
        """
        if idle:
            return plausible and not self._glanced and time_s - (self._start_s or 0) >= THRESHOLDS.stare_s
        self._nearest = min(self._nearest, off)
        self._glanced |= plausible
        return plausible and off <= self._nearest + THRESHOLDS.nearer_rival

    def _look(self, frames: list[_Frame], most: int) -> Look:
        self._haunts.add(self._target, [frame.directions for frame in frames])
        samples = tuple(frame.sample for frame in frames[:: -(-len(frames) // most)])
        return Look(*pair(self._target), samples, round(self._lost / self._count, 3), self._kind == "head")


def seems_at(target: ScreenPoint, face: Features, settings: GazeSettings) -> bool:
    """Whether a typical face with such eyes might be looking at the target."""
    sights = filter(None, map(face.sight, eyes_for("auto")))
    return any(min(_offs(target, guessed_direction(it), face, settings)) <= 1 for it in sights)


def _offs(target: ScreenPoint, direction: Direction, face: Features, settings: GazeSettings) -> list[float]:
    """How far off target a look seems, where 1 is the limit. An unstated screen may also be smaller."""
    expected = Screen.of(settings.screen).direction(target, face.pose)
    shares = (1.0,) if settings.screen_stated else (1.0, 0.6, 0.2)
    return [abs(over(direction - share * expected, THRESHOLDS.off_target)) for share in shares]


def _whose(sample: Sample) -> int | None:
    return sample.track_id if sample.person is None else sample.person


def _runs(frames: list[_Frame]) -> list[list[_Frame]]:
    """Split where more than a moment is missing."""
    runs: list[list[_Frame]] = []
    for frame in frames:
        last = runs[-1][-1] if runs else None
        if last and (frame.number == last.number + 1 or frame.time_s - last.time_s <= THRESHOLDS.hole_s):
            runs[-1].append(frame)
        else:
            runs.append([frame])
    return runs


def _length_s(run: list[_Frame]) -> float:
    return run[-1].time_s - run[0].time_s
