"""Signs that a face is a person's: it moves, glances or blinks, and no screen surrounds it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Image
from edge.vision.crop import shrink
from edge.vision.follower import Face
from edge.vision.place import Place
from edge.vision.refiner import Reading
from edge.vision.thresholds import Thresholds

_BEZEL_PICTURE_PX = 480
_MOST_MOVE = 3


class _Lid:
    """One eye's closures. Each eye has its own, since some people can close only one."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._limits = thresholds
        self.shut: bool | None = None
        self.closures, self._open_gap = 0, 0.0
        self._shut_s = self._reopened_s = -math.inf

    def update(self, eye: Reading, time_s: float) -> bool:
        """Whether the lid has just closed or opened."""
        limits, was_shut = self._limits, self.shut
        if not was_shut and time_s - self._reopened_s > limits.claim_gap_s:
            self.closures = 0
        gap = abs(eye.upper - eye.lower) / abs(eye.outer - eye.inner)
        fallen = gap < limits.fallen * self._open_gap
        if eye.closed_logit > (limits.fallen_logit if fallen else limits.shut_logit):
            self.shut = True
        elif eye.closed_logit < limits.open_logit:
            self.shut, self._open_gap = False, max(gap, 0.9 * self._open_gap)
        if was_shut is None or self.shut == was_shut:
            return False
        shortest_s, longest_s = limits.claim_closure_s
        if self.shut:
            self._shut_s = time_s
        elif shortest_s <= time_s - self._shut_s <= longest_s:
            self.closures, self._reopened_s = self.closures + 1, time_s
        return True


class _Posture(NamedTuple):
    """One eye stands for both while the other is unseen."""

    first: complex
    last: complex
    pupils: complex
    """From the eyes' centres."""
    gaze: complex


class Life:
    def __init__(self, thresholds: Thresholds) -> None:
        self._limits = thresholds
        self.stirred = False
        """Whether there has been any sign of life."""
        self.still_s = 0.0
        """How long the open eyes have been watched since the last sign."""
        self._lids = _Lid(thresholds), _Lid(thresholds)
        self._rest: _Posture | None = None
        self._move = self._moved_s = 0.0
        self._clear_s = -math.inf

    @property
    def alive(self) -> bool | None:
        if self.stirred:
            return self.still_s < self._limits.lifeless_again_s
        return None if self.still_s < self._limits.lifeless_s else False

    @property
    def closures(self) -> int:
        """Deliberate closures in the run of them that is under way."""
        return max(self._lids[0].closures, self._lids[1].closures)

    def forget_closures(self) -> None:
        for lid in self._lids:
            lid.closures = 0

    def stir(self) -> None:
        self.stirred, self.still_s = True, 0.0

    def uncovered(self, time_s: float) -> None:
        """The face is back in view. Whatever hid it may yet be shifting the eyes' points."""
        self._clear_s = time_s + self._limits.uncovering_s

    def update(self, face: Face, time_s: float, elapsed_s: float) -> None:
        limits = self._limits
        eyes = [eye for eye in face.readings if eye and eye.eye_logit > limits.placed_logit]
        if not eyes:
            return
        for lid, eye in zip(self._lids, face.readings, strict=True):
            if eye and eye.clear and lid.update(eye, time_s):
                self.stir()
        asleep = self.stirred and self._lids[0].shut and self._lids[1].shut
        self.still_s = 0.0 if asleep else self.still_s + elapsed_s
        first, last = eyes[0].centre, eyes[-1].centre
        now = _Posture(
            first, last, (eyes[0].pupil - first + eyes[-1].pupil - last) / 2, complex(*face.pose.gaze)
        )
        rest = self._rest
        if rest is None or time_s < self._clear_s or (first == last) != (rest.first == rest.last):
            self._rest = rest = now
        size = abs(face.across)
        move = max(
            min(abs(first - rest.first), abs(last - rest.last))
            / max(limits.moved_sizes * size, limits.moved_px),
            abs(now.pupils - rest.pupils) / max(limits.glanced_sizes * size, limits.glanced_px),
            abs(now.gaze - rest.gaze) / limits.glanced_tangent,
        )
        # The first sight of a move counts for no time, since it may be a single misreading.
        self._moved_s = self._moved_s + elapsed_s * min(move, self._move, _MOST_MOVE) if move > 1 else 0.0
        self._move = move if move > 1 else 0.0
        if self._moved_s >= limits.moved_for_s:
            self.stir()
            self._rest, self._moved_s = now, 0.0


def find_bezel(image: Image, place: Place, thresholds: Thresholds) -> complex | None:
    """The middle of a dark-edged rectangle that holds the face and lies wholly in the frame, if any does."""
    height, width = image.shape[:2]
    scale = min(1.0, _BEZEL_PICTURE_PX / max(height, width))
    small = shrink(image, (max(1, round(width * scale)), max(1, round(height * scale))))
    eyes, least_px = place.centre * scale, 2.5 * place.size * scale
    for level in thresholds.bezel_levels:
        dark = (small <= level).view(np.uint8)
        for outline in cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, across, down = box = cv2.boundingRect(outline)
            if (
                min(across, down) > least_px
                and 0 < left < small.shape[1] - across
                and 0 < top < small.shape[0] - down
                and cv2.pointPolygonTest(outline, (eyes.real, eyes.imag), False) > 0
                and _share_around(dark, box, round(place.size * scale)) < thresholds.bezel_surround
            ):
                middle, sides, _ = cv2.minAreaRect(outline)
                if cv2.contourArea(outline) > thresholds.bezel_fill * sides[0] * sides[1]:
                    return complex(*middle) / scale
    return None


def _share_around(mask: Image, box: Sequence[int], margin: int) -> float:
    """How much of the line that runs `margin` outside a box is set."""
    left, top, width, height = box
    wider = mask[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    return float(np.concatenate([wider[0], wider[-1], wider[:, 0], wider[:, -1]]).mean())
