"""A profile with its calibration."""

from typing import NamedTuple

from msgspec.structs import replace

from edge.gaze.calibration import Calibration
from edge.gaze.settings import GazeSettings
from edge.protocol.responses import RequestError
from edge.storage.records import Profile


class User(NamedTuple):
    """A profile and its fit. One without a name lives only in memory."""

    profile: Profile
    calibration: Calibration | None = None

    @property
    def name(self) -> str | None:
        return self.profile.name


def fit(profile: Profile, settings: GazeSettings) -> User:
    """Slow. Raises RequestError if the measurements give no calibration."""
    if not profile.all_sittings:
        return User(profile)
    try:
        if min(profile.view.frame_wh or (0,)) <= 0:
            raise ValueError("its measurements have no size")
        calibration = Calibration(profile.all_sittings, settings, profile.preferences.eye)
    except (ValueError, ArithmeticError) as error:
        raise RequestError(str(error)) from error
    if len(calibration.sittings) < len(profile.all_sittings):
        profile = profile.measured(calibration.sittings, profile.learnt)
    return User(replace(profile, error=round(calibration.error, 4), screen=settings.screen), calibration)
