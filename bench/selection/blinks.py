"""Natural blinks in real video."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from bench.gaze.sets import Clip, Sets, runs
from bench.markdown import table
from bench.peer import Peer
from bench.player import Player
from bench.selection.takes import BOTH, widened
from edge.arrays import Floats
from edge.policy.settings import REOPEN_S
from edge.protocol.events import Blink, LongBlink
from edge.sample import Sample
from models import mesh

Span = tuple[int, int]


def f1(sets: Sets) -> str:
    """A closure is a hit when it overlaps a labelled blink, widened by 1 frame before and 3 after."""
    rows = [("pupild's events", *_score(sets.clips, map(_closures, sets.tracked_clips)))]
    if sets.mediapipe:
        gaps = []
        for clip in sets.clips:
            with Peer(sets.mediapipe, static=False) as peer:
                gaps.append(np.array([_lid_gap(peer.points(image)) for image in clip.images()]))
        scores = (
            _score(sets.clips, (runs(gap < limit) for gap in gaps)) for limit in np.arange(0.05, 0.3, 0.005)
        )
        rows.append(("MediaPipe, lid gap at the best threshold", *max(scores)))
    return table(("Method", "F1", "Hits", "Missed", "False"), rows)


def _closures(samples: list[Sample]) -> list[Span]:
    """The frames of each `blink` and `long_blink`."""
    spans, times_s = [], [sample.time_s for sample in samples]
    changes_s = [(before + after) / 2 for before, after in pairwise([*times_s, times_s[-1]])]
    for time_s, event in Player(BOTH).play(samples).events:
        if isinstance(event, Blink | LongBlink):
            # The event waits until the eyes have stayed open, and the lids move between frames.
            last = bisect_right(changes_s, changes_s[bisect_left(changes_s, time_s)] - REOPEN_S) - 1
            spans.append((bisect_right(times_s, changes_s[last] - event.duration_ms / 1000), last))
    return spans


def _score(clips: list[Clip], found: Iterable[list[Span]]) -> tuple[float, int, int, int]:
    hits = missed = false = 0
    for clip, spans in zip(clips, found, strict=True):
        waiting = list(clip.blinks)
        for first, last in spans:
            met = [blink for blink in waiting if first < widened(blink).stop and last >= widened(blink).start]
            if met:
                waiting.remove(met[0])
            hits, false = hits + bool(met), false + (not met)
        missed += len(waiting)
    return round(2 * hits / (2 * hits + missed + false), 3), hits, missed, false


def _lid_gap(points: Floats | None) -> float:
    if points is None:
        return np.nan
    outer, upper, inner, lower = points[mesh.LIDS[:, ::4].T, :2]
    return float(np.mean(np.linalg.norm(upper - lower, axis=1) / np.linalg.norm(outer - inner, axis=1)))
