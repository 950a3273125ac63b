"""The filtered screen point, calibrated or not, and whether it is good enough to select with."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from edge.gaze import limits
from edge.gaze.calibration import Calibration
from edge.gaze.closure import is_clear
from edge.gaze.geometry import TYPICAL_WIDTHS, Eyes, Pose, Screen, Sight, eyes_for, measure, typical_direction
from edge.gaze.looks import middle
from edge.gaze.one_euro import OneEuro
from edge.gaze.settings import GazeSettings
from edge.sample import EyeChoice, Sample

_HANDOVER_SAMPLES = 8


class Aim(NamedTuple):
    point: complex | None
    calibrated: bool
    sure: bool

    @property
    def reach(self) -> complex:
        return limits.EDGE_REACH if self.calibrated else limits.COARSE_EDGE_REACH


class _Anyone:
    """Stands in for a calibration, by taking each face for a typical one."""

    widths = TYPICAL_WIDTHS

    def __init__(self, settings: GazeSettings, eye: EyeChoice) -> None:
        self._screen = Screen(settings)
        self.eyes = eyes_for(eye)

    def by(self, eyes: Eyes, sight: Sight) -> complex:
        return self._screen.point(typical_direction(sight), sight.pose)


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
        if face and calibration:
            near = _distance(face.pose, calibration.home) < (
                limits.PLACE_RETURN if self.in_place is False else 1
            )
            if near != self.in_place:
                self.reset()
                self.in_place = near
        if self.in_place is False:
            calibration = None
        model = calibration or self._anyone
        if face and not blinking:
            for eyes in model.eyes:
                if sight := face.sight(eyes):
                    point = self._filter(self._without_jump(model, eyes, sight, sample), sample.time_s)
                    sure = calibration is not None and self._is_sure(calibration, eyes, sight, sample)
                    return Aim(point, calibration is not None, sure)
        return Aim(None, calibration is not None, False)

    def _without_jump(
        self, model: Calibration | _Anyone, eyes: Eyes, sight: Sight, sample: Sample
    ) -> complex:
        """When an eye drops out, shift the other by how far it has lately been from the two together."""
        point = model.by(eyes, sight)
        source = eyes, sample.left is None, sample.right is None
        if source == (model.eyes[0], False, False):
            self._recent.append((sample, point))
            self._offset = 0j
        elif source != self._source:
            gaps = []
            for past, best in self._recent:
                alike = replace(past, left=sample.left and past.left, right=sample.right and past.right)
                if (face := measure(alike, model.widths)) and (alone := face.sight(eyes)):
                    gaps.append(best - model.by(eyes, alone))
            self._offset = middle(gaps) if gaps else 0j
        self._source = source
        return point + self._offset

    def _is_sure(self, calibration: Calibration, eyes: Eyes, sight: Sight, sample: Sample) -> bool:
        if eyes == "both":
            return (
                is_clear(sample.left, sample.head)
                and is_clear(sample.right, sample.head)
                and calibration.disagreement_mm(sight) < limits.SQUINT_MM
            )
        worst = max(limits.WEAK_EYE_ERRORS * calibration.error, limits.WEAK_EYE_ERROR)
        eye = sample.left if eyes == "left" else sample.right
        return not self._needs_both and is_clear(eye, sample.head) and calibration.error_by(eyes) <= worst


def _distance(pose: Pose, home: Pose) -> float:
    """From the calibrated size and place, where 1 is as far as a face may select from."""
    size = abs(home.across)
    return max(
        abs(math.log(abs(pose.across) / size, limits.PLACE_SIZE)),
        abs(pose.centre - home.centre) / (limits.PLACE_SHIFT * size),
    )
