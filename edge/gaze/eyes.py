"""How a person's two eyes go together, so that one which stops doing so can be left out."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, Self

from edge.gaze.axes import middle, pair
from edge.gaze.geometry import TYPICAL_WIDTHS, Eyes, EyeShape, EyeWidths, Features
from edge.gaze.one_euro import share
from edge.gaze.thresholds import THRESHOLDS
from edge.sample import Sample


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
        return (right - left) / max(left, right, THRESHOLDS.droop_least_mm)


class Droop:
    """Follows `EyePair.tilt` from frame to frame, so that a slight droop is told from noise."""

    def __init__(self) -> None:
        self._tilt = 0.0
        self._eye: Eyes | None = None

    def update(self, tilt: float, elapsed_s: float) -> Eyes | None:
        self._tilt += share(THRESHOLDS.droop_cutoff_hz, elapsed_s) * (tilt - self._tilt)
        lasting = drooping(self._tilt, THRESHOLDS.droop_over if self._eye else THRESHOLDS.droop)
        self._eye = drooping(tilt) or lasting
        return self._eye


def drooping(tilt: float, below: float = THRESHOLDS.droop_in_one_frame) -> Eyes | None:
    """The eye whose lids have less than `below` of their gap."""
    return None if 1 - abs(tilt) >= below else "left" if tilt > 0 else "right"


def eye_widths(samples: Sequence[Sample]) -> EyeWidths:
    ratios = []
    for sample in samples:
        if sample.left and sample.right and (left := sample.left.outline) and (right := sample.right.outline):
            apart = math.dist(left.outer, right.outer) + math.dist(left.inner, right.inner)
            widths = math.dist(left.outer, left.inner), math.dist(right.outer, right.inner)
            if all(width > 0 for width in widths):
                ratios.append(complex(apart / 2 / widths[0], apart / 2 / widths[1]))
    return pair(middle(ratios)) if ratios else TYPICAL_WIDTHS


def _gap_mm(shape: EyeShape) -> float:
    return shape.lower_y - shape.upper_y


def _squint_mm(left: EyeShape, right: EyeShape) -> complex:
    return complex(right.pupil_x - left.pupil_x, right.pupil_y - left.pupil_y)
