"""What a calibration is good for, and what would most improve it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Literal

import numpy as np

from edge.gaze.axes import middle, pair, sizes
from edge.gaze.calibration import Calibration
from edge.gaze.mapping import movement
from edge.gaze.records import Look
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.state import Grid, Report, TargetReport

_DIGITS = 4
ADVICE = {
    "state_screen": "One target cannot show the screen's size. State it, or use two targets or more.",
    "redo_targets": "Redo the targets that were missed.",
    "clear_view": "The eyes were often hidden or shut. Light the face evenly, with no glare on glasses.",
    "face_camera": "The face is turned well away from the camera. Move the camera to where the face points.",
    "more_targets": "Calibrate on nine targets or more.",
    "move_closer": "Bring the camera closer, so that the face fills more of the picture.",
    "move_head": "Add the step in which you look at the dot and move your head.",
    "add_sitting": "Calibrate again on another day, and add it to this profile.",
}


def grid_for(errors: PerAxis) -> Grid:
    """The most buttons that median errors of this size support. This is the only rule for a button's size."""
    least = 1 / THRESHOLDS.most_buttons
    return Grid(*(max(int(1 / max(THRESHOLDS.button_errors * error, least)), 1) for error in pair(errors)))


def refusal(calibration: Calibration) -> str | None:
    """Why it should not be used at all."""
    points = [complex(target.x, target.y) for target in calibration.targets]
    centre = middle(points)
    if len(points) == 1:
        return None
    if calibration.mapping.full:
        chance = THRESHOLDS.chance_share * median(abs(point - centre) for point in points)
        if calibration.error < min(chance, THRESHOLDS.worst_error):
            return None
        return (
            f"the eyes did not follow the targets well enough: the held-out error is {calibration.error:.2f}"
        )
    followed = all(target.error < THRESHOLDS.worst_error for target in calibration.targets)
    if followed and movement(calibration.mapping.seen) > THRESHOLDS.least_movement:
        return None
    return "the eyes did not follow the targets"


def assess(calibration: Calibration, settings: GazeSettings, checks: Sequence[Look] = ()) -> Report:
    """`checks` are looks at fresh targets. Degrees are given only if the screen's size is stated."""
    errors, looks = calibration.mapping.errors, calibration.looks
    grid, loss = grid_for(_checked(calibration, checks)), fmean(look.lost for look in looks)
    quality: Literal["good", "usable", "poor"] = "poor"
    if not refusal(calibration) and grid.columns * grid.rows >= 3:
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


def _checked(calibration: Calibration, checks: Sequence[Look]) -> PerAxis:
    """The errors to judge by. With few targets, those held out say little, and the checks stand alone."""
    misses = [sizes(miss) for look in checks if (miss := calibration.miss(look)) is not None]
    if len(misses) < THRESHOLDS.fewest_checks:
        return calibration.mapping.errors
    if len(calibration.targets) <= THRESHOLDS.full_targets:
        return middle(misses)
    return (middle(misses) + calibration.mapping.errors) / 2


def _advice(calibration: Calibration, settings: GazeSettings, loss: float, *, good: bool) -> str | None:
    """The first that applies. A good result is advised only on how to make it last."""
    home = calibration.mapping.home
    frame_px = max(max(it.width, it.height) for look in calibration.looks for it in look.samples)
    applies = {
        "state_screen": len(calibration.targets) == 1 and not settings.screen_stated,
        "redo_targets": not all(target.used for target in calibration.targets),
        "clear_view": not good and loss > THRESHOLDS.much_loss,
        "face_camera": not good and abs(home.facing) > math.sin(math.radians(THRESHOLDS.oblique_deg)),
        "more_targets": not good and len(calibration.targets) < 9,
        "move_closer": not good and abs(home.across) * frame_px < THRESHOLDS.few_pixels,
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
