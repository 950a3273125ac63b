"""The networks' findings, which are in the source's pixels, as upright public records."""

import cmath
import math

import cv2

from edge.arrays import Image
from edge.sample import Eye, Head, Outline
from edge.vision.crop import Window, cut
from edge.vision.follower import Face
from edge.vision.fusion import Pupil
from edge.vision.orientation import Orientation
from edge.vision.refiner import Reading

_EYE_WH = (16, 6)
_OPEN_GAP = 1 / 3
_CLOSED_LOGIT = 0.5
_MOST_HINT_LOGIT = 1.5


def detected_eye(pupil: Pupil, orientation: Orientation) -> Eye:
    point = orientation.to_upright(pupil.point)
    return Eye(point.real, point.imag, pupil.confidence, pupil.method)


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def refined_eye(reading: Reading, other: Reading | None, orientation: Orientation) -> Eye:
    """An eye that is not clearly seen has a confidence under a half, and is never closed."""
    points = reading[:5]
    pupil, outer, inner, upper, lower = (
        points if orientation.turn == 1 else map(orientation.to_upright, points)
    )
    confidence = _probability(reading.sureness)
    # Eyes mostly close together, so the other one settles a near thing; a wink outweighs its hint.
    hint = (other if other and other.clear else reading).closed_logit / 2
    if abs(hint) > _MOST_HINT_LOGIT:
        hint = math.copysign(_MOST_HINT_LOGIT, hint)
    closed = _probability(reading.closed_logit + hint - _CLOSED_LOGIT)
    if confidence <= 0.5:
        closed = min(closed, confidence)
    # The lids of a shut eye are never found exactly together, so the gap alone would not reach 0.
    openness = min(1.0, abs(upper - lower) / abs(outer - inner) / _OPEN_GAP) * (1 - closed)
    return Eye(
        pupil.real,
        pupil.imag,
        confidence,
        "refined",
        "closed" if closed > 0.5 else "open",
        openness,
        closed,
        Outline(
            (outer.real, outer.imag),
            (inner.real, inner.imag),
            (upper.real, upper.imag),
            (lower.real, lower.imag),
        ),
    )


def head_of(face: Face, orientation: Orientation) -> Head:
    return Head(
        face.pose.yaw_deg, face.pose.pitch_deg, math.degrees(cmath.phase(face.across * orientation.turn))
    )


def light_on(face: Face, image: Image) -> tuple[int, int]:
    """A `Sample`'s `level` and `contrast`, from the eye that is better seen."""
    eye = max(filter(None, face.readings), key=lambda it: it.sureness)
    crop = cut(image, Window(eye.centre, (eye.inner - eye.outer) / _EYE_WH[0], _EYE_WH))
    low, high, *_ = cv2.minMaxLoc(crop)
    return round(cv2.mean(crop)[0]), round(high - low)
