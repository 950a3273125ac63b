"""Which of a source's frames show something new, and whether the camera can see at all."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np

from edge.arrays import Image
from edge.sources.frame import NO_PICTURE, Frame


@dataclass(frozen=True)
class ScreeningLimits:
    blank_spread: int = 8
    """A picture is blank if its lightest and darkest parts are no more levels apart than this."""
    noisiest: float = 20
    """The standard deviation of levels above which a picture has more in it than noise."""
    covered_after_s: float = 3.0
    """Longer than a hand takes to pass, or the exposure to follow a lamp being put out."""
    encoder_mean: float = 0.1
    encoder_peak: int = 5
    """The change in levels that an encoder makes to a frozen picture. A person at rest soon makes more."""
    still_room_s: float = 300.0
    """An encoder repeats a still room exactly, but a key frame brings new noise well within this time."""
    face_s: float = 0.5
    """A picture is taken to hold a face if one was found in a frame this much older, or in any later one."""
    unlit_share: float = 0.5
    """Of a lit frame's level. No lamp and no automatic exposure goes up and down so far in two frames."""


LIMITS = ScreeningLimits()


class Screening:
    """Withholds repeats, and the dark frames of an infrared camera that lights every other one.

    From a video encoder, a repeat with no face in it is a still room, and passes.
    """

    def __init__(self, frozen_after_s: float, limits: ScreeningLimits = LIMITS) -> None:
        self._frozen_after_s = frozen_after_s
        self._limits = limits
        self._levels: deque[float] = deque(maxlen=4)
        self.last = NO_PICTURE
        """The last picture that passed."""
        self._new_s = self._face_s = -math.inf
        self._blank_since_s = math.inf
        self.state: Literal["ok", "frozen", "covered"] = "ok"
        self.flashing = False
        self._repeats = 0

    def passes(self, frame: Frame) -> bool:
        mean, deviation = cv2.meanStdDev(_rows(frame.image))
        if self._is_unlit(mean.item(0)):
            return False
        if deviation.item(0) < self._limits.noisiest and _spread(frame.image) <= self._limits.blank_spread:
            # Black has no noise, so it repeats; and it passes, so that the tracker can say `too_dark`.
            self._blank_since_s = min(self._blank_since_s, frame.time_s)
        else:
            self._blank_since_s = math.inf
            still_room = frame.lossy and self._face_s < self._new_s - self._limits.face_s
            if not frame.may_repeat and is_repeat(
                frame.image, self.last, lossy=frame.lossy and not still_room
            ):
                limit_s = self._limits.still_room_s if still_room else self._frozen_after_s
                self._repeats += 1
                if self._repeats > 1 and frame.time_s - self._new_s >= limit_s:
                    self.state = "frozen"
                return still_room
        self.last, self._new_s, self._repeats = frame.image, frame.time_s, 0
        self.state = "covered" if frame.time_s - self._blank_since_s >= self._limits.covered_after_s else "ok"
        return True

    def saw_face(self, time_s: float, *, may_select: bool = True) -> None:
        """A picture in which a face was found is not blank, however faint it is."""
        self._blank_since_s = math.inf
        if may_select:
            self._face_s = time_s

    def _is_unlit(self, level: float) -> bool:
        share, levels = self._limits.unlit_share, self._levels
        level += 2  # Near black, noise alone doubles and halves.
        self.flashing = any(before < share * after for before, after in pairwise(levels))
        unlit = self.flashing and level < share * max(levels[-1], levels[-2])
        levels.append(level)
        return unlit


def is_repeat(image: Image, last: Image, *, lossy: bool = False) -> bool:
    """Whether a picture is the last one again, or if `lossy`, differs only as an encoder would make it."""
    peak = LIMITS.encoder_peak if lossy else 0
    return (
        image.shape == last.shape
        and cv2.norm(_rows(image), _rows(last), cv2.NORM_INF) <= peak  # This settles it for a live camera.
        and cv2.norm(image, last, cv2.NORM_INF) <= peak
        and (not lossy or cv2.norm(image, last, cv2.NORM_L1) <= LIMITS.encoder_mean * image.size)
    )


def _rows(image: Image) -> Image:
    """Eight rows stand for the picture in what is done to every frame."""
    return image[len(image) // 16 :: len(image) // 8 or 1]


def _spread(image: Image) -> int:
    """From the darkest to the lightest of 8 × 6 parts, each the mean of enough pixels to lose the noise."""
    points = cv2.resize(image, (64, 48), interpolation=cv2.INTER_NEAREST)
    return int(np.ptp(cv2.resize(points, (8, 6), interpolation=cv2.INTER_AREA)))
