"""Drift that mends itself: each finished selection is a weak look at that button's middle.

The drift is a Gaussian process over time and posture. It is always learnt against the calibration's own
point, never the corrected one, so that a wrong lesson cannot feed on itself.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from edge.arrays import Floats
from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import clipped, pair, times
from edge.gaze.records import Hit
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis

MEDIAN_PER_SPREAD = 0.675
_REWEIGHTINGS = 3


class Correction(NamedTuple):
    """The drift in one posture, and how well it is known."""

    pivot: ScreenPoint
    offset: ScreenPoint
    gain: PerAxis
    most: PerAxis
    variances: tuple[PerAxis, PerAxis, PerAxis]
    """Of the offset, between it and the gain, and of the gain."""
    settled: bool

    def at(self, point: ScreenPoint) -> ScreenPoint:
        return clipped(self.offset + times(self.gain, point - self.pivot), self.most)

    def variance_at(self, point: ScreenPoint) -> PerAxis:
        (offset, shared, gain), lever = self.variances, point - self.pivot
        return offset + times(lever, 2 * shared + times(lever, gain))


class Drift:
    """`size` is the usual drift in a new posture and `errors` the calibration's own, both in screens.

    A change of gain leaves the `pivot` in place. `homes` are the postures in which it was made.
    The age of each of the `hits` is from the newest, made at `learnt_s` if that is on this run's clock.
    """

    def __init__(
        self,
        size: PerAxis,
        errors: PerAxis,
        pivot: ScreenPoint,
        homes: Sequence[Cues],
        hits: Sequence[Hit] = (),
        learnt_s: float | None = None,
    ) -> None:
        self._size, self._homes = np.array(pair(size)), np.array(homes)
        self._noise = np.array(pair(errors)) / MEDIAN_PER_SPREAD
        self._pivot = pivot
        self._gain = THRESHOLDS.drift_gain * self._size
        self._most = THRESHOLDS.most_drift * size
        self.learnt_s = learnt_s
        self._solve(tuple(hits[-THRESHOLDS.most_hits :]))

    def add(self, hit: Hit, time_s: float) -> None:
        """An earlier hit on the same button, in the same posture, is the first to make room."""
        since_s = self._since_s(time_s)
        hits = [replace(it, age_s=round(it.age_s + since_s, 1)) for it in self.hits]
        if len(hits) == THRESHOLDS.most_hits:
            alike = [it for it in hits if it.middle == hit.middle and math.dist(it.posture, hit.posture) < 1]
            hits.remove(alike[0] if len(alike) > 2 else hits[0])
        self.learnt_s = time_s
        self._solve((*hits, hit))

    def correction(self, posture: Cues, time_s: float) -> Correction:
        here = np.array([posture])
        scale = self._scales(here)
        fading = np.exp(-(self._ages_s + self._since_s(time_s)) / THRESHOLDS.forget_s)
        alike = fading * scale * self._hit_scales * _alike(here, self._postures)[0]
        # Each is by term, offset and gain, and then by axis.
        usual = np.array([self._size, self._gain]) ** 2
        links = usual[..., None] * alike * np.array([np.ones_like(self._levers), self._levers])
        offset, gain = (links * self._pulls).sum(axis=2) @ (1, 1j)
        known = np.einsum("sai,aij,taj->sta", links, self._inverse, links)
        left = scale**2 * usual - (known[0, 0], known[1, 1])
        settled = bool((left[0] / usual[0]).min() <= THRESHOLDS.settled_share**2)
        variances = complex(*left[0]), complex(*-known[0, 1]), complex(*left[1])
        return Correction(self._pivot, complex(offset), complex(gain), self._most, variances, settled)

    def _since_s(self, time_s: float) -> float:
        """Since the newest hit. Stored ones were made on another clock."""
        if self.learnt_s is None or time_s < self.learnt_s:
            self.learnt_s = time_s - THRESHOLDS.restart_s
        return time_s - self.learnt_s

    def _scales(self, postures: Floats) -> Floats:
        """The drift to expect in each posture, as a share of the usual."""
        at_home = _nearness(postures, self._homes).max(axis=1)
        return np.asarray(1 - (1 - THRESHOLDS.drift_at_home) * at_home)

    def _solve(self, hits: tuple[Hit, ...]) -> None:
        """Arrays here have the axis first."""
        self.hits = hits
        self._ages_s = np.array([hit.age_s for hit in hits])
        self._postures = np.reshape([hit.posture for hit in hits], (len(hits), self._homes.shape[1]))
        self._hit_scales = self._scales(self._postures)
        points, middles, sizes = np.reshape(
            [(it.point, it.middle, it.size) for it in hits], (-1, 3, 2)
        ).T.swapaxes(0, 1)
        self._levers = middles - np.array(pair(self._pivot))[:, None]
        misses = (middles - points)[..., None]
        fading = np.exp(-np.abs(self._ages_s[:, None] - self._ages_s) / THRESHOLDS.forget_s)
        alike = fading * _alike(self._postures, self._postures) * _outer(self._hit_scales[None])
        drifts = self._size[:, None, None] ** 2 + _outer(self._gain[:, None] * self._levers)
        teaches = sizes <= THRESHOLDS.largest_button
        covariance = alike * drifts + _outer(THRESHOLDS.aim_habit * sizes * teaches)
        noise = variances = (
            self._noise[:, None] ** 2 + (THRESHOLDS.aim_spread * sizes) ** 2 + 1e3 * ~teaches + 1e-6
        )
        for _ in range(_REWEIGHTINGS):
            self._inverse = np.linalg.inv(covariance + variances[..., None] * np.eye(len(hits)))
            self._pulls = (self._inverse @ misses)[..., 0]
            surprises = (self._pulls * variances) ** 2 / noise
            variances = noise * (1 + (surprises / THRESHOLDS.outlier_spreads**2) ** 2)


def _outer(values: Floats) -> Floats:
    return values[:, :, None] * values[:, None, :]


def _nearness(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.exp(-((first[:, None] - second) ** 2).sum(axis=2) / 2))


def _alike(first: Floats, second: Floats) -> Floats:
    return THRESHOLDS.drift_shared + (1 - THRESHOLDS.drift_shared) * _nearness(first, second)
