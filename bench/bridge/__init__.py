"""The delay and the CPU that each bridge adds at 60 FPS, with a real Mosquitto.

The delay runs from just before a frame is published until the far end has it, so it includes the broker.
"""

import argparse
import math
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np

from bench import markdown
from bench.bridge import ends
from bench.bridge.device import StandIn
from bench.rig.broker import Broker
from bench.rig.waiting import until
from edge.protocol.preferences import Preferences

FPS = 60
WARM_UP_FRAMES = 60
ENDS = {"usb": ends.usb, "mouse": ends.mouse, "opengaze": ends.opengaze, "lsl": ends.lsl}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=20, help="for each bridge")
    parser.add_argument("--only", choices=ENDS, help="one bridge")


def run(args: argparse.Namespace) -> int:
    rows = []
    for kind in [args.only] if args.only else ENDS:
        with (
            tempfile.TemporaryDirectory() as folder,
            Broker(Path(folder)) as broker,
            StandIn(broker.url) as device,
            ENDS[kind](broker.url, Path(folder)) as end,
        ):
            rows.append([kind, *_measure(device, end, round(args.seconds * FPS))])
    header = ("Bridge", "Median, ms", "p99, ms (goal: under 2)", "CPU, % of a core (goal: under 2)", "Frames")
    print(markdown.table(header, rows))
    return 0


def _measure(device: StandIn, end: ends.End, frames: int) -> list[str]:
    """The head points, and circles, so that the pointer moves with every frame."""
    numbers = count()

    def delay_ms() -> float | None:
        while end.wait(0):
            pass
        angle, sent_s = next(numbers) / FPS * 1.3, time.perf_counter()
        device.frame(0.5 + 0.2 * math.cos(angle), 0.5 + 0.2 * math.sin(angle))
        came, taken_s = end.wait(0.2), time.perf_counter() - sent_s
        time.sleep(max(1 / FPS - taken_s, 0))
        return taken_s * 1000 if came else None

    device.change(preferences=Preferences(pointer="head"))
    for _ in range(WARM_UP_FRAMES):
        until(delay_ms, "the bridge")
    cpu_s = _cpu_s(end.bridge.pid)
    delays = [delay for _ in range(frames) if (delay := delay_ms()) is not None]
    # By frames, not by the time taken, so that a slow run cannot flatter it.
    share = (_cpu_s(end.bridge.pid) - cpu_s) / (frames / FPS)
    median, p99 = np.percentile(delays, (50, 99))
    return [f"{median:.2f}", f"{p99:.2f}", f"{100 * share:.1f}", f"{len(delays)} of {frames}"]


def _cpu_s(pid: int) -> float:
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )
