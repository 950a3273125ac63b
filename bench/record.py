"""The rendered person's looks, as pymovements finds them in a recording and as the device does live.

Also what `pupild record` costs for a minute and for an hour.
"""

import argparse
import runpy
import tempfile
import time
import tracemalloc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from bench.gaze.rendered import SEATED, Sitter
from bench.markdown import table
from bench.peer import ROOT
from edge import __version__
from edge.gaze.fixation_detector import FixationDetector
from edge.gaze.pointer import Pointer
from edge.protocol import VERSION
from edge.protocol.events import FixationEnd
from edge.protocol.messages import Conventions, Gaze, Info, ScreenInfo
from edge.record.dataset import Dataset
from edge.record.recorder import Recorder

FPS = 30
LOOKS_MS = (200, 300, 500, 1000)
MUST_FIND = 0.95
NEAR = 0.1
"""A fixation is a look's if its middle is within that look's time, and this near its target."""
_LEAST_JUMP = 0.15
INFO = Info(
    VERSION,
    __version__,
    "test",
    "",
    "default",
    {},
    None,
    Conventions(0, False),
    None,
    ScreenInfo(477, 268, 0.5, -0.05),
)


class Span(NamedTuple):
    """A look or a fixation."""

    start_ms: float
    duration_ms: float
    point: complex


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, help="the folder of measuring sets")
    parser.add_argument("--looks", type=int, default=200)


def run(args: argparse.Namespace) -> int:
    looks, frames = watch(args.data, args.looks)
    with tempfile.TemporaryDirectory() as folder:
        finders = {"pymovements": by_pymovements(frames, Path(folder)), "The device": by_device(frames)}
    rows = [
        (
            name,
            *(f"{found([it for it in looks if it.duration_ms == ms], fixations):.0%}" for ms in LOOKS_MS),
            f"{len(fixations) / len(looks):.2f}",
        )
        for name, fixations in finders.items()
    ]
    print(table(("Looks found by", *(f"{ms} ms" for ms in LOOKS_MS), "Fixations a look"), rows))
    costs = [(minutes, *_cost(frames, minutes)) for minutes in (1, 60)]
    print(table(("Minutes recorded", "CPU s", "Peak KB allocated", "MB written"), costs))
    return int(any(found(looks, fixations) < MUST_FIND for fixations in finders.values()))


def watch(data: Path, count: int) -> tuple[list[Span], list[Gaze]]:
    """The calibrated person looks at random targets through a 640×480 camera. Each jump takes one frame."""
    sitter, rng = Sitter(data, (640, 480)), np.random.default_rng(2)
    pointer = Pointer(sitter.settings, sitter.settings.preferences, sitter.calibrate())
    looks, frames, last = list[Span](), list[Gaze](), 0.5 + 0.5j
    for duration_ms in islice(cycle(LOOKS_MS), count):
        while abs((target := complex(*rng.uniform(0.08, 0.92, 2))) - last) < _LEAST_JUMP:
            pass
        samples = sitter.see(replace(SEATED, look=(target.real, target.imag)), duration_ms * FPS // 1000)
        looks.append(Span(samples[0].time_s * 1000, duration_ms, last := target))
        for sample in samples:
            aim = pointer.update(sample, blinking=False)
            x, y, raw_x, raw_y = (part for it in (aim.point, aim.raw) for part in _parts(it))
            stamps = {"seq": len(frames), "uptime_ms": round(sample.time_s * 1000)}
            distance_mm = round(pointer.distance_mm or 0)
            frames.append(Gaze(x, y, True, raw_x, raw_y, distance_mm, time=sample.time_s, **stamps))
    return looks, frames


def _parts(point: complex | None) -> tuple[float | None, float | None]:
    return (None, None) if point is None else (point.real, point.imag)


def record(frames: Iterable[Gaze], folder: Path) -> Path:
    """Write a run as `pupild record` does, and return its file of samples."""
    recorder = Recorder(Dataset(folder))
    recorder.hear(INFO)
    for seq, frame in enumerate(frames):
        recorder.hear(frame)
        if seq % (FPS // 2) == 0:
            recorder.flush()
    recorder.close()
    return max(folder.rglob("*_physio.tsv.gz"))


def by_pymovements(frames: list[Gaze], folder: Path) -> list[Span]:
    example = runpy.run_path(str(ROOT / "examples/heat_map.py"))
    gaze = example["load"](record(frames, folder))
    example["find_fixations"](gaze)
    screen = gaze.experiment.screen
    return [
        Span(frames[0].uptime_ms + onset, duration, complex(x / screen.width_px, y / screen.height_px))
        for onset, duration, (x, y) in gaze.events.frame.select("onset", "duration", "location").rows()
    ]


def by_device(frames: list[Gaze]) -> list[Span]:
    detector, spans = FixationDetector(), []
    for frame in frames:
        point = None if frame.raw_x is None or frame.raw_y is None else complex(frame.raw_x, frame.raw_y)
        for it in [*detector.update(point, frame.time), *(detector.end() if frame is frames[-1] else ())]:
            if isinstance(it, FixationEnd):
                spans.append(
                    Span(frame.uptime_ms - it.ago_ms - it.duration_ms, it.duration_ms, complex(it.x, it.y))
                )
    return spans


def found(looks: list[Span], fixations: list[Span]) -> float:
    """The share of the looks that have a fixation."""

    def matches(look: Span, fixation: Span) -> bool:
        middle_ms = fixation.start_ms + fixation.duration_ms / 2
        return 0 <= middle_ms - look.start_ms <= look.duration_ms and abs(fixation.point - look.point) <= NEAR

    return sum(any(matches(look, it) for it in fixations) for look in looks) / len(looks)


def _cost(frames: list[Gaze], minutes: int) -> tuple[str, int, str]:
    def repeated() -> Iterator[Gaze]:
        for seq, frame in enumerate(islice(cycle(frames), minutes * 60 * FPS)):
            yield msgspec.structs.replace(frame, uptime_ms=seq * 1000 // FPS)

    with tempfile.TemporaryDirectory() as folder:
        before_s = time.process_time()
        size = record(repeated(), Path(folder)).stat().st_size
        spent_s = time.process_time() - before_s
        tracemalloc.start()
        record(repeated(), Path(folder))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return f"{spent_s:.2f}", peak // 1000, f"{size / 1e6:.2f}"
