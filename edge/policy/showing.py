"""A person's own settings, from how they have shown that they close their eyes and look down."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import median, quantiles
from typing import Literal

from msgspec.structs import replace

from edge.policy import settings
from edge.policy.closures import Closure, Closures
from edge.protocol.preferences import Preferences
from edge.sample import EyeChoice, Sample

CLOSURES = 3
_USUAL = Preferences()
_ANY = Preferences(
    long_blink_min_ms=round(1000 * settings.SHOWN_LEAST_S), long_blink_max_ms=10_000, closure_head_deg=90
)


class Counter:
    """Counts closures of any depth and speed, by either eye, that end after the `first` samples."""

    def __init__(self, first: Sequence[Sample]) -> None:
        self._counts: dict[Closures, int] = {}
        for eye in ("left", "right"):
            if (opened := _decile(first, eye, 8)) > settings.SHOWN_LEAST_OPENNESS:
                self._counts[
                    Closures(replace(_ANY, eye=eye, closure_threshold=settings.SHOWN_DEPTH * opened))
                ] = 0
        self.saw_open_eye = bool(self._counts)
        """If not, it will count nothing."""
        for closures, sample in product(self._counts, first):
            closures.update(sample)

    def update(self, sample: Sample) -> int:
        for closures in self._counts:
            self._counts[closures] += _is_long(closures.update(sample), settings.SHOWN_LEAST_S)
        return max(self._counts.values(), default=0)


def as_shown(
    preferences: Preferences, closing: Sequence[Sample], looking_down: Sequence[Sample]
) -> Preferences | Literal["unseen", "alike"]:
    """The least unusual settings under which each closure is deliberate, and the look down is none."""
    outcome: Literal["unseen", "alike"] = "unseen"
    eyes: tuple[EyeChoice, ...] = tuple(dict.fromkeys((preferences.eye, "left", "right")))
    for by_depth, eye in product((False, True), eyes):
        threshold = _threshold(closing, looking_down, eye) if by_depth else None
        shown = list(_long_closures(replace(_ANY, eye=eye, closure_threshold=threshold), closing))
        if len(shown) < CLOSURES:
            continue
        lengths_ms = [1000 * closure.duration_s for closure in shown[-CLOSURES:]]
        head_deg = settings.SHOWN_HEAD * max(closure.head_deg for closure in shown[-CLOSURES:])
        own = replace(
            preferences,
            eye=eye,
            closure_threshold=threshold,
            closure_head_deg=min(round(head_deg), 90) if round(head_deg) > settings.HEAD_DEG else None,
            long_blink_min_ms=max(_tens(settings.SHOWN_SHORTEST * min(lengths_ms)), _ANY.long_blink_min_ms),
            long_blink_max_ms=max(_tens(settings.SHOWN_LONGEST * max(lengths_ms)), _USUAL.long_blink_max_ms),
        )
        before, after = (len(list(_long_closures(own, it))) for it in (closing, [*closing, *looking_down]))
        if after == before:
            return own
        outcome = "alike"
    return outcome


def _long_closures(preferences: Preferences, samples: Sequence[Sample]) -> Iterator[Closure]:
    """Those that would select or count toward a call, with any that has not ended."""
    closures, least_s = Closures(preferences), min(preferences.long_blink_min_ms / 1000, settings.SERIES_S[0])
    ended = [closures.update(sample) for sample in samples]
    return (it for it in (*ended, closures.closure) if it and _is_long(it, least_s))


def _is_long(closure: Closure | None, least_s: float) -> bool:
    return closure is not None and closure.deliberate and closure.duration_s >= least_s


def _threshold(closing: Sequence[Sample], looking_down: Sequence[Sample], eye: EyeChoice) -> float | None:
    """Halfway from the closed eyes to the look down or, if that is as low, to the open eyes."""
    opened, low = _decile(closing, eye, 8), _decile(looking_down, eye, 2)
    shut = [it for it in _openness(closing, eye) if it < settings.SHOWN_DEPTH * opened]
    if not shut:
        return None
    closed = median(shut)
    return (
        round((closed + (min(low, opened) if settings.SHOWN_DEPTH * low > closed else opened)) / 2, 3) or None
    )


def _openness(samples: Sequence[Sample], eye: EyeChoice) -> list[float]:
    """Of the wider of the chosen eyes."""
    chosen = ({"left": [it.left], "right": [it.right]}.get(eye, [it.left, it.right]) for it in samples)
    return [max(it.openness or 0 for it in eyes if it) for eyes in chosen if any(eyes)]


def _decile(samples: Sequence[Sample], eye: EyeChoice, tenths: int) -> float:
    values = _openness(samples, eye)
    return quantiles(values, n=10, method="inclusive")[tenths - 1] if len(values) > 1 else 0.0


def _tens(value: float) -> int:
    return 10 * round(value / 10)
