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
from edge.gaze.axes import middle, over, pair, sizes
from edge.gaze.fixations import Fixations, count_targets
from edge.gaze.geometry import PUPIL_TRAVEL_MM, Pose, Sight, mean_direction
from edge.gaze.posture import head_cues
from edge.gaze.priors import BENDS, HEAD, NOISES, Belief, Beliefs
from edge.gaze.regression import regress
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis

_Directions: TypeAlias = NDArray[np.complex128]
_Mask: TypeAlias = NDArray[np.bool_]
_TINY = 0.03 + 0.03j
"""Of a direction, so that a spread of 0 can be divided by."""
_NO_NETWORK = (0.0,) * (2 + len(BENDS))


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
        beliefs = priors.WITH_NETWORK if self._network else priors.EYE_POINTS
        nearby = beliefs.nearby if self.full else beliefs.anywhere
        self._rest = complex(*np.mean([it.sight.shape[:2] for it in seen], axis=0))
        directions = np.array([mean_direction(it.sight) for it in seen])
        self._middle = complex(directions.mean())
        self._extent = THRESHOLDS.bend_spreads * complex(directions.real.std(), directions.imag.std()) + _TINY
        rows = self._rows(seen)
        self.used = used = np.ones(len(seen), bool)
        spare = max(min(round(THRESHOLDS.most_stray * len(seen)), len(seen) - THRESHOLDS.full_targets), 0)
        while True:
            self.screen = _as_seen(screen, list(compress(seen, used)), beliefs)
            wanted = self._wanted(seen)
            near = _fit(nearby, rows, wanted, used)
            strays = _strays(near.held_out - wanted, used, wanted)[:spare]
            if not len(strays):
                break
            used[strays] = False
            spare -= len(strays)
        far = _fit(beliefs.anywhere, rows, wanted, used)
        trust, trusts = 1 + 1j, np.full(len(seen), 1 + 1j)
        if beliefs.hedged:
            trust, trusts = _trust(near.held_out - wanted, far.held_out - wanted, used)
        held_out = _mixed(far.held_out, near.held_out, trusts)
        taught = [moving] if moving else []
        self._nearby: list[complex] = _mixed(
            self._pooled(far, beliefs.anywhere, taught), self._pooled(near, nearby, taught), trust
        ).tolist()
        more = taught + [it for it in others if it]
        self._anywhere: list[complex] = self._pooled(far, beliefs.anywhere, more).tolist()
        spreads = rows[used, -len(HEAD) :].std(axis=0)
        self._reach: list[float] = (1 / np.hypot(3 * spreads, THRESHOLDS.head_slack)).tolist()
        if self.full:
            self.held_out = list(map(self.screen.point, held_out.tolist(), (it.sight.pose for it in seen)))
        else:
            self.held_out = [self.point(it.sight) for it in seen]
        misses = [point - it.target for point, it in zip(self.held_out, seen, strict=True)]
        self.errors: PerAxis = middle(list(map(sizes, misses)))
        self.error = float(np.median(np.abs(misses)))
        if not self.full:
            errors = self.errors + self.screen.extent(THRESHOLDS.few_targets_error, home)
            least = THRESHOLDS.least_errors[count_targets(seen) > 1]
            self.errors = complex(max(errors.real, least.real), max(errors.imag, least.imag))
            self.error = abs(self.errors)

    def point(self, sight: Sight) -> ScreenPoint:
        head = head_cues(sight.pose, self.home)
        cues = (*self._cues(sight, head), 1.0)
        nearness = 1 / (1 + math.hypot(*map(mul, head, self._reach)) ** 6)
        nearby: complex = sum(map(mul, self._nearby, cues))
        anywhere: complex = sum(map(mul, self._anywhere, cues))
        return self.screen.point(anywhere + nearness * (nearby - anywhere), sight.pose)

    def _cues(self, sight: Sight, head: Cues) -> Cues:
        shape, skew, _, gaze = sight
        x = (shape.pupil_x - self._rest.real) / PUPIL_TRAVEL_MM.real
        y = (shape.pupil_y - self._rest.imag) / PUPIL_TRAVEL_MM.imag
        if gaze is None or not self._network:
            return (*shape, *skew, x * x, x * y, y * y, *_NO_NETWORK, *head)
        u, v = map(math.tanh, pair(over(mean_direction(sight) - self._middle, self._extent)))
        bends = u, v, u * u, u * v, v * v, u * u * v, u * v * v
        return (*shape, *skew, x * x, x * y, y * y, gaze.real, gaze.imag, *bends, *head)

    def _rows(self, seen: Fixations) -> Floats:
        return np.array([self._cues(sight, head_cues(sight.pose, self.home)) for _, sight in seen])

    def _wanted(self, seen: Fixations) -> _Directions:
        return np.array([self.screen.direction(target, sight.pose) for target, sight in seen])

    def _pooled(
        self, alone: _Fit, beliefs: tuple[Belief, Belief], others: Sequence[Fixations]
    ) -> _Directions:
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
        pooled = _fit(beliefs, self._rows(seen), self._wanted(seen), np.ones(len(seen), bool), sittings)
        before, after = (
            np.median(np.abs(it - wanted)) for it in (alone.held_out[self.used], pooled.held_out[: len(own)])
        )
        return pooled.weights if after < THRESHOLDS.pooled_errors * before else alone.weights


def movement(seen: Fixations) -> float:
    """How widely the eyes moved from target to target, in radians."""
    return _span(np.array([mean_direction(it.sight) for it in seen]))


def _span(directions: _Directions) -> float:
    """Mostly sideways, where the eye's geometry differs least from one person to the next."""
    return math.sqrt(directions.real.var() + 0.2 * directions.imag.var() + 1e-6)


def _as_seen(screen: Screen, seen: Fixations, beliefs: Beliefs) -> Screen:
    """The screen at the size, and near the shape, that the eyes' movement shows."""
    screen = screen._replace(slanted=False)
    targets = np.array([it.target for it in seen])
    if min(targets.real.std(), targets.imag.std()) > 0.1:
        offsets_mm = np.array([mean_direction(sight) * screen.reach_mm(sight.pose) for _, sight in seen])
        shown = complex(
            offsets_mm.real.std() / targets.real.std(), offsets_mm.imag.std() / targets.imag.std()
        )
        wide, high = pair(over(shown + 1e-6 + 1e-6j, screen.size_mm))
        taller = math.log(high / wide)
        taller = math.copysign(max(abs(taller) - beliefs.shape_slack, 0), taller)
        screen = screen._replace(size_mm=complex(screen.size_mm.real, screen.size_mm.imag * math.exp(taller)))
    span = _span(np.array([screen.direction(target, sight.pose) for target, sight in seen]))
    scale = movement(seen) / span if count_targets(seen) > 1 else 1
    return screen._replace(size_mm=scale * screen.size_mm, slanted=beliefs.slanted)


def _fit(
    beliefs: tuple[Belief, Belief],
    rows: Floats,
    wanted: _Directions,
    used: _Mask,
    sittings: Floats | None = None,
) -> _Fit:
    """`sittings` marks each row's. Each gets an offset of its own, and the weights are for a new one."""
    extra = np.empty((len(rows), 0)) if sittings is None else sittings
    design = np.column_stack([rows, extra])[used].astype(float)
    x, y = (
        regress(
            design,
            values,
            [
                prior.widened(extra.shape[1], offset)
                for prior in belief.priors(rows[used], float(values.std()))
            ],
            NOISES,
        )
        for belief, values, offset in zip(
            beliefs, (wanted[used].real, wanted[used].imag), pair(THRESHOLDS.sitting_offset), strict=True
        )
    )
    weights = np.append((x.weights + 1j * y.weights)[: rows.shape[1]], complex(x.intercept, y.intercept))
    held_out = rows @ weights[:-1] + weights[-1]
    held_out[used] = x.held_out + 1j * y.held_out
    return _Fit(weights, held_out)


def _trust(near_misses: _Directions, far_misses: _Directions, used: _Mask) -> tuple[PerAxis, _Directions]:
    """The share that habits get on each axis, by how much better they predict than the geometry does.

    Also that share as judged without each row, which keeps the held-out points honest.
    """
    lengths = np.abs([(it.real, it.imag) for it in (near_misses, far_misses)]) * used
    near, far = lengths.sum(axis=2, keepdims=True) - np.pad(lengths, ((0, 0), (0, 0), (1, 0))) + 1e-9
    x, y = np.clip(THRESHOLDS.habit_share + THRESHOLDS.habit_gain * (1 - near / far), 0, 1)
    return complex(x[0], y[0]), x[1:] + 1j * y[1:]


def _mixed(far: _Directions, near: _Directions, share: PerAxis | _Directions) -> _Directions:
    return far + share.real * (near - far).real + 1j * share.imag * (near - far).imag


def _strays(misses: _Directions, used: _Mask, wanted: _Directions) -> NDArray[np.intp]:
    """The worst of the rows that miss by far more than the rest, worst first."""
    lengths = np.abs(misses) * used
    limit = max(_stray_limit(lengths[used], wanted), 0.7 * lengths.max())
    return np.argsort(-lengths)[: np.count_nonzero(lengths > limit)]


def _stray_limit(lengths: Floats, wanted: _Directions) -> float:
    return max(
        THRESHOLDS.stray_misses * float(np.median(lengths)), THRESHOLDS.stray_span * float(wanted.std())
    )
