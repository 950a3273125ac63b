"""Count the instructions that a frame takes on the Pi 4's processor, emulated, beside MediaPipe's.

A count is not a time, but it is the same from run to run, however busy this machine is.
"""

import argparse
import tempfile
from pathlib import Path

from bench.arm import agreement, estimate
from bench.arm.counts import Clip, Counter, by_stage, summary
from bench.arm.machine import Machine
from bench.markdown import table
from edge.errors import ConfigError
from edge.sources.files import is_video
from edge.sources.video import stated_frames

ROWS = {
    "tracker": "The tracker",
    "mediapipe": "MediaPipe Face Mesh with irises",
    "paper": "The paper's network",
    "daemon": "The whole daemon",
    "script": "A script of MediaPipe and paho",
    "camera": "The whole daemon at a Pi camera's size",
    "empty": "The whole daemon at that size, with nobody there",
}
_PARTS = (*ROWS, "agreement")
_RATIOS = (("tracker", "mediapipe"), ("tracker", "paper"), ("daemon", "script"), ("empty", "camera"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="FILE", help="a video, or a .tflite to run once"
    )
    parser.add_argument("--frames", type=int, default=120, help="how many are counted")
    parser.add_argument("--warm-up", type=int, default=30, help="how many are played first")
    parser.add_argument(
        "--only", nargs="+", choices=(*_PARTS, "profile"), default=_PARTS, help="the parts to run"
    )
    parser.add_argument(
        "--cache", type=Path, default=Path("build/arm"), help="keeps the arm64 root and wheels"
    )


def run(args: argparse.Namespace) -> int:
    if args.frames < 1 or args.warm_up < 0:
        raise ConfigError("--frames must be at least 1, and --warm-up at least 0")
    for path in args.inputs:
        if not (path.is_file() and (path.suffix == ".tflite" or is_video(path))):
            raise ConfigError(f"{path} is not a video or a .tflite file")
        if is_video(path) and 0 < (count := stated_frames(path)) < args.warm_up + args.frames:
            raise ConfigError(f"{path} has only {count} frames; lower --frames or --warm-up")
    passed = True
    for path in args.inputs:
        with tempfile.TemporaryDirectory() as scratch:
            machine = Machine(args.cache, Path(scratch))
            if path.suffix == ".tflite":
                print(
                    f"{path}: {machine.run('current', 'network', path=path) / 1e6:.3f} million instructions"
                )
            else:
                passed &= _report(machine, Clip(path.absolute(), args.warm_up, args.frames), args.only)
    return 0 if passed else 1


def _report(machine: Machine, clip: Clip, parts: list[str]) -> bool:
    counter, passed = Counter(machine, clip), True
    counts = {row: getattr(counter, row)() for row in ROWS if row in parts}
    print(f"## {clip.video.name}, from frame {clip.warm_up}\n")
    if counts:
        print(summary({ROWS[row]: count for row, count in counts.items()}))
    ratios = [
        (ROWS[few], ROWS[many], f"{counts[many].mean / counts[few].mean:.1f}")
        for few, many in _RATIOS
        if few in counts and many in counts
    ]
    if ratios:
        print(table(("Row", "Against", "Times fewer"), ratios))
    for row in ("tracker", "daemon", "camera", "empty"):
        if row in counts:
            print(f"### {ROWS[row]}\n\n{by_stage(counts[row])}")
    if "camera" in counts:
        print(estimate.markdown(counts, counter.memory_mb()))
    if "profile" in parts:
        print(machine.run("current", "profile", folder=counter.saved(), fps=clip.fps, warm_up=clip.warm_up))
    if "agreement" in parts:
        gaps, passed = agreement.compare(machine, counter.saved(max(agreement.FRAMES.values())))
        print(gaps)
    return passed
