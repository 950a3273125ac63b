"""The screen as a face sees it: from directions of gaze to points on it, and back."""

import math
from typing import NamedTuple, Self

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import over
from edge.gaze.geometry import EYE_DISTANCE_MM, Direction, Pose
from edge.gaze.settings import ScreenSettings
from edge.gaze.thresholds import PerAxis


class Screen(NamedTuple):
    size_mm: PerAxis
    camera: ScreenPoint
    filling_mm: float
    """The distance at which the eyes would span the frame."""

    @classmethod
    def of(cls, settings: ScreenSettings) -> Self:
        return cls(
            complex(settings.width_mm, settings.height_mm),
            complex(settings.camera_x, settings.camera_y),
            EYE_DISTANCE_MM / 2 / math.tan(math.radians(settings.fov_deg) / 2),
        )

    def point(self, direction: Direction, pose: Pose) -> ScreenPoint:
        return self.camera + over(direction * self.reach_mm(pose), self.size_mm)

    def direction(self, point: ScreenPoint, pose: Pose) -> Direction:
        offset, size = point - self.camera, self.size_mm
        return complex(offset.real * size.real, offset.imag * size.imag) / self.reach_mm(pose)

    def extent(self, angles: PerAxis, pose: Pose) -> PerAxis:
        """What errors along the face's own axes come to on the screen's."""
        reach = self.reach_mm(pose)
        across, down = angles.real * reach, angles.imag * 1j * reach
        spread_mm = complex(math.hypot(across.real, down.real), math.hypot(across.imag, down.imag))
        return over(spread_mm, self.size_mm)

    def reach_mm(self, pose: Pose) -> complex:
        """The face's distance, turned by its roll."""
        return self.filling_mm / pose.across.conjugate()
