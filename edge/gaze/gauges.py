"""The three ways in which a run tells where the person points."""

from functools import partial

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import clipped, times
from edge.gaze.calibration import Calibration, choose
from edge.gaze.collector import Gauge
from edge.gaze.geometry import Direction, Features, eyes_for, guessed_direction, measure
from edge.gaze.head import head_point, turn_of
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.preferences import Preferences

_MOST_NOISE = 0.12 + 0.15j
"""However small the screen, a check's targets must be told apart."""


def by_guess(preferences: Preferences, settings: GazeSettings) -> Gauge:
    """For a calibration, which must not lean on the one that it may replace."""
    screen = Screen.of(settings.screen)
    choices = eyes_for(preferences.eye)[: 1 if preferences.eye == "both" else None]

    def point(face: Features) -> ScreenPoint | None:
        if (chosen := choose(choices, face, None)) is None:
            return None
        eyes, sight = chosen
        return screen.point(
            guessed_direction(sight if eyes == "both" else sight._replace(gaze=None)), face.pose
        )

    return Gauge(point, lambda face: screen.extent(THRESHOLDS.same_look, face.pose))


def by_calibration(calibration: Calibration) -> Gauge:
    screen = calibration.mapping.screen
    return Gauge(
        calibration.point_of,
        lambda face: clipped(screen.extent(THRESHOLDS.same_look, face.pose), _MOST_NOISE),
        partial(measure, build=calibration.build),
        calibration.axes,
        calibrated=True,
    )


def by_head(preferences: Preferences, rest: Direction) -> Gauge:
    """It needs an open eye, so that sleep passes no check."""
    noise = preferences.head_gain * times(THRESHOLDS.head_screens, THRESHOLDS.angle_noise * (1 + 1j))
    return Gauge(
        lambda face: head_point(turn_of(face.pose), rest, preferences) if face.left or face.right else None,
        lambda _: noise,
    )
