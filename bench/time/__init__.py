"""Detection time a frame on this machine, beside the paper's table."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

import cv2
import msgspec

from bench.peer import add_peer_argument
from bench.time import clips
from bench.time.graph import dequantized
from bench.time.report import chart, markdown
from bench.time.rows import measure, rows
from edge.daemon.health import Health, temperature_c
from edge.errors import ConfigError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", help="a camera, video or folder to take the frames from")
    parser.add_argument("--frames", type=int, default=150, help="frames in each round")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument(
        "--out", type=Path, default=Path("results"), help="the folder for time.md, .json and .svg"
    )
    add_peer_argument(parser)


def run(args: argparse.Namespace) -> int:
    if min(args.frames, args.rounds) < 1:
        raise ConfigError("--frames and --rounds must be at least 1")
    if _daemon_is_running():
        print("warning: pupild is running, and will slow these figures; stop it first", file=sys.stderr)
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        face = clips.from_source(args.source) if args.source else clips.swaying_face((640, 480))
        size = clips.save(face, args.frames, folder / "face")
        clips.save(clips.swaying_face((1920, 1080)), min(args.frames, 90), folder / "large")
        clips.save(clips.still_room(), args.frames, folder / "still")
        clips.save(clips.swaying_face((640, 480), upper_body=True), args.frames, folder / "moving")
        (folder / "paper-float.tflite").write_bytes(dequantized("paper"))
        before = temperature_c()
        results = measure(
            rows(mediapipe=bool(args.mediapipe)), folder, args.frames, args.rounds, args.mediapipe
        )
    health = Health()
    health.poll(time.monotonic())
    flags = health.throttling()
    machine = {
        "Hardware": f"{_hardware()}, {os.cpu_count()} cores",
        "Software": f"Python {platform.python_version()}, OpenCV {cv2.__version__}",
        "Frames": f"{args.source or 'a swaying photograph'}, {size}, timed as 30 FPS",
        "Temperature": "unknown" if before is None else f"{before} °C before, {temperature_c()} °C after",
        "Throttling": "unknown" if flags is None else ", ".join(flags) or "none",
    }
    report = markdown(results, machine)
    (args.out / "time.md").write_text(report, encoding="utf-8")
    (args.out / "time.json").write_bytes(msgspec.json.encode({"machine": machine, "rows": results}))
    (args.out / "time.svg").write_text(chart(results), encoding="utf-8")
    print(report)
    return 0


def _hardware() -> str:
    names = re.findall(r"^(?:Model|model name)\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return str(names[-1]) if names else platform.machine()


def _daemon_is_running() -> bool:
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if re.search(rb"(pupild|edge)\0(run|demo)\0", path.read_bytes()):
                return True
        except OSError:
            continue  # The process has ended.
    return False
