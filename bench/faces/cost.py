"""What a frame costs with no face, one and eight: CPU time here, and runs of the networks."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.faces.search import HD
from bench.faces.stage import Figure, Portrait, film, london, room
from bench.markdown import table
from edge import Tracker
from edge.arrays import Image
from edge.vision.detector import part_names
from edge.vision.network import Model

_FPS = 30
_SETTLE_S, _SECONDS = 3, 10


class Cost(NamedTuple):
    cpu_ms: list[float]
    runs: dict[str, list[int]]
    """Of each network, on each frame."""

    @property
    def detector_parts(self) -> list[int]:
        parts = (self.runs[name] for model in ("default", "glimpse") for name in part_names(model))
        return [sum(frame) for frame in zip(*parts, strict=True)]


def measure(frames: Iterable[tuple[Image, float]], settle_s: float = _SETTLE_S, *, live: bool = True) -> Cost:
    tracker = Tracker(live=live)
    cost = Cost([], {network.name: [] for network in tracker.networks})
    ran: list[str] = []
    for network in tracker.networks:
        _on_run(network, ran.append)
    for image, time_s in frames:
        ran.clear()
        start_s = time.thread_time()
        tracker.process(image, time_s)
        if time_s >= settle_s:
            cost.cpu_ms.append(1000 * (time.thread_time() - start_s))
            for name, runs in cost.runs.items():
                runs.append(ran.count(name))
    return cost


def crowd(
    cast: list[Portrait], background: Image, seconds: float = _SECONDS
) -> Iterable[tuple[Image, float]]:
    height, width = background.shape
    figures = [
        Figure(portrait, width * (0.125 + index % 4 / 4), height * (0.22 + index // 4 / 2), width / 17)
        for index, portrait in enumerate(cast)
    ]
    return film(lambda time_s: [one.swaying(time_s) for one in figures], seconds, background, _FPS)


def panning(background: Image, seconds: float = _SECONDS) -> Iterable[tuple[Image, float]]:
    """An empty room in which everything changes, which is the search's worst case."""
    return ((np.roll(background, 3 * seq, axis=1), seq / _FPS) for seq in range(round(seconds * _FPS)))


def costs(data: Path) -> str:
    rows = []
    for size_wh in ((640, 480), HD):
        background, cast = room(data, 0, size_wh), london(data)
        scenes = {
            "One face": crowd(cast[:1], background),
            "Eight faces": crowd(cast[:8], background),
            "Empty and still": crowd([], background),
            "Empty, and all of it moving": panning(background),
        }
        for name, frames in scenes.items():
            cost = measure(list(frames))  # Drawing between frames would empty the caches.
            times = (f"{value:.2f}" for value in (np.mean(cost.cpu_ms), np.percentile(cost.cpu_ms, 99)))
            counts = (f"{np.mean(it):.3f}, {max(it)}" for it in (cost.detector_parts, cost.runs["refiner"]))
            rows.append((f"{name}, {size_wh[0]}×{size_wh[1]}", *times, *counts))
    columns = "Mean CPU ms", "p99", "Parts of the detector: mean, most", "Runs of the refiner: mean, most"
    return table((f"A frame at {_FPS} FPS", *columns), rows)


def _on_run(network: Model, note: Callable[[str], None]) -> None:
    inner = network.run

    def run() -> object:
        note(network.name)
        return inner()

    network.run = run  # type: ignore[method-assign,assignment]
