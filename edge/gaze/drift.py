"""Drift that mends itself: each finished selection is a weak look at that button's middle.

It is always learnt against the calibration's own point, never the corrected one, so that a wrong lesson
cannot feed on itself.
"""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from edge.gaze.axes import clipped, over, times, together
from edge.gaze.correction import Correction, Evidence, solve, weight_for
from edge.gaze.records import Hit
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis

MOST = Correction(2.5 * THRESHOLDS.sitting_offset, 2 * THRESHOLDS.sitting_gain)
_LARGEST_BUTTON = 0.55
"""One that is larger on an axis teaches nothing about that axis."""


class Drift:
    """`noise` is that of one look.

    The age of each of the `hits` is from the newest, made at `learnt_s` if that is on this run's clock.
    """

    def __init__(self, noise: PerAxis, hits: Sequence[Hit] = (), learnt_s: float | None = None) -> None:
        self._noise, self.learnt_s = noise, learnt_s
        self.hits = tuple(hits[-THRESHOLDS.most_hits :])

    def add(self, hit: Hit, time_s: float) -> None:
        """A button that has many hits gives up its oldest, so that it cannot crowd out the rest."""
        since_s = self._since_s(time_s)
        hits = [replace(it, age_s=round(it.age_s + since_s, 1)) for it in self.hits]
        if len(hits) == THRESHOLDS.most_hits:
            alike = [it for it in hits if it.middle == hit.middle]
            hits.remove(alike[0] if len(alike) > 2 else hits[0])
        self.learnt_s, self.hits = time_s, (*hits, hit)

    def correction(self, posture: Cues, time_s: float) -> Correction:
        """A hit counts for less as it ages, and in another posture."""
        if not self.hits:
            return Correction()
        since_s, looks, habit = self._since_s(time_s), [], 1 + 1j
        for hit in self.hits:
            spread = THRESHOLDS.aim_spread * complex(*hit.size)
            apart = math.dist(posture, hit.posture) / THRESHOLDS.new_posture
            fading = math.exp(-2 * hit.age_s / THRESHOLDS.forget_s - apart**2)
            weight = fading * weight_for(together(self._noise, spread))
            weight = times(weight, complex(*(it <= _LARGEST_BUTTON for it in hit.size)))
            looks.append(Evidence(complex(*hit.point), complex(*hit.middle), weight))
            # No number of hits can tell a drift from a habit of looking at one side of each button.
            habit += times(weight, times(spread, spread))
        looks = [it._replace(weight=over(it.weight, habit)) for it in looks]
        (offset, gain), _ = solve(looks, Correction(), THRESHOLDS.drift_share)
        kept = math.exp(-since_s / THRESHOLDS.forget_s)
        return Correction(kept * clipped(offset, MOST.offset), kept * clipped(gain, MOST.gain))

    def _since_s(self, time_s: float) -> float:
        """Since the newest hit. Stored ones were made on another clock."""
        if self.learnt_s is None or time_s < self.learnt_s:
            self.learnt_s = time_s - THRESHOLDS.restart_s
        return time_s - self.learnt_s
