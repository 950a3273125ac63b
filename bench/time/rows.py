"""The table's rows, and measuring them in interleaved rounds."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.peer import ROOT
from bench.time.graph import macs
from edge.errors import PupildError

OUTSIDE_NETWORKS = ("resize", "fusion", "other")
_SLOW_ROW_FRAMES = 20


@dataclass(frozen=True)
class Row:
    name: str
    engine: str
    cold: bool = False
    threads: int = 1
    clip: str = "face"


@dataclass(frozen=True)
class Result:
    row: Row
    mean_ms: float
    p50_ms: float
    p99_ms: float
    cpu_ms: float
    memory_mb: float
    found_percent: float
    mmac: float | None
    stages_ms: dict[str, float]


def rows(*, mediapipe: bool) -> list[Row]:
    counts = [count for count in (1, 2, 4) if count <= len(os.sched_getaffinity(0))]
    threaded = [
        Row(name, engine, cold, threads)
        for name, engine, cold in (
            ("paper", "paper", False),
            ("paper, float on OpenCV DNN", "opencv", False),
            ("default, cold frame", "default", True),
            ("default, tracking", "default", False),
        )
        for threads in counts
    ]
    others = [
        Row("default, tracking at 1920×1080", "default", clip="large"),
        Row("default, nobody there", "default", clip="still"),
        Row("default, movement but no face", "default", clip="moving"),
    ]
    peers = [Row("MediaPipe, static", "mediapipe", cold=True), Row("MediaPipe, video", "mediapipe")]
    return threaded + others + peers * mediapipe


def measure(
    chosen: list[Row], folder: Path, frames: int, rounds: int, mediapipe: Path | None
) -> list[Result]:
    """One pass each as a warm-up, then `rounds` passes, with the rows taking turns."""
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        workers: list[subprocess.Popen[str]] = []
        for row in chosen:
            python = mediapipe.absolute() if mediapipe and row.engine == "mediapipe" else sys.executable
            count = _SLOW_ROW_FRAMES if row.engine in ("paper", "opencv") else frames
            job = json.dumps([row.engine, row.cold, row.threads, str(folder), row.clip, count])
            pinned = ["taskset", "-c", ",".join(map(str, cores[-row.threads :]))]
            command = [*pinned, str(python), str(Path(__file__).with_name("worker.py")), job]
            errors = stack.enter_context((folder / f"{len(workers)}.log").open("w"))
            environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONSAFEPATH": "1"}
            pipe = subprocess.PIPE
            workers.append(
                stack.enter_context(
                    subprocess.Popen(
                        command, env=environment, stdin=pipe, stdout=pipe, stderr=errors, text=True
                    )
                )
            )
        passes = [
            [_one_pass(worker, folder / f"{index}.log") for index, worker in enumerate(workers)]
            for _ in range(rounds + 1)
        ]
    return [_result(row, answers) for row, *answers in zip(chosen, *passes[1:], strict=True)]


def _one_pass(worker: "subprocess.Popen[str]", log: Path) -> Any:
    assert worker.stdin and worker.stdout
    if worker.poll() is None:
        print(file=worker.stdin, flush=True)
    line = worker.stdout.readline()
    if not line:
        raise PupildError(f"a timed process failed: {' '.join(log.read_text().splitlines()[-3:])}")
    return json.loads(line)


def _result(row: Row, answers: list[Any]) -> Result:
    wall_ms, cpu_ms = (np.concatenate([answer[key] for answer in answers]) for key in ("wall_ms", "cpu_ms"))
    ns, calls = (
        sum((Counter(answer[key]) for answer in answers), Counter()) for key in ("stage_ns", "stage_calls")
    )
    stages_ms = {stage: total / 1e6 / len(wall_ms) for stage, total in ns.items()}
    ours = row.engine != "mediapipe"
    mmac = sum(count * macs(name) for name, count in calls.items() if name not in OUTSIDE_NETWORKS) / 1e6
    return Result(
        row,
        float(wall_ms.mean()),
        float(np.percentile(wall_ms, 50)),
        float(np.percentile(wall_ms, 99)),
        float(cpu_ms.mean()),
        answers[-1]["memory_mb"],
        100 * sum(answer["found"] for answer in answers) / len(wall_ms),
        mmac / len(wall_ms) if ours else None,
        stages_ms | {"other": float(wall_ms.mean()) - sum(stages_ms.values())} if ours else {},
    )
