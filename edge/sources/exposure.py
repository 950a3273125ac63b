"""Exposure for the face, where a camera's own metering serves the middle of the picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Image
from edge.sample import Sample


@dataclass(frozen=True)
class ExposureLimits:
    settle_s: float = 0.6
    """libcamera goes 15 to 20% of the way to a new exposure in each frame."""
    good_levels: tuple[float, float] = (85, 165)
    """Within these the exposure is left alone, so that it does not move with each turn of the head."""
    stops_per_doubling: float = 1.3
    """Of the level. The camera's gamma makes it about 2; less comes to rest without overshooting."""
    smallest_step_ev: float = 0.1
    largest_step_ev: float = 1.0
    still_moving_stops: float = 0.1
    """A level that has mended by this much since the last look is left to go on."""
    range_ev: tuple[float, float] = (-5, 3)
    hold_s: float = 5.0
    """A face that is lost for less than this finds its exposure as it left it."""
    brackets_ev: tuple[float, ...] = (0, -2, -4, 2)
    """Tried in turn with no face and part of the picture white: a face in a lamp's beam, or by a window."""
    bracket_s: float = 1.5
    white_level: int = 245
    white_share: float = 0.01
    white_change: float = 0.005
    retry_s: float = 30.0
    """A round that finds nobody is not repeated for this long, unless the white share changes by that."""


LIMITS = ExposureLimits()


class FaceExposure:
    """Gives the stops to add to the camera's automatic exposure."""

    def __init__(self, rotation: int = 0, limits: ExposureLimits = LIMITS) -> None:
        self._turns = -rotation // 90
        self._limits = limits
        self._ev = self._error = self._step_ev = 0.0
        self._bracket, self._white = 0, 0.0
        self._tried_s = self._changed_s = self._seen_s = -math.inf

    def update(self, image: Image, sample: Sample) -> float:
        limits, time_s = self._limits, sample.time_s
        if sample.left or sample.right:
            self._seen_s, self._bracket, self._tried_s = time_s, 0, -math.inf
            if time_s - self._changed_s >= limits.settle_s:
                self._changed_s = time_s
                self._steer(_level_round_eyes(np.rot90(image, self._turns), sample))
        elif time_s - self._seen_s >= limits.hold_s and time_s - self._changed_s >= limits.bracket_s:
            self._changed_s = time_s
            if self._bracket or (self._ev == 0 and self._may_hide_a_face(image, time_s)):
                self._bracket = (self._bracket + 1) % len(limits.brackets_ev)
            self._ev = limits.brackets_ev[self._bracket]
        return self._ev

    def _may_hide_a_face(self, image: Image, time_s: float) -> bool:
        """A lamp or a window is white all day, and is no reason to keep the exposure moving."""
        limits = self._limits
        white = float(np.mean(image[::16, ::16] >= limits.white_level))
        new = abs(white - self._white) >= limits.white_change or time_s - self._tried_s >= limits.retry_s
        if worth := new and white >= limits.white_share:
            self._white, self._tried_s = white, time_s
        return worth

    def _steer(self, level: float) -> None:
        limits = self._limits
        low, high = limits.good_levels
        before, self._error = self._error, math.log2((low + high) / 2 / max(level, 1))
        mending = before * self._error > 0 and abs(before) - abs(self._error) > limits.still_moving_stops
        if low <= level <= high or mending:
            return
        # Where much of the picture is white, a small change of the camera's aim makes a large one of the
        # level. So a step back is at most half the last, and steps grow again only in one direction.
        turned = self._step_ev * self._error < 0
        largest = abs(self._step_ev) * (0.5 if turned else 2) or limits.largest_step_ev
        size = min(limits.stops_per_doubling * abs(self._error), largest, limits.largest_step_ev)
        self._step_ev = math.copysign(max(size, limits.smallest_step_ev), self._error)
        self._ev = min(max(self._ev + self._step_ev, limits.range_ev[0]), limits.range_ev[1])


def _level_round_eyes(upright: Image, sample: Sample) -> float:
    """The mean of a square round each eye, about as wide as the eye's socket."""
    eyes = [(eye.x, eye.y) for eye in (sample.left, sample.right) if eye]
    half = max(2, round(0.35 * math.dist(*eyes) if eyes[1:] else sample.width / 40))
    corners = np.clip(np.round(eyes).astype(int) - half, 0, (sample.width - 1, sample.height - 1))
    return float(np.mean([cv2.mean(upright[y : y + 2 * half, x : x + 2 * half])[0] for x, y in corners]))
