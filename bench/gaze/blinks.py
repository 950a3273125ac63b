"""Blinks and long blinks on real video."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import cv2
import numpy as np

from bench.gaze.selection import FPS, events_of
from bench.gaze.sets import Clip, Sets, runs, track
from bench.gaze.simulator import Person
from bench.markdown import table
from bench.peer import Peer
from edge import Tracker
from edge.arrays import Floats, Image
from edge.gaze.engine import Engine
from edge.gaze.limits import REOPEN_S
from edge.gaze.settings import GazeSettings
from edge.sample import Sample
from edge.sources.files import read_video
from models import mesh

Span = tuple[int, int]

_BEFORE, _AFTER = 1, 3
"""The frames by which a labelled blink is widened, since the labels lead the video."""
_LEAD_IN = 4
_FULL_RATE_FPS = 25
_NOISE = 2.0
_HOLDS_S = (0.8, 1.2, 2.0)


def f1(sets: Sets) -> str:
    """A closure is a hit when it overlaps a labelled blink, widened by 1 frame before and 3 after."""
    rows = [("pupild's events", *_score(sets.clips, map(closures, sets.tracked_clips)))]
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


def scripted(sets: Sets) -> str:
    """Each labelled blink, with its most shut frame held under sensor noise, through the tracker."""
    tracker = Tracker()
    fired: defaultdict[tuple[str, float], list[bool]] = defaultdict(list)
    for clip, samples in zip(sets.clips, sets.tracked_clips, strict=True):
        slow = len(clip.times_s) / clip.times_s[-1] < _FULL_RATE_FPS
        kind, scripts = "6–17 FPS, where a blink is a blur" if slow else "30 FPS", []
        for first, last in clip.blinks:
            frames = range(max(first - _BEFORE, 0), min(last + _AFTER + 1, len(samples)))
            before = range(max(first - 2 * _LEAD_IN, 0), first + 1)
            openness = {index: _openness(samples[index]) for index in (*before, *frames)}
            scripts.append((max(before, key=openness.__getitem__), min(frames, key=openness.__getitem__)))
        wanted = {index for script in scripts for index in script}
        images = {index: image for index, image in enumerate(clip.images()) if index in wanted}
        for opened, shut in scripts:
            for hold_s in _HOLDS_S:
                frames_held = _held((images[opened], 0.5), (images[shut], hold_s), (images[opened], 0.3))
                events = events_of(track(frames_held, _ticks(), tracker), "long_blink")
                fired[kind, hold_s].append(len(events) == 1)
    rows = [
        (kind, f"{hold_s:g} s", len(hits), f"{np.mean(hits):.1%}") for (kind, hold_s), hits in fired.items()
    ]
    return table(("Clips", "Held for", "Scripts", "Fired once"), rows)


def false_long_blinks(sets: Sets) -> str:
    """Nobody in these means to select."""
    streams = {"the blink clips": sets.tracked_clips}
    for path in sets.videos:
        tracker = Tracker()
        streams[path.name] = [[tracker.process(frame.image, frame.time_s) for frame in read_video(path)]]
    streams["looks from the 36-target set's top row to its bottom row"] = [
        track(_held((top, 0.5), (bottom, 1.2), (top, 0.3)), _ticks())
        for images in sets.targets36_images
        for top, bottom in zip(images[:6], images[-6:], strict=True)
    ]
    streams["simulated looks down to 35°"] = [
        [
            Person().sample((0.5, y if 0.5 < index / FPS < 1.7 else 0.2), time_s=index / FPS)
            for index in range(2 * FPS)
        ]
        for y in np.linspace(1, 1.6, 7).tolist()
    ]
    rows = [
        (name, sum(map(len, clips)), sum(len(events_of(samples, "long_blink")) for samples in clips))
        for name, clips in streams.items()
    ]
    return table(("Input", "Frames", "`long_blink`s"), rows)


def closures(samples: list[Sample]) -> list[Span]:
    """The frames of each `blink` and `long_blink`."""
    engine, spans = Engine(GazeSettings()), []
    times_s = [sample.time_s for sample in samples]
    changes_s = [(before + after) / 2 for before, after in pairwise(times_s)]
    for sample in samples:
        for event in engine.step(sample, sample.time_s).events:
            if isinstance(event.duration_ms, int):
                # The event waits until the eyes have stayed open, and the lids move between frames.
                last = bisect_right(changes_s, sample.time_s - REOPEN_S) - 1
                spans.append((bisect_right(times_s, changes_s[last] - event.duration_ms / 1000), last))
    return spans


def _score(clips: list[Clip], found: Iterable[list[Span]]) -> tuple[float, int, int, int]:
    hits = missed = false = 0
    for clip, spans in zip(clips, found, strict=True):
        waiting = list(clip.blinks)
        for first, last in spans:
            met = [blink for blink in waiting if first <= blink[1] + _AFTER and last >= blink[0] - _BEFORE]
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


def _openness(sample: Sample) -> float:
    return float(np.mean([eye.openness or 0 for eye in (sample.left, sample.right) if eye] or [0.5]))


def _ticks() -> Iterator[float]:
    return count(0, 1 / FPS)


def _held(*stills: tuple[Image, float]) -> Iterator[Image]:
    """Each still for so many seconds, in grey, with four patterns of sensor noise in turn."""
    cv2.setRNGSeed(0)
    for image, seconds in stills:
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        noises = (
            cv2.randn(np.empty(grey.shape, np.int16), np.zeros(1), np.full(1, _NOISE)) for _ in range(4)
        )
        noisy = [np.asarray(cv2.add(grey, noise, dtype=cv2.CV_8U), np.uint8) for noise in noises]
        yield from (noisy[index % len(noisy)] for index in range(round(seconds * FPS)))
