"""What one frame shows of the eyes that a person selects with."""

import math
from typing import NamedTuple

from edge.gaze.geometry import is_clear, is_shut
from edge.gaze.one_euro import share
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked
from edge.sample import Eye, Head, Outline, Sample
from edge.selection.thresholds import Thresholds


class Before(NamedTuple):
    """The eyes just before a closure."""

    witnesses: set[str]
    """Those that were open. One that always droops is not among them."""
    expected: set[str]
    """Those that have lately been in view."""
    gaps: dict[str, float]
    """Between the lids, over the eye's width."""
    shut: bool = False
    """They have shut since."""


class Reading(NamedTuple):
    opened: set[str]
    level: float
    """The lids' gap as a share of their recent one; 1 in a wink, and soon again if they stay low."""
    gaps: dict[str, float]
    doubt: Blocked | None
    """Why this frame is no proof of shut eyes."""
    anchor: tuple[str, Outline, Head]
    """An eye by which to follow the head."""


class Eyes:
    """It also follows the gap between the lids, since most blinks are never seen quite shut."""

    def __init__(self, preferences: Preferences, limits: Thresholds) -> None:
        self._limits = limits
        self._sides = ("left", "right") if preferences.eye in ("auto", "both") else (preferences.eye,)
        self._needed = 2 if preferences.eye == "both" else 1
        self._threshold = preferences.closure_threshold
        self._presence: dict[str, float] = {}
        self.gaps: dict[str, float] = {}
        self.one_lost = False
        """An eye that was lately in view is not: a hand may be passing, which misleads the gaze too."""

    @property
    def expected(self) -> set[str]:
        return {side for side, seen in self._presence.items() if seen > self._limits.expected_share}

    def read(self, sample: Sample, before: Before | None, elapsed_s: float) -> Reading | Blocked:
        """`before` is given during a closure. A word says why there is nothing to read."""
        limits, head = self._limits, sample.head
        eyes = {side: sample.left if side == "left" else sample.right for side in self._sides}
        seen = {side: eye for side, eye in eyes.items() if eye and eye.confidence >= limits.seen_confidence}
        outlines = {side: eye.outline for side, eye in seen.items() if eye.outline}
        if not (sample.left or sample.right):
            return "no_face"
        if head is None or len(outlines) < self._needed or (before and before.witnesses.isdisjoint(seen)):
            return "eyes_hidden"
        if not any(is_clear(eye, head) for eye in seen.values()):
            return "turned_away"
        gaps = {side: _gap(outline) for side, outline in outlines.items()}
        ratios = self.ratios(gaps, self.gaps)
        level = sum(ratios) / len(ratios) if max(ratios, default=1) < limits.dip_each else 1.0
        self.gaps = self.gaps | _followed(self.gaps, gaps, share(limits.dip_cutoff_hz, elapsed_s))
        in_view = {side: float(side in seen) for side in eyes}
        self._presence = _followed(self._presence, in_view, min(elapsed_s / limits.memory_s, 1))
        self.one_lost = len(seen) < len(eyes) and not self.expected.issubset(seen)
        opened, doubt = self._judge(seen, gaps, before, poor_light=bool(sample.poor_light))
        return Reading(opened, level, gaps, doubt, (*next(iter(outlines.items())), head))

    def ratios(self, gaps: dict[str, float], earlier: dict[str, float]) -> list[float]:
        """Each eye's gap as a share of an earlier one. An eye that was all but shut then has none."""
        least = self._limits.least_gap
        return [gap / earlier[side] for side, gap in gaps.items() if earlier.get(side, 0) > least]

    def _judge(
        self, seen: dict[str, Eye], gaps: dict[str, float], before: Before | None, *, poor_light: bool
    ) -> tuple[set[str], Blocked | None]:
        if self._threshold is None:
            opened = {side for side, eye in seen.items() if eye.state != "closed"}
        else:
            opened = {side for side, eye in seen.items() if (eye.openness or 0) >= self._threshold}
        if before is None:
            return opened, None
        limits, sure = self._limits, self._threshold is not None
        if before.shut and not sure:
            opened = {
                side
                for side in opened
                if self._has_reopened(seen[side], gaps.get(side), before.gaps.get(side))
            }
        witnesses = [seen[side] for side in before.witnesses.intersection(seen)]
        if not sure and poor_light:
            sure = any((eye.closed_probability or 0) > limits.plainly_shut for eye in witnesses)
        elif not sure:
            ratios = self.ratios(gaps, before.gaps)
            plain = all(eye.confidence > limits.plain_confidence for eye in seen.values())
            level = max(ratios) if plain and len(ratios) == len(gaps) else 1.0
            likeliest = max((eye.closed_probability or 0 for eye in witnesses), default=0)
            # Glare or shadow can hide that an eye is shut. If both lids have fallen, one that may be will do.
            fallen = level < limits.fallen and likeliest > limits.maybe_shut
            sure = fallen or (not opened and any(map(is_shut, witnesses)))
            if level < limits.nearly_fallen and likeliest > limits.nearly_shut:
                opened = set()
        return opened, "eyes_hidden" if before.expected.difference(seen) else None if sure else "unsure"

    def _has_reopened(self, eye: Eye, gap: float | None, earlier: float | None) -> bool:
        """Shadow or noise can make a sleeper's eye read as open for a moment, but not raise its lid."""
        limits = self._limits
        raised = gap is None or earlier is None or gap >= limits.reopened * earlier
        return raised or (eye.closed_probability or 0) < limits.nearly_shut


def _followed(recent: dict[str, float], now: dict[str, float], step: float) -> dict[str, float]:
    return {side: value + (1 - step) * (recent.get(side, value) - value) for side, value in now.items()}


def _gap(outline: Outline) -> float:
    width = math.dist(outline.outer, outline.inner)
    return math.dist(outline.upper, outline.lower) / width if width else 0
