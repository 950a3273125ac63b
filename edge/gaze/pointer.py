"""The filtered screen point, calibrated or not, and whether it is good enough to select with."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from edge.gaze import limits
from edge.gaze.calibration import Calibration
from edge.gaze.closure import is_clear
from edge.gaze.geometry import TYPICAL_WIDTHS, Face, Pose, Screen, measure, typical_direction
from edge.gaze.looks import Eyes, eyes_for, middle, shape_of
from edge.gaze.one_euro import OneEuro
from edge.gaze.settings import GazeSettings
from edge.sample import EyeChoice, Sample

_HANDOVER_SAMPLES = 8


class Aim(NamedTuple):
    point: complex | None
    calibrated: bool
    sure: bool


class _Anyone:
    """Stands in for a calibration, by taking each face for a typical one."""

    widths = TYPICAL_WIDTHS

    def __init__(self, settings: GazeSettings, eye: EyeChoice) -> None:
        self._screen = Screen(settings)
        self.eyes = eyes_for(eye)

    def by(self, eyes: Eyes, face: Face) -> complex | None:
        shape = shape_of(face, eyes)
        return self._screen.point(typical_direction(shape, face.pose), face.pose) if shape else None


class Pointer:
    """Follows one face at a time. `in_place` says whether that is where the calibration was made."""

    def __init__(self, settings: GazeSettings, eye: EyeChoice, calibration: Calibration | None) -> None:
        self._anyone = _Anyone(settings, eye)
        self._calibration = calibration
        self._needs_both = eye == "both"
        self.reset()

    def reset(self) -> None:
        self.in_place: bool | None = None
        self._filter = OneEuro()
        self._recent: deque[tuple[Sample, complex]] = deque(maxlen=_HANDOVER_SAMPLES)
        self._source: tuple[Eyes, bool, bool] | None = None
        self._offset = 0j

    def update(self, sample: Sample, *, blinking: bool) -> Aim:
        calibration = self._calibration
        face = measure(sample, (calibration or self._anyone).widths)
        if face and calibration and (near := _is_near(face.pose, calibration.home)) != self.in_place:
            self.reset()
            self.in_place = near
        if self.in_place is False:
            calibration = None
        model = calibration or self._anyone
        if face and not blinking:
            for eyes in model.eyes:
                if (point := model.by(eyes, face)) is not None:
                    point = self._filter(self._without_jump(point, model, eyes, sample), sample.time_s)
                    sure = calibration is not None and self._is_sure(calibration, eyes, face, sample)
                    return Aim(point, calibration is not None, sure)
        return Aim(None, calibration is not None, False)

    def _without_jump(
        self, point: complex, model: Calibration | _Anyone, eyes: Eyes, sample: Sample
    ) -> complex:
        """When an eye drops out, shift the other by how far it has lately been from the two together."""
        source = eyes, sample.left is None, sample.right is None
        if source == (model.eyes[0], False, False):
            self._recent.append((sample, point))
            self._offset = 0j
        elif source != self._source:
            gaps = []
            for past, best in self._recent:
                alike = replace(past, left=sample.left and past.left, right=sample.right and past.right)
                if (face := measure(alike, model.widths)) and (alone := model.by(eyes, face)) is not None:
                    gaps.append(best - alone)
            self._offset = middle(gaps) if gaps else 0j
        self._source = source
        return point + self._offset

    def _is_sure(self, calibration: Calibration, eyes: Eyes, face: Face, sample: Sample) -> bool:
        if eyes == "both":
            return (
                is_clear(sample.left, sample.head)
                and is_clear(sample.right, sample.head)
                and abs((face.squint or 0) - calibration.squint) < limits.SQUINT_MM
            )
        worst = max(limits.WEAK_EYE_ERRORS * calibration.error, limits.WEAK_EYE_ERROR)
        eye = sample.left if eyes == "left" else sample.right
        return not self._needs_both and is_clear(eye, sample.head) and calibration.error_by(eyes) <= worst


def _is_near(pose: Pose, home: Pose) -> bool:
    size = abs(home.across)
    return (
        1 / limits.PLACE_SIZE < abs(pose.across) / size < limits.PLACE_SIZE
        and abs(pose.centre - home.centre) < limits.PLACE_SHIFT * size
    )
