"""What a calibration is good for, and what would most improve it."""

import math
from itertools import pairwise
from statistics import fmean, median
from typing import Literal

import numpy as np

from edge.gaze.axes import pair
from edge.gaze.calibration import Calibration
from edge.gaze.mapping import movement
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.state import Report, TargetReport

_DIGITS = 4
_MUCH_LOSS, _FEW_PIXELS, _OBLIQUE_DEG = 0.25, 90, 25
ADVICE = {
    "state_screen": "One target cannot show the screen's size. State it, or use two targets or more.",
    "redo_targets": "Redo the targets that were missed.",
    "clear_view": "The eyes were often hidden or shut. Light the face evenly, with no glare on glasses.",
    "face_camera": "The face is turned well away from the camera. Move the camera to where the face points.",
    "more_targets": "Calibrate on nine targets or more.",
    "move_closer": "Bring the camera closer, so that the face fills more of the picture.",
    "move_head": "Add the step in which you look at the target and move your head.",
    "add_sitting": "Calibrate again on another day, and add it to this profile.",
}


def followed(calibration: Calibration) -> bool:
    """Whether the eyes went with the targets at all. If not, the calibration must not be used."""
    mapping, targets = calibration.mapping, calibration.targets
    near = mapping.full or all(target.error < THRESHOLDS.worst_error for target in targets)
    moved = len(targets) == 1 or movement(mapping.seen) > THRESHOLDS.same_look.real / 2
    return bool(calibration.axes) and near and moved


def assess(calibration: Calibration, settings: GazeSettings) -> Report:
    """The held-out errors give the grid, and the two give the verdict. Degrees need the screen's size."""
    errors, grid = calibration.mapping.errors, calibration.grid
    loss = fmean(look.lost for look in calibration.looks)
    quality: Literal["good", "usable", "poor"] = "poor"
    if followed(calibration) and calibration.error <= THRESHOLDS.worst_error and grid.columns * grid.rows > 1:
        quality = "good" if grid.columns >= 4 and grid.rows >= 3 else "usable"
    advice = _advice(calibration, settings, loss, good=quality == "good")
    accuracy_deg, precision_deg = _degrees(calibration) if settings.screen_stated else (None, None)
    return Report(
        round(calibration.error, _DIGITS),
        round(errors.real, _DIGITS),
        round(errors.imag, _DIGITS),
        calibration.eyes[0],
        tuple(
            TargetReport(
                it.x,
                it.y,
                round(it.error, _DIGITS),
                (round(it.point[0], _DIGITS), round(it.point[1], _DIGITS)),
                it.used,
            )
            for it in calibration.targets
        ),
        quality,
        grid,
        advice,
        ADVICE[advice] if advice else None,
        accuracy_deg,
        precision_deg,
        round(loss, _DIGITS),
    )


def _advice(calibration: Calibration, settings: GazeSettings, loss: float, *, good: bool) -> str | None:
    """The first that applies. A good result is advised only on how to make it last."""
    home = calibration.mapping.home
    frame_px = max(max(it.width, it.height) for look in calibration.looks for it in look.samples)
    applies = {
        "state_screen": len(calibration.targets) == 1 and not settings.screen_stated,
        "redo_targets": not all(target.used for target in calibration.targets),
        "clear_view": not good and loss > _MUCH_LOSS,
        "face_camera": not good and abs(home.facing) > math.sin(math.radians(_OBLIQUE_DEG)),
        "more_targets": not good and len(calibration.targets) < 9,
        "move_closer": not good and abs(home.across) * frame_px < _FEW_PIXELS,
        "move_head": not any(look.moving for sitting in calibration.sittings for look in sitting),
        "add_sitting": not good,
    }
    return next((word for word in ADVICE if applies[word]), None)


def _degrees(calibration: Calibration) -> tuple[float | None, float | None]:
    """Accuracy is the median held-out miss, and precision the RMS step within a look, unfiltered."""
    screen, home = Screen.of(calibration.screen), calibration.mapping.home

    def angle_deg(*points: complex) -> float:
        a, b = (np.array([*pair(screen.direction(point, home)), 1]) for point in points)
        return math.degrees(math.atan2(np.linalg.norm(np.cross(a, b)), a @ b))

    steps = []
    for look in calibration.looks:
        points = [
            complex(*point) for point in map(calibration.point, look.samples) if point and not look.moving
        ]
        steps += [angle_deg(before, after) ** 2 for before, after in pairwise(points)]
    misses = [angle_deg(complex(*it.point), complex(it.x, it.y)) for it in calibration.targets]
    return (
        round(median(misses), 2) if calibration.mapping.full else None,
        round(math.sqrt(fmean(steps)), 2) if steps else None,
    )
