"""Waits for a steady look at each target of a run."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import larger, middle, over, pair, times, within
from edge.gaze.geometry import Features, measure
from edge.gaze.records import Look
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.state import Trouble
from edge.sample import Sample
from edge.vision.network import measuring_identity

LookKind: TypeAlias = Literal["steady", "step", "now", "head"]
"""A steady look, or glances that add up to one; the same, but only once the eyes have moved; whatever is
seen at once; a look while the head moves."""

REASONS: dict[Trouble, str] = {
    "no_frames": "the camera gives no frames, or only the same one",
    "no_face": "no face is in view",
    "too_dark": "the picture is too dark",
    "too_far": "the face is too far from the camera",
    "stranger": "the face in view is not the user's",
    "eyes_hidden": "the eyes are closed or hidden",
    "moving": "the eyes keep moving",
}
_NO_REFINER = "gaze needs the refiner, which this model or setting leaves out"
_FEWEST_SAMPLES, _MOST_SAMPLES, _MOST_MOVING_SAMPLES = 3, 12, 36
_WANDER = 1.75
"""How far a steady look strays from its middle, in the gauge's `noise`."""


class Gauge(NamedTuple):
    """How a run tells where the person points."""

    point: Callable[[Features], ScreenPoint | None]
    noise: Callable[[Features], PerAxis]
    """Points that are closer than this may be one look."""
    measure: Callable[[Sample], Features | None] = measure
    axes: PerAxis = 1 + 1j
    """0 for an axis on which the person cannot move it."""
    calibrated: bool = False
    """The point moves as far as the targets do. Otherwise their first step shows how far it moves."""


class Steps:
    """Tells a look at the new target from one that lingers on the last, by the step between them.

    Before the first target the eyes are taken to rest on the middle, unless they come `from_aside`.
    """

    def __init__(self, gauge: Gauge, *, from_aside: bool = False) -> None:
        self.gauge, self._from_aside = gauge, from_aside
        self.points: list[ScreenPoint] = []
        """Of each look so far."""
        self._noise = 1 + 1j
        self.last: ScreenPoint | None = None
        """Where the point was at the last target, or else as the run began."""
        self._target: ScreenPoint | None = None
        self._moved = self._asked = 0j

    @property
    def went_and_returned(self) -> bool:
        """Whether three looks went right or down or both, however far, and then about halfway back."""
        first, second, third = self.points
        step, back = self._scaled(second - first, self._noise), self._scaled(third - first, self._noise)
        return abs(step) > 2 and min(pair(step)) > -1 and abs(back / step - 0.5) < THRESHOLDS.step_slack.real

    def has_moved(self, point: ScreenPoint, noise: PerAxis) -> bool:
        return self.last is None or abs(self._scaled(point - self.last, noise)) > 1

    def leads_to(self, target: ScreenPoint, point: ScreenPoint, noise: PerAxis) -> bool:
        """Whether the point has made most of the step, and is not back at rest on the middle.

        Until the size of a step is known, the right direction is enough.
        """
        if self._target is None:
            if within(times(point - target, self.gauge.axes), larger(4 * noise, MIDDLE / 2)):
                return True
            if self._from_aside or not self.has_moved(point, noise):
                return self.has_moved(point, noise)
        (asked, moved), scale = self._step(target, point, noise), self._scale
        if not scale:
            ways = zip(pair(asked), pair(moved), strict=True)
            astray = any(
                abs(went) > max(1, abs(moved) / 2 * (not way)) and went * way <= 0 for way, went in ways
            )
            return not astray and (not asked or 1 < abs(moved) < 4 * abs(asked))
        expected, rest = times(scale, asked), self.rest_apart_from(target, noise)
        if rest is not None and abs(self._scaled(point - rest, noise)) < abs(moved - expected):
            return False
        if abs(moved - expected) < 1:
            return True
        share = moved / expected if expected else 0j
        return 0.6 < share.real < 2 and abs(share.imag) < share.real / 2

    def rest_apart_from(self, target: ScreenPoint, noise: PerAxis) -> ScreenPoint | None:
        """Where the point would be with the eyes on the middle, if that can be told from the target."""
        if self._target is None or abs(self._scaled(times(self._scale, target - MIDDLE), noise)) < 1 / 2:
            return None
        return self.points[-1] + times(self._scale, MIDDLE - self._target)

    def take(self, target: ScreenPoint, point: ScreenPoint, noise: PerAxis) -> None:
        asked, moved = self._step(target, point, noise)
        if self._target is not None or abs(moved) > 1:
            self._moved, self._asked = self._moved + times(moved, asked), self._asked + times(asked, asked)
        self._target, self.last, self._noise = target, point, noise
        self.points.append(point)

    @property
    def _scale(self) -> PerAxis:
        """How far the point moves for a step of the targets; 0 until that is known.

        An axis along which the targets have hardly moved goes by the other.
        """
        if self.gauge.calibrated or not self._asked:
            return (1 + 1j) * self.gauge.calibrated
        overall = sum(pair(self._moved)) / sum(pair(self._asked))
        return over(self._moved + overall * (1 + 1j), self._asked + 1 + 1j)

    def _step(self, target: ScreenPoint, point: ScreenPoint, noise: PerAxis) -> tuple[complex, complex]:
        start = MIDDLE if self._target is None else self._target
        last = point if self.last is None else self.last
        return self._scaled(target - start, noise), self._scaled(point - last, noise)

    def _scaled(self, step: ScreenPoint, noise: PerAxis) -> complex:
        return over(times(step, self.gauge.axes), noise)


class _Frame(NamedTuple):
    number: int
    time_s: float
    sample: Sample
    point: ScreenPoint


class Collector:
    """For one target. `trouble` is what stands in the way now, and `stalled_s` how long nothing has come."""

    def __init__(self, target: ScreenPoint, steps: Steps, kind: LookKind = "steady") -> None:
        self._target, self._steps, self._kind = target, steps, kind
        self._start_s: float | None = None
        self._hope_s = 0.0
        self._frames: list[_Frame] = []
        self._troubles: Counter[tuple[Trouble, str]] = Counter()
        self._count = self._lost = 0
        self.trouble: Trouble | None = None
        self.stalled_s = 0.0
        self.stared = False
        """The look was taken only because it lasted."""

    @property
    def hindrance(self) -> tuple[Trouble, str]:
        """What has stood in the way most, also as words."""
        return max(
            self._troubles, key=self._troubles.__getitem__, default=("no_frames", REASONS["no_frames"])
        )

    def restart(self) -> None:
        """Be patient for as long again."""
        self._hope_s += self.stalled_s
        self._frames.clear()

    def update(self, sample: Sample | None, time_s: float, *, blinking: bool) -> Look | None:
        """The look, once there is enough of it."""
        if self._start_s is None:
            self._start_s = self._hope_s = time_s
        steps = self._steps
        face = steps.gauge.measure(sample) if sample else None
        point = steps.gauge.point(face) if face and not blinking else None
        trouble = _trouble(sample) or ("eyes_hidden" if point is None else None)
        if steps.last is None and not trouble:
            steps.last = point
        if self._kind != "now" and time_s - self._start_s < THRESHOLDS.reaction_s:
            return None
        self._count, self.trouble, look = self._count + 1, trouble, None
        if sample and face and point is not None and not trouble:
            look = self._add(_Frame(self._count, time_s, replace(sample, others=()), point), face)
        else:
            self._lost += 1
        trouble = self.trouble or "moving"
        unrefined = trouble == "eyes_hidden" and face is None
        self._troubles[trouble, _NO_REFINER if unrefined else REASONS[trouble]] += 1
        self.stalled_s = time_s - self._hope_s
        return look

    def _add(self, frame: _Frame, face: Features) -> Look | None:
        frames, steps = self._frames, self._steps
        if frames and _whose(frames[-1].sample) != _whose(frame.sample):
            frames.clear()
        frames.append(frame)
        if self._kind == "head":
            self._hope_s = frame.time_s
            done = sum(map(_length_s, _runs(frames))) >= THRESHOLDS.moving_s
            return self._look(frames, _MOST_MOVING_SAMPLES) if done else None
        noise = steps.gauge.noise(face)
        now = middle([it.point for it in frames if frame.time_s - it.time_s <= THRESHOLDS.glance_s])
        moved, glances = steps.has_moved(now, noise), self._glances(now, noise)
        if not glances or glances[-1][-1] is not frame:
            self.trouble = "moving"
            return None
        self._hope_s = frame.time_s
        kept = [it for glance in glances for it in glance]
        needed_s = THRESHOLDS.glance_s if self._kind == "now" else THRESHOLDS.steady_s
        if sum(map(_length_s, glances)) < needed_s or len(kept) < _FEWEST_SAMPLES:
            return None
        centre = middle([it.point for it in kept])
        if self._kind != "now" and not all(steps.leads_to(self._target, it, noise) for it in (now, centre)):
            if _length_s(glances[-1]) < THRESHOLDS.stare_s or (self._kind == "step" and not moved):
                return None
            self.stared = True
        steps.take(self._target, centre, noise)
        return self._look(kept, _MOST_SAMPLES)

    def _glances(self, centre: ScreenPoint, noise: PerAxis) -> list[list[_Frame]]:
        """Each time that the point has rested here, for most of its frames.

        On a small screen a look may wander as far as the last target or the middle, so frames that are nearer
        to one of those are left out.
        """
        steps, near = self._steps, [it for it in self._frames if within(it.point - centre, _WANDER * noise)]
        last = steps.last if steps.has_moved(centre, noise) else None
        for other in (last, steps.rest_apart_from(self._target, noise)):
            if other is not None and abs(over(other - centre, noise)) > 1 / 2:
                near = [
                    it
                    for it in near
                    if abs(over(it.point - centre, noise)) < abs(over(it.point - other, noise))
                ]
        long = (run for run in _runs(near) if _length_s(run) >= THRESHOLDS.glance_s)
        return [run for run in long if len(run) > 0.55 * (run[-1].number - run[0].number + 1)]

    def _look(self, frames: list[_Frame], most: int) -> Look:
        samples = tuple(frame.sample for frame in frames[:: -(-len(frames) // most)])
        lost = round(self._lost / self._count, 3)
        return Look(*pair(self._target), samples, lost, self._kind == "head", measuring_identity())


def _trouble(sample: Sample | None) -> Trouble | None:
    if sample is None:
        return "no_frames"
    if sample.status != "tracking":
        return sample.status
    return "no_frames" if sample.repeated else "stranger" if sample.stranger else None


def _whose(sample: Sample) -> int | None:
    return sample.track_id if sample.person is None else sample.person


def _runs(frames: list[_Frame]) -> list[list[_Frame]]:
    """Split where a glance or more is missing."""
    runs: list[list[_Frame]] = []
    for frame in frames:
        last = runs[-1][-1] if runs else None
        if last and (frame.number == last.number + 1 or frame.time_s - last.time_s < THRESHOLDS.glance_s):
            runs[-1].append(frame)
        else:
            runs.append([frame])
    return runs


def _length_s(run: list[_Frame]) -> float:
    return run[-1].time_s - run[0].time_s
