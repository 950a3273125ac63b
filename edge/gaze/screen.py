"""The screen as a face sees it: from directions of gaze to points on it, and back."""

import math
from typing import NamedTuple, Self

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import over, times
from edge.gaze.geometry import EYE_DISTANCE_MM, Direction, Pose
from edge.gaze.settings import ScreenSettings
from edge.gaze.thresholds import PerAxis

_MOST_SLANT = 0.3
"""A look that all but misses the screen's plane still gives a finite point."""


class Screen(NamedTuple):
    size_mm: PerAxis
    camera: ScreenPoint
    filling_mm: float
    """The distance at which the eyes would span the frame."""
    size_stated: bool

    @classmethod
    def of(cls, settings: ScreenSettings) -> Self:
        return cls(
            complex(settings.width_mm, settings.height_mm),
            complex(settings.camera_x, settings.camera_y),
            EYE_DISTANCE_MM / 2 / math.tan(math.radians(settings.fov_deg) / 2),
            settings.size_stated,
        )

    def point(self, direction: Direction, pose: Pose) -> ScreenPoint:
        aside, stretch = self._aside(pose)
        offset_mm = direction * (reach_mm := self.reach_mm(pose))
        along_mm = _dot(offset_mm, aside)
        offset_mm += aside * along_mm / (1 + stretch)
        offset_mm *= stretch / max(1 + along_mm / abs(reach_mm), _MOST_SLANT)
        return self.camera + over(offset_mm, self.size_mm)

    def direction(self, point: ScreenPoint, pose: Pose) -> Direction:
        aside, stretch = self._aside(pose)
        offset_mm, reach_mm = times(point - self.camera, self.size_mm) / stretch, self.reach_mm(pose)
        offset_mm -= aside * _dot(offset_mm, aside) / (stretch * (1 + stretch))
        return offset_mm / max(1 - _dot(offset_mm, aside) / abs(reach_mm), _MOST_SLANT) / reach_mm

    def extent(self, angles: PerAxis, pose: Pose) -> PerAxis:
        """What errors along the face's own axes come to on the screen's."""
        reach = self.reach_mm(pose)
        across, down = angles.real * reach, angles.imag * 1j * reach
        spread_mm = complex(math.hypot(across.real, down.real), math.hypot(across.imag, down.imag))
        return over(spread_mm, self.size_mm)

    def reach_mm(self, pose: Pose) -> complex:
        """The face's distance, turned by its roll."""
        return self.filling_mm / pose.across.conjugate()

    def _aside(self, pose: Pose) -> tuple[complex, float]:
        """The tangent of the face's angle from the camera's axis, and its secant."""
        aside = pose.centre * (EYE_DISTANCE_MM / self.filling_mm)
        return aside, math.hypot(1, aside.real, aside.imag)


def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag
