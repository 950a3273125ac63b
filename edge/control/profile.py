"""What is stored: a person's profile, and the state that outlives a restart."""

from typing import Literal

import msgspec

from edge.gaze.calibration import Calibration
from edge.gaze.output import Mode
from edge.gaze.settings import GazeSettings, Preferences
from edge.gaze.zones import Zones
from edge.sample import Sample


class Measurement(msgspec.Struct, frozen=True):
    """The samples of one steady look at a target."""

    x: float
    y: float
    samples: tuple[Sample, ...]


class Profile(msgspec.Struct, frozen=True):
    """It keeps measurements and no coefficients, so each release fits it afresh."""

    version: Literal[1]
    camera: str
    """The camera settings under which it was measured."""
    preferences: Preferences
    targets: tuple[Measurement, ...] = ()
    recentre: Measurement | None = None
    error: float | None = None
    """The held-out error when it was last fitted, for listing."""

    def suits(self, camera: str, frame_wh: tuple[int, int] | None) -> bool:
        """Whether the measurements hold under these settings, and at this size of frame if it is known."""
        return all(
            camera == self.camera and frame_wh in (None, (sample.width, sample.height))
            for target in self.targets
            for sample in target.samples[:1]
        )

    def fit(self, settings: GazeSettings) -> Calibration:
        """Raises ValueError when the measurements are too few for the profile's eye."""
        samples = [sample for target in self.targets for sample in target.samples]
        points = [(target.x, target.y) for target in self.targets for _ in target.samples]
        calibration = Calibration.fit(samples, points, eye=self.preferences.eye, settings=settings)
        if look := self.recentre:
            return calibration.recentred(look.samples, (look.x, look.y))
        return calibration


class SavedState(msgspec.Struct, frozen=True):
    version: Literal[1]
    mode: Mode = "active"
    profile: str | None = None
    zones: Zones = ()
    zones_revision: int = 0
