"""One row of the timing table, in a process of its own so that its memory can be read.

Each line on standard input asks for one pass over the frames, and one line of JSON answers it.
The MediaPipe rows run in MediaPipe's environment, so the project is imported only where needed.
"""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

FPS = 30
Step = Callable[[Any, float], object]


class Stopwatch:
    """Adds up the time and the calls of the methods that it watches."""

    def __init__(self) -> None:
        self.ns: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()

    def watch(self, owner: object, method: str, stage: str) -> None:
        inner = getattr(owner, method)

        def timed(*args: object) -> object:
            start = time.perf_counter_ns()
            result = inner(*args)
            self.ns[stage] += time.perf_counter_ns() - start
            self.calls[stage] += 1
            return result

        setattr(owner, method, timed)


def peak_memory_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def _run_on_opencv(network: Any, model: Path) -> None:
    """Swap LiteRT for OpenCV's DNN module, in float."""
    net = cv2.dnn.readNetFromTFLite(str(model))
    names = net.getUnconnectedOutLayersNames()

    outputs = {view().shape: view for view in network.outputs.values()}

    def run() -> None:
        net.setInput(network.input()[None, None] * np.float32(1 / 128))
        for grid in net.forward(names):
            grid = grid if grid.shape in outputs else grid.transpose(0, 2, 3, 1)
            outputs[grid.shape]()[:] = np.rint(grid * 128).clip(-128, 127)

    network.run = run


def _ours(engine: str, cold: bool, threads: int, folder: Path, stopwatch: Stopwatch) -> Step:
    from edge import Tracker
    from edge.vision import search

    tracker = Tracker("default" if engine == "default" else "paper", threads=threads)
    if engine == "opencv":
        _run_on_opencv(tracker.detector.network, folder / "paper-float.tflite")
    stopwatch.watch(search, "render", "resize")
    stopwatch.watch(tracker.detector, "pupils", "fusion")
    for network in tracker.networks:
        stopwatch.watch(network, "run", network.name)

    def step(frame: Any, time_s: float) -> object:
        if cold:
            tracker.reset()
        return tracker.process(frame, time_s).status == "tracking"

    return step


def main(engine: str, cold: bool, threads: int, folder: Path, clip: str, count: int) -> None:
    cv2.setNumThreads(threads)
    stopwatch = Stopwatch()
    if engine == "mediapipe":
        from models.mesh import FaceMesh

        mesh = FaceMesh(static=cold)
        step: Step = lambda frame, _: mesh.process(frame)  # noqa: E731
    else:
        step = _ours(engine, cold, threads, folder, stopwatch)
    paths = sorted((folder / clip).iterdir())[:count]
    seq = 0
    for _ in sys.stdin:
        wall_ms, cpu_ms, found = [], [], 0
        for path in paths:
            # Each engine gets its own native layout, and the conversion is not timed.
            frame = np.load(path)
            if engine == "mediapipe":
                frame = cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)
            cpu, wall = time.process_time(), time.perf_counter()
            found += bool(step(frame, seq / FPS))
            wall_ms.append((time.perf_counter() - wall) * 1000)
            cpu_ms.append((time.process_time() - cpu) * 1000)
            seq += 1
        paths.reverse()  # So that the next pass goes on from where this one ended.
        answer = {
            "wall_ms": wall_ms,
            "cpu_ms": cpu_ms,
            "found": found,
            "stage_ns": stopwatch.ns,
            "stage_calls": stopwatch.calls,
            "memory_mb": peak_memory_mb(os.getpid()),
        }
        print(json.dumps(answer), flush=True)
        stopwatch.ns.clear()
        stopwatch.calls.clear()


if __name__ == "__main__":
    engine, cold, threads, folder, clip, count = json.loads(sys.argv[1])
    main(engine, cold, threads, Path(folder), clip, count)
