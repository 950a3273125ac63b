"""One person's map from samples to screen points."""

import cmath
import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from msgspec.structs import replace

from edge.arrays import Point
from edge.gaze.geometry import TYPICAL_WIDTHS, Eyes, EyeWidths, Face, Pose, Screen, Sight, eyes_for, measure
from edge.gaze.looks import middle, middle_pose, steady_looks
from edge.gaze.mapping import MIN_TARGETS, Look, Mapping
from edge.gaze.output import Place
from edge.gaze.settings import GazeSettings
from edge.sample import EyeChoice, Sample

_ONE_EYE_GAIN = 0.65
"""`auto` goes by one eye when that leaves this share of both eyes' error, or less."""
_CHANCE_SHARE = 0.6
_FEWEST_TARGETS = 0.7
"""Eyes that were usable for a smaller share of the targets than this come last."""


@dataclass(frozen=True, slots=True)
class TargetError:
    """How well a target is predicted from the others. One that is not `used` was taken for a stray look."""

    x: float
    y: float
    point: Point
    error: float
    used: bool


class Calibration:
    """Made by `fit`. Errors are distances, with the screen as the unit square."""

    def __init__(self, seen: list[tuple[complex, Face]], widths: EyeWidths, settings: GazeSettings) -> None:
        choices = eyes_for(settings.eye)
        looks = {eyes: steady_looks(seen, eyes) for eyes in choices}
        counts = {eyes: len({look.target for look in looks[eyes]}) for eyes in choices}
        most = counts["both"] if settings.eye == "both" else max(counts.values())
        if most < MIN_TARGETS:
            raise ValueError(
                f"a calibration needs {MIN_TARGETS} targets with a usable sample, and has {most}"
            )
        self.widths = widths
        self.home: Pose = middle_pose([face.pose for _, face in seen])
        self._squint = middle([_squint(look.sight) for look in looks.get("both", ())] or [0j])
        self.shift = 0j
        screen = Screen(settings)
        self._maps = {
            eyes: Mapping(looks[eyes], self.home, screen) for eyes in choices if counts[eyes] >= MIN_TARGETS
        }

        def rank(eyes: Eyes) -> tuple[bool, float]:
            if eyes == "both" and settings.eye == "both":
                return False, 0
            error = self._maps[eyes].error * (_ONE_EYE_GAIN if eyes == "both" else 1)
            return counts[eyes] < _FEWEST_TARGETS * most, error

        self.eyes: list[Eyes] = sorted(self._maps, key=rank)
        """The eyes to go by, best first."""
        self.targets = _target_errors(looks[self.eyes[0]], self._maps[self.eyes[0]])
        self.error = median(target.error for target in self.targets)
        """The median held-out error."""

    @property
    def follows(self) -> bool:
        """Whether the fit does clearly better than always naming the middle of the targets."""
        points = [complex(target.x, target.y) for target in self.targets]
        centre = middle(points)
        return self.error < _CHANCE_SHARE * median(abs(point - centre) for point in points)

    @property
    def place(self) -> Place:
        """`home` in the frame's own pixels, without the flip to the person's view."""
        centre = self.home.centre
        return abs(centre.real), centre.imag, abs(self.home.across)

    @classmethod
    def fit(
        cls,
        samples: Iterable[Sample | None],
        targets: Iterable[Sequence[float]],
        *,
        eye: EyeChoice | None = None,
        settings: GazeSettings | None = None,
    ) -> Self:
        """Fit to one (x, y) target for each sample.

        Samples without a usable eye are skipped; ValueError says when too few targets remain.
        `settings` gives the screen's size and the camera's place, if they are known.
        """
        samples, points = list(samples), [complex(x, y) for x, y in targets]
        if len(samples) != len(points):
            raise ValueError(f"there are {len(samples)} samples for {len(points)} targets")
        if not all(map(cmath.isfinite, points)):
            raise ValueError("a target is not a finite point")
        settings = settings or GazeSettings()
        widths = _eye_widths([sample for sample in samples if sample])
        faces = (measure(sample, widths) if sample else None for sample in samples)
        seen = [(point, face) for point, face in zip(points, faces, strict=True) if face]
        return cls(seen, widths, replace(settings, eye=eye or settings.eye))

    def point(self, sample: Sample) -> Point | None:
        """Where on the screen the person looks, or None without a usable eye."""
        if face := measure(sample, self.widths):
            for eyes in self.eyes:
                if sight := face.sight(eyes):
                    point = self.by(eyes, sight)
                    return point.real, point.imag
        return None

    def by(self, eyes: Eyes, sight: Sight) -> complex:
        """The point according to the given eyes alone."""
        return self._maps[eyes].point(sight) + self.shift

    def disagreement_mm(self, sight: Sight) -> float:
        """How far one pupil is from where the other puts it."""
        return abs(_squint(sight) - self._squint)

    def error_by(self, eyes: Eyes) -> float:
        return self._maps[eyes].error

    def recentred(self, samples: Iterable[Sample], target: Sequence[float]) -> Self:
        """A copy that is corrected for drift by a look at one target, and is at home where that was taken."""
        looks = [
            (complex(*point), face.pose)
            for sample in samples
            if (point := self.point(sample)) and (face := measure(sample, self.widths))
        ]
        if not looks:
            raise ValueError("no sample has a usable eye")
        points, poses = zip(*looks, strict=True)
        moved = copy.copy(self)
        moved.shift += complex(*target) - middle(points)
        moved.home = middle_pose(poses)
        return moved


def _squint(sight: Sight) -> complex:
    return 2 * complex(sight.skew.pupil_x, sight.skew.pupil_y)


def _eye_widths(samples: list[Sample]) -> EyeWidths:
    ratios = []
    for sample in samples:
        if sample.left and sample.right and (left := sample.left.outline) and (right := sample.right.outline):
            apart = math.dist(left.outer, right.outer) + math.dist(left.inner, right.inner)
            widths = math.dist(left.outer, left.inner), math.dist(right.outer, right.inner)
            if all(width > 0 for width in widths):
                ratios.append(complex(apart / 2 / widths[0], apart / 2 / widths[1]))
    typical = middle(ratios or [complex(*TYPICAL_WIDTHS)])
    return typical.real, typical.imag


def _target_errors(looks: list[Look], mapping: Mapping) -> list[TargetError]:
    by_target: dict[complex, list[tuple[complex, bool]]] = {}
    for look, point, used in zip(looks, mapping.held_out, mapping.used.tolist(), strict=True):
        by_target.setdefault(look.target, []).append((point, used))
    errors = []
    for target, results in by_target.items():
        points, uses = zip(*results, strict=True)
        point = middle(points)
        errors.append(
            TargetError(target.real, target.imag, (point.real, point.imag), abs(point - target), any(uses))
        )
    return errors
