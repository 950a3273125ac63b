"""Fetch the measuring sets that their authors keep in public repositories, and the renderer's mesh."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from edge.errors import PupildError


class Source(NamedTuple):
    repository: str
    commit: str
    folder: str
    to: str
    files: tuple[str, ...] = ()
    """Take only these from the folder."""


SOURCES = {
    "targets36": Source(
        "fisher5595/GazeEstimationMatlab",
        "b68660799b3863a3516dd832994bbd73aea2e68d",
        "VideoFrames/TrainingFrames",
        "targets36",
    ),
    "phone": Source(
        "Manan1801/EyeGazeTracking", "6a2362f9fd5b6b5faf6db844fdc8c900e69256c5", "dataset", "phone/dataset"
    ),
    "phone-test": Source(
        "Manan1801/EyeGazeTracking",
        "6a2362f9fd5b6b5faf6db844fdc8c900e69256c5",
        "test_dataset",
        "phone/test_dataset",
    ),
    "tablet": Source(
        "jamiekoe/Geometric-Gaze-Estimation",
        "a250839185d2a3d2210321fa257bf14c16512cb4",
        "data/exp",
        "tablet/data/exp",
    ),
    "blinks": Source(
        "LewisArnold1/FOCUS-Backend",
        "9d2e0822e7a68217dc0d2c8993b97c81b8b40fd1",
        "tests/blink_detection/blink_test_files",
        "blinks",
    ),
    "drivers": Source(
        "Muneeb-Ahmed-Khan/Yawn-Detection", "a00d658dc6b754414673707f72ccb3e59118f568", "videos", "drivers"
    ),
    "closures-morse": Source(
        "Arya-pp/blinkdetectopencv",
        "724e2c10b49dca52f424a69ed8b6cad32d60e93f",
        ".",
        "closures",
        ("blinks.mp4",),
    ),
    "closures-nods": Source(
        "Rohit9403/Eye-Blinking-Morse-Code-Detection",
        "b9e4348277c7f28a4e18562ffab9e4e1399ba356",
        ".",
        "closures",
        ("Admiral.gif",),
    ),
    "closures-faces": Source(
        "KwaiVGI/LivePortrait",
        "1986663be3b6902605d32200c01f4bfd36cda83d",
        "assets/examples/driving",
        "closures",
        tuple(f"d{number}.mp4" for number in (0, 3, 6, 9, 10, 11, 12, 13, 14, 18, 19, 20)),
    ),
    "closures-yawn": Source(
        "n-d-u/Driver-Drowsiness-Detection",
        "2bfacca22aa9ddc03dfddf5a3ae24f6b6e3cd099",
        ".",
        "closures",
        ("sleepy.mp4", "awake.mp4"),
    ),
    "closures-sleep": Source(
        "fear-the-lord/drowsiness-detection-webpage",
        "e318dfc68622bd9bb060da66139769455cd09514",
        ".",
        "closures",
        ("drowsiness_demo.mp4",),
    ),
    "mrl": Source(
        "sbettid/Driver-Drowsiness-Detection",
        "814c51fabf8b8ffa88a25440a97239c339376a1e",
        "mrlEyes_2018_01",
        "mrl",
    ),
    "mesh": Source(
        "ICT-VGL/ICT-FaceKit",
        "da5f95a607f5e6b37755b38d3385d7f2853732e5",
        "FaceXModel",
        "ict-facekit/FaceXModel",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of measuring sets")
    parser.add_argument("--only", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--host", default="https://github.com", help="or a mirror's URL")


def run(args: argparse.Namespace) -> int:
    for name in args.only:
        source = SOURCES[name]
        parts = {PurePosixPath(source.folder, it): args.data / source.to / it for it in source.files or ("",)}
        if missing := {part: target for part, target in parts.items() if not target.exists()}:
            _fetch(source, args.host, missing, args.data)
        print(f"{name}: {args.data / source.to}")
    return 0


def _fetch(source: Source, host: str, parts: dict[PurePosixPath, Path], data: Path) -> None:
    """Each part appears whole or not at all."""
    data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=data) as checkout:
        for command in (
            ("init", "--quiet"),
            ("remote", "add", "origin", f"{host}/{source.repository}"),
            ("sparse-checkout", "set", "--no-cone", *(f"/{part}" for part in parts)),
            ("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit),
            ("checkout", "--quiet", source.commit),
        ):
            done = subprocess.run(["git", "-C", checkout, *command], capture_output=True, text=True)
            if done.returncode:
                raise PupildError(f"cannot fetch {source.repository}: {' '.join(done.stderr.split())}")
        for part, target in parts.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(checkout, part), target)
