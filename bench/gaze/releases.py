"""Profiles that earlier releases stored, by running those releases from the repository's history."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from bench.gaze.checks import checked, later_pairs, only, recentred
from bench.gaze.error import median_error, misses_in
from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from bench.peer import ROOT
from edge.errors import PupildError
from edge.gaze.calibration import Calibration
from edge.gaze.records import Look
from edge.gaze.settings import GazeSettings
from edge.sample import Sample

RELEASES = {"0.1.0": "50214e9", "0.2.0": "a2d9830"}
_TRACK = """
import sys, cv2, msgspec, edge
tracker = edge.Tracker()
for path in sys.argv[1:]:
    tracker.reset()
    print(msgspec.json.encode(tracker.process(cv2.imread(path), 0.0), enc_hook=float).decode())
"""


def tracked_by(commit: str, paths: Sequence[Path]) -> list[Sample]:
    archive = subprocess.run(
        ["git", "-C", ROOT, "archive", commit, "edge", "models/weights"], capture_output=True
    )
    if archive.returncode:
        raise PupildError(f"the repository's history lacks {commit}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
        command = [sys.executable, "-c", _TRACK, *(str(path.absolute()) for path in paths)]
        lines = subprocess.check_output(command, cwd=folder).splitlines()
    return [msgspec.json.decode(line, type=Sample) for line in lines]


def stored_by(commit: str, sets: Sets, name: str) -> list[Calibration]:
    """Each sitting of a set, as that release measured it."""
    shots = sets.shots(name)
    samples, fits = iter(tracked_by(commit, [path for it in shots for path in it.paths])), []
    for person, paths, targets in shots:
        sitting = Sitting(person, [next(samples) for _ in paths], targets)
        looks = tuple(Look(*dot, tuple(only(sitting, [dot]).samples)) for dot in dict.fromkeys(targets))
        fits.append(Calibration([looks], GazeSettings()))
    return fits


def errors(fits: Sequence[Calibration], sittings: Sequence[Sitting]) -> list[float]:
    """In a later sitting: as it opens, after a recentre, and after a check."""
    misses = []
    for index, sitting, dots in later_pairs(sittings):
        fit, rest = fits[index], only(sitting, dots, keep=False)
        mended = fit, recentred(fit, sitting, dots[-1]), checked(fit, sitting) or fit
        misses.append([misses_in(rest, it) for it in mended])
    return list(map(median_error, np.concatenate(misses, axis=1)))


def upgrades(sets: Sets) -> str:
    """A profile that each release stored, in a later sitting that today's networks measure."""
    rows = []
    for name, sittings in (("phone", sets.phone), ("targets36", sets.targets36)):
        fits = {release: stored_by(commit, sets, name) for release, commit in RELEASES.items()}
        fits["today"] = [Calibration.fit(it.samples, it.targets) for it in sittings]
        rows += [(name, by, *(f"{it:.3f}" for it in errors(its, sittings))) for by, its in fits.items()]
    return table(("Set", "Stored by", "As it opens", "After a recentre", "After a check"), rows)
