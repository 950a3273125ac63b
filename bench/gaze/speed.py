"""The CPU time of calibrating, and of a frame's way to a point."""

import math
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import get_args

import numpy as np

from bench.gaze.sets import Sets
from bench.gaze.simulator import Person
from bench.markdown import table
from edge.gaze.calibration import Calibration
from edge.gaze.pointer import Pointer
from edge.gaze.settings import GazeSettings
from edge.protocol.preferences import PointerKind
from edge.protocol.zones import Zone
from edge.sample import Point, Sample

_FPS, _FRAMES, _FRAMES_A_LOOK = 30, 3000, 45


def times(_: Sets) -> str:
    """CPU time on simulated samples, the least of five runs."""
    person, rng, rows = Person(), np.random.default_rng(0), []
    dots = [(x, y) for x, y in rng.random((500, 2)).round(3).tolist()]
    for distinct, each in ((5, 1), (16, 1), (500, 1), (500, 10), (25, 20)):
        targets = dots[:distinct] * each
        samples = [person.sample(target) for target in targets]
        spent_s = _least_s(partial(Calibration.fit, samples, targets))
        rows.append(
            (f"`Calibration.fit`, {len(samples)} samples of {distinct} targets", f"{spent_s * 1e3:.1f} ms")
        )
    calibration = Calibration.fit(samples, targets)
    spent_s = _least_s(lambda: [calibration.point(sample) for sample in samples]) / len(samples)
    rows.append(("`Calibration.point`", f"{spent_s * 1e6:.0f} µs"))
    looked_at = [dots[index // _FRAMES_A_LOOK] for index in range(_FRAMES)]
    frames = [(dot, person.sample(dot, time_s=index / _FPS)) for index, dot in enumerate(looked_at)]
    for kind in get_args(PointerKind):
        settings = GazeSettings(pointer=kind)
        spent_s = _least_s(partial(_follow, settings, calibration, frames)) / _FRAMES
        rows.append(
            (f"A frame by `{settings.pointer}`, with a selection every 1.5 s", f"{spent_s * 1e6:.0f} µs")
        )
    return table(("Job", "Time"), rows)


def _follow(settings: GazeSettings, calibration: Calibration, frames: list[tuple[Point, Sample]]) -> None:
    pointer = Pointer(settings, settings, calibration)
    for index, ((x, y), sample) in enumerate(frames, 1):
        pointer.update(sample, blinking=False)
        if index % _FRAMES_A_LOOK == 0:
            pointer.selected(Zone("", x - 0.1, y - 0.1, 0.2, 0.2))


def _least_s(job: Callable[[], object]) -> float:
    spent_s = math.inf
    for _ in range(5):
        start_s = process_time()
        job()
        spent_s = min(spent_s, process_time() - start_s)
    return spent_s
