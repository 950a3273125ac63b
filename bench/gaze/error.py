"""Gaze error on real faces: the median distance, with the grid of dots as the unit square. A miss is infinite."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import TypeAlias, TypeVar

import numpy as np

from bench.gaze.ridge import Ridge
from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from edge.arrays import Floats, Point
from edge.gaze.calibration import Calibration
from edge.gaze.pointer import Pointer
from edge.gaze.settings import GazeSettings
from edge.sample import Sample

Model = TypeVar("Model", bound=Calibration | Ridge)
Fit: TypeAlias = Callable[[list[Sample], list[Point]], Model]

_HEADER = "Points", "Mapping", "Median", "Across", "Down", "90th percentile", "Answered"


def leaving_one_out(sitting: Sitting, fit: Fit[Model]) -> Iterator[tuple[Model, Sample, Point]]:
    _, samples, targets = sitting
    for index, (sample, target) in enumerate(zip(samples, targets, strict=True)):
        yield (
            fit(samples[:index] + samples[index + 1 :], targets[:index] + targets[index + 1 :]),
            sample,
            target,
        )


def held_out(sittings: list[Sitting], fit: Fit[Model]) -> Floats:
    """The (x, y) miss at each dot, calibrated on the sitting's other dots."""
    trials = (trial for sitting in sittings for trial in leaving_one_out(sitting, fit))
    return np.array([_miss(model.point(sample), target) for model, sample, target in trials])


def targets36(sets: Sets) -> str:
    """One person, head still, 36 dots in each of 5 rounds, leaving one dot out within a round."""
    rows = _rows("pupild", sets.targets36)
    if peer := sets.targets36_by_mediapipe:
        rows += _rows("MediaPipe", peer)[:2]
    return table(_HEADER, rows)


def free_head(sets: Sets) -> str:
    """The mapping alone: two people, head free, 16 dots in each of 30 sittings, leaving one dot out."""
    return table(_HEADER, _rows("recorded", sets.free_head))


def other_sittings(sets: Sets) -> str:
    """Calibrated in one sitting and tested in each other of the same person. A recentre is one central frame."""
    rows = []
    for name, sittings in (("free_head.csv", sets.free_head), ("36 targets", sets.targets36)):
        fits = [
            (it, Calibration.fit(it.samples, it.targets), Ridge(it.samples, it.targets)) for it in sittings
        ]
        misses = []
        for (first, ours, ridge), (second, _, _) in permutations(fits, 2):
            if first.person == second.person:
                looks = list(zip(second.samples, second.targets, strict=True))
                usable = [look for look in looks if ours.point(look[0])]
                central = min(usable, key=lambda look: math.dist(look[1], (0.5, 0.5)))
                models = ours, ours.recentred([central[0]], central[1]), ridge
                misses += [
                    [_miss(it.point(look[0]), look[1]) for it in models] for look in looks if look != central
                ]
        rows.append((name, *(f"{error:.3f}" for error in np.median(np.linalg.norm(misses, axis=2), axis=0))))
    return table(("Set", "As calibrated", "After a recentre", "Plain ridge"), rows)


def thirds(sets: Sets) -> str:
    """With no calibration, how often one frame names the right third of the screen."""
    rows = []
    # Neither set records its screen, so the second row of each assumes a 15.6-inch laptop's.
    for name, sittings in (("free_head.csv", sets.free_head), ("36 targets", sets.targets36)):
        for settings in (GazeSettings(), GazeSettings(screen_width_mm=345, screen_height_mm=194)):
            named = []
            for sitting in sittings:
                for sample, (x, _) in zip(sitting.samples, on_screen(sitting.targets), strict=True):
                    point = Pointer(settings, "auto", None).update(sample, blinking=False).point
                    named.append((_third(x), math.nan if point is None else _third(point.real)))
            gaps = np.abs(np.diff(named))
            rows.append(
                (
                    name,
                    f"{settings.screen_width_mm:g}",
                    f"{np.mean(gaps == 0):.1%}",
                    f"{np.mean(gaps == 2):.1%}",
                )
            )
    return table(("Set", "Assumed width, mm", "Right third", "Opposite side"), rows)


def on_screen(targets: list[Point]) -> list[Point]:
    """A grid's dots as the centres of equal cells that fill the screen."""
    side = math.isqrt(len(targets))
    return [((x * (side - 1) + 0.5) / side, (y * (side - 1) + 0.5) / side) for x, y in targets]


def _third(x: float) -> int:
    return (x >= 1 / 3) + (x >= 2 / 3)


def _miss(point: Point | None, target: Point) -> Point:
    return (math.inf, math.inf) if point is None else (point[0] - target[0], point[1] - target[1])


def _rows(points: str, sittings: list[Sitting]) -> list[tuple[str, ...]]:
    fits: dict[str, Fit[Calibration | Ridge]] = {
        "Calibration": Calibration.fit,
        "plain ridge": Ridge,
        "Calibration, left eye": partial(Calibration.fit, eye="left"),
        "Calibration, right eye": partial(Calibration.fit, eye="right"),
    }
    rows = []
    for name, fit in fits.items():
        misses = np.abs(held_out(sittings, fit))
        sizes = np.hypot(*misses.T)
        figures = np.median(sizes), *np.median(misses, axis=0), np.quantile(sizes, 0.9, method="higher")
        rows.append(
            (points, name, *(f"{figure:.3f}" for figure in figures), f"{np.isfinite(sizes).mean():.1%}")
        )
    return rows
