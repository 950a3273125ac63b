"""An emulated Pi 4: Debian's arm64 Python and the real aarch64 wheels, on qemu's Cortex-A72."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.peer import ROOT
from edge.errors import PupildError

_HERE = Path(__file__).parent
_QEMU = "qemu-aarch64"
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
STACKS = {
    "current": tuple(_PROJECT["dependencies"]),
    "oldest": ("tflite-runtime==2.14.0", "numpy==1.24.*", "opencv-python-headless==4.11.*", "msgspec"),
    "mediapipe": ("mediapipe==0.10.18", "paho-mqtt"),  # The last release with an aarch64 wheel.
    "headless": ("opencv-python-headless==4.11.*", "numpy<2"),  # MediaPipe's own OpenCV needs OpenGL.
}
_CPU = """processor\t: {core}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


class Machine:
    """`cache` keeps the root and the wheels from run to run, and `scratch` is an empty folder."""

    def __init__(self, cache: Path, scratch: Path) -> None:
        if not all(map(shutil.which, (_QEMU, "mmdebstrap", "gcc"))):
            raise PupildError("this needs: sudo apt install qemu-user mmdebstrap gcc")
        self._cache, self.scratch = cache.absolute(), scratch
        self._root, self._plugin = _sysroot(self._cache / "root"), scratch / "count.so"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", _HERE / "count.c", "-o", self._plugin], check=True)

    def run(self, stack: str, program: str, **arguments: object) -> Any:
        """What a function of guest.py returns on the Cortex-A72, with one of the `STACKS` installed."""
        emulator = _QEMU, "-cpu", "cortex-a72", "-L", self._root, "-plugin", self._plugin
        python = "taskset", "-c", str(max(os.sched_getaffinity(0))), *emulator, self._root / "usr/bin/python3"
        stacks = ("headless", stack) if stack == "mediapipe" else (stack,)
        return self._run(python, [_wheels(self._cache / it, STACKS[it]) for it in stacks], program, arguments)

    def run_natively(self, program: str, **arguments: object) -> Any:
        """As `run`, but on this machine's own processor, where nothing is counted."""
        return self._run([sys.executable], [], program, arguments)

    def _run(
        self, python: Sequence[str | Path], libraries: list[Path], program: str, arguments: object
    ) -> Any:
        environment = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *libraries])),
            "PYTHONSAFEPATH": "1",
            "PYTHONHASHSEED": "0",
            "MPLCONFIGDIR": str(self._cache / "matplotlib"),  # MediaPipe imports it.
            "COUNTS_FILE": str(self.scratch / "counts"),
        }
        command = *python, _HERE / "guest.py", program, json.dumps(arguments, default=str)
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise PupildError(f"{program} failed: {done.stderr[-1500:]}")
        return json.loads(done.stdout)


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
