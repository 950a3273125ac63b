"""How a person's two eyes go together, so that one which stops doing so can be left out."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple, Self

from edge.gaze.axes import middle
from edge.gaze.fixations import Fixations
from edge.gaze.geometry import Eyes, EyeShape, Features, Sight
from edge.gaze.one_euro import share
from edge.gaze.thresholds import THRESHOLDS
from edge.sample import Sample

DROOP_OVER = (1 + THRESHOLDS.droop) / 2
_DROOP_CUTOFF_HZ = 2.0


class EyePair(NamedTuple):
    squint_mm: complex = 0j
    """The right pupil's place in its eye, less the left's."""
    gap_ratio: float = 1.0
    """Of the gap between the right lids to that between the left."""

    @classmethod
    def of(cls, faces: Sequence[Features]) -> Self:
        pairs = [(face.left, face.right) for face in faces if face.left and face.right]
        if not pairs:
            return cls()
        return cls(
            middle([_squint_mm(left, right) for left, right in pairs]),
            median(max(_gap_mm(right), 1) / max(_gap_mm(left), 1) for left, right in pairs),
        )

    def disagreement_mm(self, face: Features) -> float:
        """How far one pupil is from where the other puts it."""
        return abs(_squint_mm(face.left, face.right) - self.squint_mm) if face.left and face.right else 0.0

    def tilt(self, face: Features) -> float:
        """The share of its gap that the left lid has lost against the right; negative if the right has."""
        if not (face.left and face.right):
            return 0.0
        left, right = _gap_mm(face.left) * self.gap_ratio, _gap_mm(face.right)
        return (right - left) / max(left, right, THRESHOLDS.least_gap_mm)


class Droop:
    """Follows `EyePair.tilt` from frame to frame, so that a slight droop is told from noise."""

    def __init__(self) -> None:
        self._tilt = 0.0
        self._eye: Eyes | None = None

    def update(self, tilt: float, elapsed_s: float) -> Eyes | None:
        self._tilt += share(_DROOP_CUTOFF_HZ, elapsed_s) * (tilt - self._tilt)
        lasting = drooping(self._tilt, DROOP_OVER if self._eye else THRESHOLDS.droop)
        self._eye = drooping(tilt) or lasting
        return self._eye


class Drowsiness:
    """Both lids sinking by themselves move the point down, as a look down would, but close the eyes more.

    The yardstick is the narrowest that the calibration saw them in a look no lower. Lids that stay low
    become the new usual, so that nobody is shut out for being tired.
    """

    def __init__(self, seen: Fixations) -> None:
        looks = sorted(
            (it.sight.gaze.imag, _gap_mm(it.sight.shape)) for it in seen if it.sight.gaze is not None
        )
        self._downs = [down for down, _ in looks]
        self._gaps_mm = list(accumulate((max(gap_mm, 1) for _, gap_mm in looks), min))
        self._usual = 1.0

    def update(self, sight: Sight, elapsed_s: float) -> bool:
        if sight.gaze is None or not self._downs:
            return False
        down, downs, gaps_mm = sight.gaze.imag, self._downs, self._gaps_mm
        at = bisect_left(downs, down)
        if at == len(downs):
            expected_mm = gaps_mm[-1] * math.exp(THRESHOLDS.lids_per_radian * (downs[-1] - down))
        elif at:
            way = (downs[at] - down) / (downs[at] - downs[at - 1])
            expected_mm = gaps_mm[at] + way * (gaps_mm[at - 1] - gaps_mm[at])
        else:
            expected_mm = gaps_mm[0]
        width = min(_gap_mm(sight.shape) / expected_mm, 1)
        self._usual += share(THRESHOLDS.tiring_hz, min(elapsed_s, 1)) * (width - self._usual)
        return width < THRESHOLDS.droop * self._usual


class Appearance:
    """The range of outlines and of light that the sittings saw. Cloth, shadow or sleep lies outside it."""

    def __init__(self, seen: Sequence[tuple[Sample, Features]]) -> None:
        cues: defaultdict[int, list[float]] = defaultdict(list)
        for sample, face in seen:
            for index, value in _appearance(sample, face):
                cues[index].append(value)
        self._ranges = {index: (min(values) - 1, max(values) + 1) for index, values in cues.items()}

    def holds(self, sample: Sample, face: Features) -> bool:
        ranges = self._ranges
        return all(
            ranges[at][0] <= it <= ranges[at][1] for at, it in _appearance(sample, face) if at in ranges
        )


def _appearance(sample: Sample, face: Features) -> Iterator[tuple[int, float]]:
    """Numbered cues, each in units of the change that makes eyes unlike."""
    if sample.level:
        yield 0, math.log(sample.level, THRESHOLDS.unlike_light)
    for first, shape in ((1, face.left), (3, face.right)):
        if shape:
            yield from enumerate((it / THRESHOLDS.unlike_mm for it in (_gap_mm(shape), shape.outer_x)), first)
    if (left := face.left) and (right := face.right):
        # Whatever the look, the two eyes stay level with each other, so half as much is telling.
        yield 5, 2 * (right.pupil_y - left.pupil_y) / THRESHOLDS.unlike_mm
        yield 6, 2 * (right.outer_y - left.outer_y) / THRESHOLDS.unlike_mm


def drooping(tilt: float, below: float = THRESHOLDS.droop**2) -> Eyes | None:
    """The eye whose lids have less than `below` of their gap."""
    return None if 1 - abs(tilt) >= below else "left" if tilt > 0 else "right"


def _gap_mm(shape: EyeShape) -> float:
    return shape.lower_y - shape.upper_y


def _squint_mm(left: EyeShape, right: EyeShape) -> complex:
    return complex(right.pupil_x - left.pupil_x, right.pupil_y - left.pupil_y)
