"""How the head and the lids moved around a closure.

Eyes that shut in a look down, a cough or a doze look like any shut eyes. The head goes with them, or the lids
are slow.
"""

import math
from collections import deque
from itertools import pairwise
from typing import TypeVar

import numpy as np

from edge.policy import settings
from edge.sample import Sample

_T = TypeVar("_T")


class Motion:
    """It only keeps frames until it is asked, which is seldom."""

    def __init__(self) -> None:
        self._open: deque[tuple[float, Sample]] = deque()
        """By a clock that stops while the eyes are shut."""
        self._gaps: deque[tuple[float, float]] = deque()

    def add_open(self, sample: Sample, elapsed_s: float) -> None:
        _keep(
            self._open,
            (self._open[-1][0] + elapsed_s if self._open else 0, sample),
            max(settings.RESTLESS_MEMORIES_S),
        )

    def add_gap(self, time_s: float, gap: float) -> None:
        _keep(self._gaps, (time_s, gap), settings.MEMORY_S)

    @property
    def seen_open(self) -> bool:
        return len(self._open) > 1

    def head_deg(self, sample: Sample) -> float:
        """How far the head is from where it was before the lids moved."""
        return _apart_deg(self._open[-1][1], sample) if self._open else 0.0

    def restless_deg(self) -> float:
        """The allowance that the head has earned by never keeping still."""
        return settings.RESTLESS_TIMES * max(map(self._stillest_deg, settings.RESTLESS_MEMORIES_S))

    def fell_slowly(self, shut_s: float, period_s: float) -> bool:
        """Of lids that shut at `shut_s`, and have come to rest since."""
        times_s, gaps = np.array(self._gaps).T
        low, start_s = gaps[times_s >= shut_s].min(), shut_s - period_s
        while start_s > times_s[0]:
            earlier, later = np.interp((start_s - settings.LEVEL_S, start_s), times_s, gaps)
            if earlier - later < settings.LEVEL_SHARE * earlier:
                break
            start_s -= settings.LEVEL_S
        moments_s = np.arange(start_s - period_s, times_s[-1], 0.01)
        now, soon = (
            np.interp(moments_s + it, times_s, gaps) for it in (0, max(settings.FALL_S, 1.5 * period_s))
        )
        return bool((now - soon).max() < settings.FALL_SHARE * (now.max() - low))

    def _stillest_deg(self, memory_s: float) -> float:
        """The head's least move in any tenth of this time."""
        samples = [sample for at_s, sample in self._open if self._open[-1][0] - at_s <= memory_s]
        edges = np.linspace(0, len(samples) - 1, 11).astype(int).tolist() if samples else []
        spells = (samples[first : last + 1] for first, last in pairwise(edges))
        return min(
            (max(_apart_deg(end, it) for end in (spell[0], spell[-1]) for it in spell) for spell in spells),
            default=0,
        )


def _keep(history: deque[tuple[float, _T]], entry: tuple[float, _T], memory_s: float) -> None:
    history.append(entry)
    while entry[0] - history[0][0] > memory_s:
        history.popleft()


def _apart_deg(before: Sample, after: Sample) -> float:
    shifts = [
        (complex(*new.outer) + complex(*new.inner) - complex(*old.outer) - complex(*old.inner))
        / (2 * math.dist(old.outer, old.inner) or 1)
        for first, second in ((before.left, after.left), (before.right, after.right))
        if first and second and (old := first.outline) and (new := second.outline)
    ]
    if not (shifts and before.head and after.head):
        return 0.0
    turn_deg = math.hypot(
        after.head.yaw_deg - before.head.yaw_deg, after.head.pitch_deg - before.head.pitch_deg
    )
    return max(turn_deg, settings.DEG_PER_EYE_WIDTH * min(map(abs, shifts)))
