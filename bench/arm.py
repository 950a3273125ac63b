"""Run the real aarch64 wheels on qemu's Cortex-A72, and compare their pupils with this machine's.

This checks results, not speed: emulated time says nothing about a Pi's.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bench.markdown import table
from bench.peer import ROOT
from bench.time import clips
from edge.errors import PupildError
from edge.vision.network import STEP
from edge.vision.yolo import STRIDES

_FRAME_WH = (640, 480)
_LIMIT_PX = {"default": 0.1, "paper": STEP * max(STRIDES) * _FRAME_WH[0] / 416}
"""`paper` has no refiner to average over cells, so it is allowed one int8 step of a box's offset."""
_QEMU = "qemu-aarch64-static"
_STACKS = {
    "current": ("ai-edge-litert", "numpy", "opencv-python-headless", "msgspec"),
    "oldest": ("tflite-runtime==2.14.0", "numpy==1.24.*", "opencv-python-headless==4.11.*", "msgspec"),
}
_CPU = """processor\t: {core}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", help="a video or folder to take the frames from")
    parser.add_argument("--frames", type=int, default=40)
    parser.add_argument(
        "--cache", type=Path, default=Path("build/arm"), help="keeps the arm64 root and wheels"
    )


def run(args: argparse.Namespace) -> int:
    if not (shutil.which(_QEMU) and shutil.which("mmdebstrap")):
        raise PupildError("this needs Debian's qemu-user-static and mmdebstrap")
    root = _sysroot(args.cache.absolute() / "root")
    rows, passed = [], []
    with tempfile.TemporaryDirectory() as name:
        frames = Path(name, "frames")
        clips.save(
            clips.from_source(args.source) if args.source else clips.swaying_face(_FRAME_WH),
            args.frames,
            frames,
        )
        native = _pupils([sys.executable], [], frames)
        for stack, packages in _STACKS.items():
            wheels = _wheels(args.cache.absolute() / stack, packages)
            emulated = _pupils(
                [_QEMU, "-cpu", "cortex-a72", "-L", str(root), str(root / "usr/bin/python3.11")],
                [wheels],
                frames,
            )
            for model, pupils in native["pupils"].items():
                gaps = np.linalg.norm(np.subtract(emulated["pupils"][model], pupils), axis=1)
                passed.append(gaps.max() <= _LIMIT_PX[model])
                rows.append(
                    (
                        emulated["stack"],
                        model,
                        len(gaps),
                        f"{gaps.mean():.4f}",
                        f"{gaps.max():.4f}",
                        f"{_LIMIT_PX[model]:.2f}",
                    )
                )
    print(f"Against {native['stack']}. A missed pupil shows as nan.\n")
    print(table(("Stack", "Model", "Pupils", "Mean gap, px", "Largest", "Limit"), rows))
    return 0 if all(passed) else 1


def _sysroot(root: Path) -> Path:
    """Debian's arm64 Python, with the files from which LiteRT learns that it is on a Pi 4."""
    if (root / "proc/cpuinfo").exists():
        return root
    root.parent.mkdir(parents=True, exist_ok=True)
    options = "--variant=extract", "--arch=arm64", "--skip=check/qemu", "--include=python3,libstdc++6"
    subprocess.run(["mmdebstrap", "--quiet", *options, "bookworm", root], check=True)
    files = {f"sys/devices/system/cpu/{name}": "0-3" for name in ("possible", "present", "online")}
    for core in range(4):
        topology = {"core_id": str(core), "physical_package_id": "0", "core_siblings_list": "0-3"}
        files |= {
            f"sys/devices/system/cpu/cpu{core}/topology/{name}": text for name, text in topology.items()
        }
    files["proc/cpuinfo"] = "".join(_CPU.format(core=core) for core in range(4))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return root


def _wheels(folder: Path, packages: tuple[str, ...]) -> Path:
    if not folder.exists():
        platforms = [f"--platform=manylinux_2_{minor}_aarch64" for minor in range(17, 37)]
        options = (
            "--quiet",
            "--no-warn-conflicts",
            "--python-version=3.11",
            "--only-binary=:all:",
            "--platform=manylinux2014_aarch64",
        )
        subprocess.run(
            [sys.executable, "-m", "pip", "install", *options, *platforms, "--target", folder, *packages],
            check=True,
        )
    return folder


def _pupils(python: list[str], libraries: list[Path], frames: Path) -> Any:
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_CORETYPE"}
    environment["PYTHONPATH"] = os.pathsep.join(map(str, [ROOT, *libraries]))
    done = subprocess.run(
        [*python, "-m", "bench.arm_worker", frames], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise PupildError(f"{python[0]} failed: {done.stderr[-500:]}")
    return json.loads(done.stdout)
