"""Fetch the measuring sets that their authors keep in public repositories, and the renderer's mesh."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from edge.errors import PupildError


class Source(NamedTuple):
    repository: str
    commit: str
    folder: str
    to: str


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
        if not (args.data / source.to).exists():
            _fetch(source, args.host, args.data / source.to)
        print(f"{name}: {args.data / source.to}")
    return 0


def _fetch(source: Source, host: str, target: Path) -> None:
    """The folder appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as checkout:
        for command in (
            ("init", "--quiet"),
            ("remote", "add", "origin", f"{host}/{source.repository}"),
            ("sparse-checkout", "set", source.folder),
            ("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit),
            ("checkout", "--quiet", source.commit),
        ):
            done = subprocess.run(["git", "-C", checkout, *command], capture_output=True, text=True)
            if done.returncode:
                raise PupildError(f"cannot fetch {source.repository}: {' '.join(done.stderr.split())}")
        shutil.move(Path(checkout, source.folder), target)
