"""Notices lids that fall quickly. Most blinks never quite shut, and at a low frame rate few are seen shut."""

import math

from edge.gaze import limits
from edge.gaze.one_euro import share
from edge.sample import Eye


class Dip:
    """`gaps` holds each eye's recent gap between the lids, over its width."""

    def __init__(self) -> None:
        self.gaps: dict[str, float] = {}

    def update(self, eyes: dict[str, Eye], elapsed_s: float) -> float:
        """The lids' gap as a share of their recent one; 1 in a wink, and soon again if they stay low."""
        ratios = self.ratios(eyes, self.gaps)
        step = share(limits.DIP_CUTOFF_HZ, elapsed_s)
        for side, eye in eyes.items():
            gap = _gap(eye)
            recent = self.gaps.get(side, gap)
            self.gaps[side] = recent + step * (gap - recent)
        return sum(ratios) / len(ratios) if max(ratios, default=1) < limits.DIP_EACH else 1.0

    @staticmethod
    def ratios(eyes: dict[str, Eye], gaps: dict[str, float]) -> list[float]:
        """Each eye's gap as a share of an earlier one. An eye that was all but shut then has none."""
        return [_gap(eye) / gaps[side] for side, eye in eyes.items() if gaps.get(side, 0) > limits.LEAST_GAP]


def _gap(eye: Eye) -> float:
    line = eye.outline
    width = math.dist(line.outer, line.inner) if line else 0
    return math.dist(line.upper, line.lower) / width if line and width else 0
