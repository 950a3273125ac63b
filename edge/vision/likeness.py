"""Whether a face looks like one that was seen a little earlier.

A view is the face's fine shading at 36×36 pixels, which light hardly changes and a turn of the head
does. Views stay in memory, and nothing that is made from them leaves the tracker.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.vision import thresholds as limits
from edge.vision.crop import Window, cut
from edge.vision.follower import Face

_SIDE_PX = 36
_SPAN_SIZES = 2.55
_DROP_SIZES = 0.27
_FAINT_LEVELS = 2
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 8)


class Verdict(IntEnum):
    """In order of how much it says for a match."""

    UNSURE = 0
    """No view is near this pose, so a poor match says little."""
    UNLIKE = 1
    """Far from every view, though one has this pose."""
    DIFFERENT = 2
    SAME = 3


class Appearance(NamedTuple):
    halves: Floats
    """Unit vectors of the upper and the lower half, since a hand, a mask or glasses spare one."""
    pose_deg: complex

    @classmethod
    def of(cls, image: Image, face: Face) -> "Appearance | None":
        """None if no eye is clear, or the picture is too faint."""
        if not any(eye and eye.clear for eye in face.readings):
            return None
        across = face.across / abs(face.across) * face.size
        centre = (face.eyes[0] + face.eyes[1]) / 2 + across * _DROP_SIZES * 1j
        crop = cut(image, Window(centre, across * _SPAN_SIZES / _SIDE_PX, (_SIDE_PX, _SIDE_PX)))
        if cv2.meanStdDev(crop)[1].item() < _FAINT_LEVELS:
            return None
        levels = cv2.LUT(crop, _LOG_LEVELS)
        detail = cv2.GaussianBlur(levels, (5, 5), 0.8) - cv2.blur(levels, (7, 7))
        contrast = np.sqrt(np.abs(cv2.blur(detail * detail, (13, 13))))
        halves = (detail / (contrast + 0.3 * cv2.mean(contrast)[0] + 1e-6)).reshape(2, -1)
        halves /= np.sqrt((halves * halves).sum(axis=1, keepdims=True)) + 1e-6
        return cls(halves, complex(face.pose.yaw_deg, face.pose.pitch_deg))

    def match(self, other: "Appearance") -> float:
        """The correlation of the two as wholes."""
        return float(np.vdot(self.halves, other.halves)) / 2


class Likeness:
    """The most recently useful views of one person."""

    def __init__(self) -> None:
        self._views: list[Appearance] = []

    def __bool__(self) -> bool:
        return bool(self._views)

    def compare(self, seen: Appearance) -> Verdict:
        best_whole = best_half = 0.0
        for view in reversed(self._views):
            upper, lower = np.einsum("ij,ij->i", view.halves, seen.halves).tolist()
            best_whole, best_half = max(best_whole, (upper + lower) / 2), max(best_half, upper, lower)
            if best_whole >= limits.SAME or best_half >= limits.SAME + limits.HALF_MARGIN:
                return Verdict.SAME
        turn_deg = min((abs(view.pose_deg - seen.pose_deg) for view in self._views), default=math.inf)
        if turn_deg > limits.LIKE_POSE_DEG[1]:
            return Verdict.UNSURE
        bar = np.interp(turn_deg, limits.LIKE_POSE_DEG, limits.UNLIKE)
        unlike = best_whole < bar and best_half < limits.UNLIKE[0] + limits.HALF_MARGIN
        return Verdict.UNLIKE if unlike else Verdict.DIFFERENT

    def learn(self, seen: Appearance) -> None:
        for index in reversed(range(len(self._views))):
            if seen.match(self._views[index]) >= limits.NEW_VIEW:
                self._views.append(self._views.pop(index))
                return
        self._views = [*self._views[1 - limits.LIKENESS_VIEWS :], seen]
