"""The package installs from a checkout made on Windows, and its subscribers need no model."""

import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from bench.rig.daemon import ROOT

TRACKERS_OWN = {"ai-edge-litert", "opencv-python-headless", "simplejpeg"}
WITHOUT_THEM = """
import sys
sys.modules.update(dict.fromkeys(["ai_edge_litert", "tflite_runtime", "cv2", "simplejpeg"]))
from edge.cli import main
sys.exit(main(sys.argv[1:]))
"""


def run_without_the_tracker(*arguments):
    command = [sys.executable, "-c", WITHOUT_THEM, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)


def test_no_file_is_a_symbolic_link():
    files = [
        path for folder in ("edge", "models", "examples", "deploy") for path in (ROOT / folder).rglob("*")
    ]
    assert files
    assert [path for path in files if path.is_symlink()] == []


@pytest.mark.parametrize(
    ("system", "machine", "python", "tracks"),
    [
        ("linux", "aarch64", "3.11", True),
        ("linux", "x86_64", "3.13", True),
        ("darwin", "arm64", "3.12", True),
        ("win32", "AMD64", "3.12", True),
        ("darwin", "x86_64", "3.12", False),
        ("linux", "armv7l", "3.11", False),
        ("linux", "x86_64", "3.15", False),
    ],
)
def test_the_trackers_libraries_are_asked_for_only_where_they_exist(system, machine, python, tracks):
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    place = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    names = {it.name for it in listed if not it.marker or it.marker.evaluate(place)}
    assert names & TRACKERS_OWN == (TRACKERS_OWN if tracks else set())


@pytest.mark.parametrize("command", ["bridge", "desktop", "record", "watch"])
def test_a_subscriber_starts_without_the_trackers_libraries(command):
    done = run_without_the_tracker(command, "--help")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_tracker_says_which_library_it_lacks():
    done = run_without_the_tracker("detect", "photo.jpg")
    assert done.returncode == 1
    assert "is not installed here" in done.stderr and "Traceback" not in done.stderr
