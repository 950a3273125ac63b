"""The fitted map from one shape of eye, and a pose, to a screen point."""

import math
from collections.abc import Sequence
from itertools import chain, compress
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.gaze import priors
from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import larger, middle, over, pair, sizes
from edge.gaze.fixations import Fixations, count_targets
from edge.gaze.geometry import Pose, Sight, mean_direction
from edge.gaze.posture import head_cues
from edge.gaze.regression import regress
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis

_Directions: TypeAlias = NDArray[np.complex128]
_Mask: TypeAlias = NDArray[np.bool_]
_NO_NETWORK = (0.0,) * (2 + len(priors.BENDS))
_SHAPE_SLACK = math.log(1.5)
"""The screen's stated shape is kept unless the eyes show one that differs by more."""


class _Fit(NamedTuple):
    weights: _Directions
    """The intercept is last."""
    held_out: _Directions


class Mapping:
    """Fitted to the `seen` fixations of one sitting at `home`.

    Those made while the head was `moving` on purpose, and those of `others` sittings, add what head movement
    does. `held_out` has each seen one's point as predicted without it; `used` is False for the stray ones.
    `screen` has the size that the eyes' movement shows.
    """

    def __init__(
        self,
        seen: Fixations,
        home: Pose,
        screen: Screen,
        moving: Fixations = (),
        others: Sequence[Fixations] = (),
    ) -> None:
        self.seen, self.home = seen, home
        self._network = seen[0].sight.gaze is not None
        self.full = count_targets(seen) >= THRESHOLDS.full_targets
        """Whether there are enough targets to learn habits from, and to measure the error."""
        directions = np.array([mean_direction(it.sight) for it in seen])
        self._middle = complex(directions.mean())
        self._extent = 3 * complex(directions.real.std() + 0.01, directions.imag.std() + 0.01)
        rows = self._rows(seen)
        self.used = used = np.ones(len(seen), bool)
        spare = max(min(round(len(seen) / 5), len(seen) - THRESHOLDS.full_targets), 0)
        while True:
            self.screen = _as_seen(screen, list(compress(seen, used)))
            wanted = self._wanted(seen)
            near = self._fit(rows, wanted, used, habits=self.full)
            strays = _strays(near.held_out - wanted, used, wanted)[:spare]
            if not len(strays):
                break
            used[strays] = False
            spare -= len(strays)
        far = self._fit(rows, wanted, used, habits=False) if self.full else near
        trust, trusts = _trust(near.held_out - wanted, far.held_out - wanted, used)
        taught = [moving] if moving else []
        self._nearby: list[complex] = _mixed(
            self._pooled(far, taught, habits=False), self._pooled(near, taught, habits=self.full), trust
        ).tolist()
        more = taught + [it for it in others if it]
        self._anywhere: list[complex] = self._pooled(far, more, habits=False).tolist()
        spreads, slack = rows[used, -len(priors.HEAD) :].std(axis=0), np.array(THRESHOLDS.posture)
        self._reach: list[float] = (1 / np.hypot(3 * spreads, THRESHOLDS.habit_reach * slack)).tolist()
        if self.full:
            held_out = _mixed(far.held_out, near.held_out, trusts).tolist()
            self.held_out = list(map(self.screen.point, held_out, (it.sight.pose for it in seen)))
        else:
            self.held_out = [self.point(it.sight) for it in seen]
        misses = [point - it.target for point, it in zip(self.held_out, seen, strict=True)]
        self.errors: PerAxis = middle(list(map(sizes, misses)))
        self.error = float(np.median(np.abs(misses)))
        if not self.full:
            count, least = count_targets(seen), THRESHOLDS.one_target_error
            if count == 1 and not screen.size_stated:
                # Nothing says how far the eyes move across this screen, so neither axis is the better.
                least = complex(least.imag, least.imag)
            self.errors = larger(self.errors, least / math.sqrt(count))
            self.error = abs(self.errors)

    def point(self, sight: Sight) -> ScreenPoint:
        head = head_cues(sight.pose, self.home)
        cues = self._cues(sight, head)
        nearness = 1 / (1 + math.hypot(*map(mul, head, self._reach)) ** 6)
        nearby: complex = sum(map(mul, self._nearby, cues), self._nearby[-1])
        anywhere: complex = sum(map(mul, self._anywhere, cues), self._anywhere[-1])
        return self.screen.point(anywhere + nearness * (nearby - anywhere), sight.pose)

    def _cues(self, sight: Sight, head: Cues) -> Cues:
        """In the order of `priors.CUES`."""
        shape, skew, _, gaze = sight
        if gaze is not None and not self._network:
            sight, gaze = sight._replace(gaze=None), None
        direction = mean_direction(sight) - self._middle
        x, y = direction.real, direction.imag
        if gaze is None:
            return (*shape, *skew, x * x, x * y, y * y, *_NO_NETWORK, *head)
        u, v = math.tanh(x / self._extent.real), math.tanh(y / self._extent.imag)
        bends = u, v, u * u, u * v, v * v, u * u * v, u * v * v
        return (*shape, *skew, x * x, x * y, y * y, gaze.real, gaze.imag, *bends, *head)

    def _rows(self, seen: Fixations) -> Floats:
        return np.array([self._cues(sight, head_cues(sight.pose, self.home)) for _, sight in seen])

    def _wanted(self, seen: Fixations) -> _Directions:
        return np.array([self.screen.direction(target, sight.pose) for target, sight in seen])

    def _fit(
        self, rows: Floats, wanted: _Directions, used: _Mask, sittings: Floats | None = None, *, habits: bool
    ) -> _Fit:
        """`sittings` marks each row's. Each gets an offset of its own, and the weights are for a new one."""
        extra = np.empty((len(rows), 0)) if sittings is None else sittings
        design, lines = np.column_stack([rows, extra])[used].astype(float), []
        offsets = pair(THRESHOLDS.same_look)
        for axis, values, offset in zip(
            priors.AXES, (wanted[used].real, wanted[used].imag), offsets, strict=True
        ):
            beliefs = (
                priors.habits(axis, rows[used], float(values.std()), network=self._network)
                if habits
                else priors.geometry(axis, network=self._network)
            )
            lines.append(
                regress(design, values, [it.widened(extra.shape[1], offset) for it in beliefs], priors.NOISES)
            )
        x, y = lines
        weights = np.append((x.weights + 1j * y.weights)[: rows.shape[1]], complex(x.intercept, y.intercept))
        held_out = rows @ weights[:-1] + weights[-1]
        held_out[used] = x.held_out + 1j * y.held_out
        return _Fit(weights, held_out)

    def _pooled(self, alone: _Fit, others: Sequence[Fixations], *, habits: bool) -> _Directions:
        """The weights over every sitting, unless the others contradict this one."""
        if not others:
            return alone.weights
        own = list(compress(self.seen, self.used))
        wanted = self._wanted(own)
        parts = [own]
        for seen in others:
            misses = self._rows(seen) @ alone.weights[:-1] - self._wanted(seen)
            lengths = np.abs(misses - middle(misses.tolist()))
            parts.append(list(compress(seen, lengths <= _stray_limit(lengths, wanted))))
        sittings = np.repeat(np.eye(len(parts)), list(map(len, parts)), axis=0)
        seen = list(chain.from_iterable(parts))
        pooled = self._fit(
            self._rows(seen), self._wanted(seen), np.ones(len(seen), bool), sittings, habits=habits
        )
        before, after = (
            np.abs(it - wanted) for it in (alone.held_out[self.used], pooled.held_out[: len(own)])
        )
        return (
            pooled.weights
            if np.median(after) < THRESHOLDS.stray_misses * np.median(before)
            else alone.weights
        )


def movement(seen: Fixations) -> float:
    """How widely the eyes moved from target to target, in radians."""
    return _span(np.array([mean_direction(it.sight) for it in seen]))


def _span(directions: _Directions) -> float:
    """Mostly sideways, where the eye's geometry differs least from one person to the next."""
    return math.sqrt(directions.real.var() + directions.imag.var() / 5 + 1e-6)


def _as_seen(screen: Screen, seen: Fixations) -> Screen:
    """The screen at the size, and near the shape, that the eyes' movement shows."""
    targets = np.array([it.target for it in seen])
    if min(targets.real.std(), targets.imag.std()) > 0.1:
        offsets_mm = np.array([mean_direction(sight) * screen.reach_mm(sight.pose) for _, sight in seen])
        shown = complex(
            offsets_mm.real.std() / targets.real.std(), offsets_mm.imag.std() / targets.imag.std()
        )
        wide, high = pair(over(shown + 1e-6 + 1e-6j, screen.size_mm))
        taller = math.log(high / wide)
        taller = math.copysign(max(abs(taller) - _SHAPE_SLACK, 0), taller)
        screen = screen._replace(size_mm=complex(screen.size_mm.real, screen.size_mm.imag * math.exp(taller)))
    square_on = [(target, sight.pose._replace(centre=0j)) for target, sight in seen]
    span = _span(np.array([screen.direction(*it) for it in square_on]))
    return screen._replace(size_mm=(movement(seen) / span if count_targets(seen) > 1 else 1) * screen.size_mm)


def _trust(near_misses: _Directions, far_misses: _Directions, used: _Mask) -> tuple[PerAxis, _Directions]:
    """The share that habits get on each axis: half if they only match the geometry, all if a third better.

    Also that share as judged without each row, which keeps the held-out points honest.
    """
    lengths = np.abs([(it.real, it.imag) for it in (near_misses, far_misses)]) * used
    near, far = lengths.sum(axis=2, keepdims=True) - np.pad(lengths, ((0, 0), (0, 0), (1, 0))) + 1e-9
    x, y = np.clip(2 - 1.5 * near / far, 0, 1)
    return complex(x[0], y[0]), x[1:] + 1j * y[1:]


def _mixed(far: _Directions, near: _Directions, share: PerAxis | _Directions) -> _Directions:
    return far + share.real * (near - far).real + 1j * share.imag * (near - far).imag


def _strays(misses: _Directions, used: _Mask, wanted: _Directions) -> NDArray[np.intp]:
    """The worst of the rows that miss by far more than the rest, worst first."""
    lengths = np.abs(misses) * used
    limit = max(_stray_limit(lengths[used], wanted), 0.7 * lengths.max())
    return np.argsort(-lengths)[: np.count_nonzero(lengths > limit)]


def _stray_limit(lengths: Floats, wanted: _Directions) -> float:
    return max(THRESHOLDS.stray_misses * float(np.median(lengths)), 0.6 * float(wanted.std()))
