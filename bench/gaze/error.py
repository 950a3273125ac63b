"""Gaze error on real faces, with the grid of dots as the unit square. No answer is an infinite error."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress, permutations
from typing import TypeAlias, TypeVar

import cv2
import numpy as np

from bench.gaze.ridge import Ridge
from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from edge import Tracker
from edge.arrays import Floats, Image, Point
from edge.gaze.calibration import Calibration
from edge.gaze.pointer import Pointer
from edge.gaze.settings import GazeSettings
from edge.sample import Sample

Model = TypeVar("Model", bound=Calibration | Ridge)
Fit: TypeAlias = Callable[[list[Sample], list[Point]], Model]

_SENSOR_NOISE = 3.0
"""In grey levels."""
_HEADER = "Points", "Mapping", "Median", "Across", "Down", "90th percentile", "Answered"


def leaving_one_out(sitting: Sitting, fit: Fit[Model]) -> Iterator[tuple[Model, Sample, Point]]:
    """Each sample, with a model that has seen no sample of its target."""
    _, samples, targets = sitting
    for left_out in dict.fromkeys(targets):
        others = [target != left_out for target in targets]
        model = fit(list(compress(samples, others)), list(compress(targets, others)))
        yield from ((model, it, left_out) for it, other in zip(samples, others, strict=True) if not other)


def held_out(sittings: list[Sitting], fit: Fit[Model]) -> Floats:
    """The (x, y) miss of each sample, calibrated on the sitting's other dots."""
    trials = (trial for sitting in sittings for trial in leaving_one_out(sitting, fit))
    return np.array([_miss(model.point(sample), target) for model, sample, target in trials])


def later(sittings: list[Sitting], fit: Fit[Model], calibrated: list[Sitting] | None = None) -> Floats:
    """The (x, y) miss of each sample, fitted to each other sitting of the person's, as in `calibrated`."""
    models = [fit(it.samples, it.targets) for it in calibrated or sittings]
    fitted = zip(sittings, models, strict=True)
    pairs = permutations(fitted, 2)
    misses = [misses_in(b, model) for (a, model), (b, _) in pairs if a.person == b.person]
    return np.concatenate(misses, dtype=np.float64)


def misses_in(sitting: Sitting, model: Calibration | Ridge) -> Floats:
    return np.array(list(map(_miss, map(model.point, sitting.samples), sitting.targets)))


def median_error(misses: Floats) -> float:
    return float(np.median(np.hypot(*misses.T)))


def without_network(samples: list[Sample], targets: list[Point]) -> Calibration:
    return Calibration.fit([replace(sample, gaze=None) for sample in samples], targets)


_CUES: dict[str, Fit[Calibration]] = {"Calibration": Calibration.fit, "eye points alone": without_network}


def phone(sets: Sets) -> str:
    """Two people, head free, 9 dots on a phone in each of 16 sittings over three days."""
    rows = [
        _row(name, mapping, measure(sets.phone, fit))
        for name, measure in (("a later sitting", later), ("within a sitting", held_out))
        for mapping, fit in _CUES.items()
    ]
    return table(("Tested in", *_HEADER[1:]), rows)


def tablet(sets: Sets) -> str:
    """One person, 45 dots on a tablet, leaving one dot out."""
    return table(_HEADER, _rows("pupild", sets.tablet))


def targets36(sets: Sets) -> str:
    """One person, head still, 36 dots in each of 5 rounds, leaving one dot out within a round."""
    rows = _rows("pupild", sets.targets36)
    if peer := sets.targets36_by_mediapipe:
        rows += _rows("MediaPipe", peer)[:2]
    return table(_HEADER, rows)


def free_head(sets: Sets) -> str:
    """The mapping alone: two people, head free, 16 dots in each of 30 sittings, leaving one dot out."""
    return table(_HEADER, _rows("recorded", sets.free_head))


def pixels(sets: Sets) -> str:
    """The phone set made smaller, with a sensor's noise, by the median distance between the pupils."""
    full_px = np.median(
        [_apart_px(it) for sitting in sets.phone for it in sitting.samples if it.left and it.right]
    )
    rows = []
    for apart_px in (50, 80, 120, 170, 250):
        sittings = sets.photographed("phone", partial(_smaller, apart_px / full_px, np.random.default_rng(0)))
        errors = (median_error(measure(sittings, Calibration.fit)) for measure in (held_out, later))
        rows.append((apart_px, *(f"{error:.3f}" for error in errors)))
    return table(("Pixels", "Within a sitting", "In a later one"), rows)


def covered(sets: Sets) -> str:
    """The phone set with a patch painted over the left eye, tested in a later sitting; and within one."""
    open_samples = (sample for sitting in sets.phone for sample in sitting.samples)
    patched = sets.photographed("phone", lambda image: _patched(image, next(open_samples)), "right")
    rows = [
        _row(name, mapping, later(patched, fit, calibrated))
        for name, calibrated in (("with the patch", patched), ("with both eyes", sets.phone))
        for mapping, fit in _CUES.items()
    ]
    rows += [
        _row(f"{name}: both, just before", "Calibration", covered_later(sets, name))
        for name in ("phone", "tablet")
    ]
    return table(("Calibrated", *_HEADER[1:]), rows)


def covered_later(sets: Sets, name: str) -> Floats:
    """The misses when the patch goes on as the face is followed, in the sitting that was calibrated."""
    tracker, samples = Tracker(), []

    def cover(image: Image) -> Image:
        tracker.reset()
        patched = _patched(image.copy(), tracker.process(image, 0))
        samples.append([tracker.process(patched, frame / 10) for frame in range(1, 4)][-1])
        return image

    sittings, covered = sets.photographed(name, cover), iter(samples)
    fits = ((Calibration.fit(it.samples, it.targets), it.targets) for it in sittings)
    return np.array([_miss(fit.point(next(covered)), target) for fit, targets in fits for target in targets])


def thirds(sets: Sets) -> str:
    """With no calibration, how often one frame names the right third of the screen.

    Neither set records its screen or lens. So each is scored with the default width, and with the
    one width that makes the whole set's points spread as widely as its targets.
    """
    rows = []
    for name, sittings in (("free_head.csv", sets.free_head), ("36 targets", sets.targets36)):
        for settings in (GazeSettings(), stated(sittings)):
            gaps = np.abs(
                np.floor(3 * _across(sittings, settings)).clip(0, 2) - np.floor(3 * _wanted(sittings))
            )
            width = f"{settings.screen.width_mm:g}"
            rows.append((name, width, f"{np.mean(gaps == 0):.1%}", f"{np.mean(gaps == 2):.1%}"))
    return table(("Set", "Screen width, mm", "Right third", "Opposite side"), rows)


def stated(sittings: list[Sitting]) -> GazeSettings:
    """With the screen at which the set's uncalibrated points spread as widely as its targets."""
    usual = GazeSettings()
    scale = float(np.nanstd(_across(sittings, usual)) / _wanted(sittings).std())
    return GazeSettings(
        screen_width_mm=round(scale * usual.screen.width_mm),
        screen_height_mm=round(scale * usual.screen.height_mm),
    )


def on_screen(targets: list[Point]) -> list[Point]:
    """A grid's dots as the centres of equal cells that fill the screen."""
    side = math.isqrt(len(targets))
    return [((x * (side - 1) + 0.5) / side, (y * (side - 1) + 0.5) / side) for x, y in targets]


def _wanted(sittings: list[Sitting]) -> Floats:
    return np.array([x for sitting in sittings for x, _ in on_screen(sitting.targets)])


def _across(sittings: list[Sitting], settings: GazeSettings) -> Floats:
    samples = (sample for sitting in sittings for sample in sitting.samples)
    points = (Pointer(settings, settings).update(sample, blinking=False).point for sample in samples)
    return np.array([math.nan if point is None else point.real for point in points])


def _apart_px(sample: Sample) -> float:
    assert sample.left and sample.right
    return math.dist((sample.left.x, sample.left.y), (sample.right.x, sample.right.y))


def _patched(image: Image, sample: Sample) -> Image:
    if sample.left and sample.right:
        centre, radius = (round(sample.left.x), round(sample.left.y)), round(0.36 * _apart_px(sample))
        cv2.circle(image, centre, radius, cv2.mean(image), cv2.FILLED)
    return image


def _smaller(scale: float, rng: np.random.Generator, image: Image) -> Image:
    grey = cv2.resize(
        cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    grain = np.resize(rng.normal(0, _SENSOR_NOISE, 100_003).astype(np.float32), grey.shape)
    return np.asarray(cv2.add(grey, grain, dtype=cv2.CV_8U), np.uint8)


def _miss(point: Point | None, target: Point) -> Point:
    return (math.inf, math.inf) if point is None else (point[0] - target[0], point[1] - target[1])


def _rows(points: str, sittings: list[Sitting]) -> list[tuple[str, ...]]:
    fits: dict[str, Fit[Calibration | Ridge]] = {"Calibration": Calibration.fit, "plain ridge": Ridge}
    if any(sample.gaze for sample in sittings[0].samples):
        fits["eye points alone"] = without_network
    for eye in ("left", "right"):
        fits[f"{eye} eye"] = partial(Calibration.fit, eye=eye)
    return [_row(points, name, held_out(sittings, fit)) for name, fit in fits.items()]


def _row(first: str, second: str, misses: Floats) -> tuple[str, ...]:
    sizes = np.hypot(*misses.T)
    figures = np.median(sizes), *np.median(np.abs(misses), axis=0), np.quantile(sizes, 0.9, method="higher")
    return first, second, *(f"{figure:.3f}" for figure in figures), f"{np.isfinite(sizes).mean():.1%}"
