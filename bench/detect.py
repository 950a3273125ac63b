"""`pupild detect` as a user runs it: one image, a large folder and a long video, from 320×240 to 4K.

The inputs are made from the demo face. "Reading" is the same files through the readers alone. CPU time
counts every process; the peak is of the first, and each further one takes about as much.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from bench.markdown import table
from edge.demo.face import pose_at, render
from edge.sources.files import is_video, list_folder, read_image, read_video

SIZES_WH = ((320, 240), (640, 480), (1920, 1080), (3840, 2160))
PHOTO_WH = (8000, 6000)
FPS = 30
DISTINCT = 30
"""Longer inputs repeat this many frames."""
HEADER = (
    "Input",
    "Size",
    "Frames",
    "Tracked",
    "Wall, s",
    "CPU, s",
    "In the kernel, %",
    "CPU a frame, ms",
    "Reading, ms",
    "Peak MB",
)

# The peak in getrusage would include this process's own, from before the fork.
_DETECT = """
import os, sys
from edge.cli import main
code = main()
times = os.times()
peak_kb = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(sum(times[:4]), times.system + times.children_system, peak_kb)
sys.exit(code)
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frames", type=int, default=10_000, help="in each folder and video; a tenth of it above 640×480"
    )


def run(args: argparse.Namespace) -> int:
    with TemporaryDirectory() as folder:
        rows = [
            (label, "{}×{}".format(*size_wh), *_measure(path))
            for label, size_wh, path in _inputs(Path(folder), args.frames)
        ]
    print(table(HEADER, rows))
    return 0


def _inputs(root: Path, frames: int) -> Iterator[tuple[str, tuple[int, int], Path]]:
    for size_wh in (*SIZES_WH, PHOTO_WH):
        folder = root / str(size_wh[0])
        folder.mkdir()
        for number in range(1 if size_wh == PHOTO_WH else DISTINCT):
            grey = render(pose_at(number / FPS), size_wh).image
            cv2.imwrite(str(folder / f"{number}.jpg"), cv2.applyColorMap(grey, cv2.COLORMAP_PINK))
        yield "one JPEG", size_wh, folder / "0.jpg"
        if size_wh == PHOTO_WH:
            return
        count = frames if size_wh[0] <= 640 else frames // 10
        clip, video = root / f"{folder.name}-clip.mp4", root / f"{folder.name}.mp4"
        _ffmpeg("-r", FPS, "-i", folder / "%d.jpg", "-pix_fmt", "yuv420p", "-preset", "veryfast", clip)
        _ffmpeg("-stream_loop", -1, "-i", clip, "-c", "copy", "-frames:v", count, video)
        for number in range(DISTINCT, count):
            (folder / f"{number}.jpg").hardlink_to(folder / f"{number % DISTINCT}.jpg")
        yield "JPEG folder", size_wh, folder
        yield "H.264 video", size_wh, video


def _ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def _measure(path: Path) -> tuple[object, ...]:
    start_s = time.perf_counter()
    *lines, usage = subprocess.check_output([sys.executable, "-c", _DETECT, "detect", path]).splitlines()
    wall_s, (cpu_s, kernel_s, peak_kb) = time.perf_counter() - start_s, map(float, usage.split())
    tracked = sum(b'"tracking"' in line for line in lines)
    whole = (f"{wall_s:.2f}", f"{cpu_s:.2f}", round(100 * kernel_s / cpu_s))
    a_frame = (f"{cpu_s / len(lines) * 1000:.2f}", f"{_reading_ms(path):.2f}")
    return len(lines), tracked, *whole, *a_frame, round(peak_kb / 1000)


def _reading_ms(path: Path) -> float:
    files = list_folder(path) if path.is_dir() else [path]
    start_s = time.process_time()
    frames = sum(1 for _ in islice(read_video(path) if is_video(path) else map(read_image, files), 300))
    return (time.process_time() - start_s) / frames * 1000
