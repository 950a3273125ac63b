"""A calibration that the first release made of a real face, against that release run from the history."""

import subprocess
import sys

import cv2
import msgspec
import numpy as np
import pytest

from bench.rig.daemon import ROOT
from edge import Calibration, Sample, Tracker
from edge.sample import Expected

RELEASE = "50214e9"
TRACK = """
import sys, cv2, msgspec, edge
tracker = edge.Tracker()
for path in sys.argv[1:]:
    tracker.reset()
    print(msgspec.json.encode(tracker.process(cv2.imread(path), 0.0), enc_hook=float).decode())
"""


def test_it_points_where_it_did_in_the_same_pictures(shared_data, tmp_path):
    paths = [shared_data / f"targets36/{dot}__{turn}.jpg" for turn in range(1, 6) for dot in range(1, 37)]
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
    if archive.returncode or not paths[0].exists():
        pytest.skip("needs the 36 targets, and the repository's history")
    subprocess.run(["tar", "x"], cwd=tmp_path, input=archive.stdout, check=True)
    lines = subprocess.check_output([sys.executable, "-c", TRACK, *paths], cwd=tmp_path).splitlines()
    before = [msgspec.json.decode(line, type=Sample) for line in lines]
    fitted = Calibration.fit(before, [(dot % 6 / 5, dot // 6 / 5) for dot in range(36)] * 5)
    assert fitted.first_models
    tracker, moves = Tracker(), []
    tracker.expect(Expected(first_models=True))
    for path, old in zip(paths, before, strict=True):
        tracker.reset()
        moves.append(np.subtract(fitted.point(tracker.process(cv2.imread(path), 0.0)), fitted.point(old)))
    assert np.hypot(*np.median(moves, axis=0)) <= 0.01
